"""The likely-files model: a weighted sum of each candidate's features, and a softmax over the candidates.

`weights.tsv` has a row for each declared feature, with one weight for a brief task and one for a report.
"""

import os
from collections.abc import Mapping, Sequence
from math import exp, log

from foreknow.base.errors import ForeknowError
from foreknow.domain.task.features import FEATURES, Features

FILE = os.path.join(os.path.dirname(__file__), "weights.tsv")
# Two more rows calibrate the softmax: a confidence is a linear function of a share's log-odds.
SLOPE, OFFSET = "confidence.slope", "confidence.offset"

Weights = Mapping[str, float]

_BRIEF_WORDS, _REPORT_WORDS = 15, 45  # a task in between gets a blend of both weights
# No commit message holds a stack trace, so these log-odds are set by rule, not fitted.
_IN_TRACE, _INNERMOST_BONUS, _DECAY_PER_FRAME = 1.3, 1.0, 0.6
_MAX_SHARE = 0.99


def load_weights(length: int) -> Weights:
    """The packaged weights for a task of `length` words."""
    with open(FILE, encoding="utf-8") as file:
        brief, report = parse_weights(file.read())
    share = min(1, max(0, (length - _BRIEF_WORDS) / (_REPORT_WORDS - _BRIEF_WORDS)))
    return {name: (1 - share) * brief[name] + share * report[name] for name in brief}


def parse_weights(table: str) -> tuple[Weights, Weights]:
    """The weights for a brief task and for a report. An unknown or missing feature is an error."""
    _, *rows = map(str.split, table.splitlines())
    brief = {name: float(weight) for name, weight, _ in rows}
    declared = {*FEATURES, SLOPE, OFFSET}
    if brief.keys() != declared:
        unknown, missing = sorted(brief.keys() - declared), sorted(declared - brief.keys())
        raise ForeknowError(f"the likely-files weights do not fit the features: unknown {unknown}, missing {missing}")
    return brief, {name: float(weight) for name, _, weight in rows}


def trace_log_odds(files: Sequence[str]) -> dict[str, float]:
    """The log-odds to add for each source file of a stack trace. `files` has the innermost first."""
    return {
        path: _IN_TRACE + _INNERMOST_BONUS * _DECAY_PER_FRAME**depth for depth, path in enumerate(dict.fromkeys(files))
    }


def confidences(weights: Weights, candidates: Mapping[str, Features], added: Mapping[str, float]) -> dict[str, float]:
    """The confidence of each candidate, best first. `added` has log-odds from outside the model."""
    odds = {path: round(_log_odds(weights, features) + added.get(path, 0), 9) for path, features in candidates.items()}
    best = max(odds.values(), default=0)
    total = sum(exp(value - best) for value in odds.values())
    ordered = sorted(odds, key=lambda path: (-odds[path], path))
    return {path: _calibrated(weights, exp(odds[path] - best) / total) for path in ordered}


def _log_odds(weights: Weights, features: Features) -> float:
    try:
        return sum([weights[name] * value for name, value in features.items()])
    except KeyError as error:
        raise ForeknowError(f"the likely-files model does not declare the feature {error}") from error


def _calibrated(weights: Weights, share: float) -> float:
    share = min(_MAX_SHARE, max(1e-9, share))
    return 1 / (1 + exp(-weights[SLOPE] * log(share / (1 - share)) - weights[OFFSET]))
