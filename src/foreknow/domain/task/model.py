"""The model of likely files: a weighted sum of each candidate's features, shared out between the candidates.

`weights.tsv` has a row for each feature, with one weight for a brief task and one for a report.
"""

import os
from collections.abc import Mapping, Sequence
from math import exp, log

from foreknow.domain.task.features import Features

FILE = os.path.join(os.path.dirname(__file__), "weights.tsv")
HEADS = ("brief", "report")
# These rows turn a share into a confidence: a line in log-odds.
SLOPE, OFFSET = "confidence.slope", "confidence.offset"

Weights = Mapping[str, float]

_BRIEF, _REPORT = 15, 45  # words; a task in between gets a blend
# No commit message holds a trace, so these log-odds are set by rule.
_IN_TRACE, _INNERMOST, _OUTWARD = 1.3, 1.0, 0.6
_SUREST = 0.99


def shipped(length: int) -> Weights:
    share = min(1, max(0, (length - _BRIEF) / (_REPORT - _BRIEF)))
    with open(FILE, encoding="utf-8") as file:
        _, *rows = map(str.split, file)
    return {name: (1 - share) * float(brief) + share * float(report) for name, brief, report in rows}


def by_trace(files: Sequence[str]) -> dict[str, float]:
    """Takes the source files of a trace, innermost first."""
    return {path: _IN_TRACE + _INNERMOST * _OUTWARD**depth for depth, path in enumerate(dict.fromkeys(files))}


def confidences(weights: Weights, described: Mapping[str, Features], added: Mapping[str, float]) -> dict[str, float]:
    """Best first. `added` has log-odds from outside the model."""
    weight = weights.get
    odds = {
        path: round(sum([weight(name, 0) * value for name, value in features.items()]) + added.get(path, 0), 9)
        for path, features in described.items()
    }
    best = max(odds.values(), default=0)
    total = sum(exp(value - best) for value in odds.values())
    ordered = sorted(odds, key=lambda path: (-odds[path], path))
    return {path: _confidence(weights, exp(odds[path] - best) / total) for path in ordered}


def _confidence(weights: Weights, share: float) -> float:
    share = min(_SUREST, max(1e-9, share))
    return 1 / (1 + exp(-weights[SLOPE] * log(share / (1 - share)) - weights[OFFSET]))
