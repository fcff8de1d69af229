"""Fits the weights of the model of likely files: a softmax over each task's candidates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from foreknow.domain.task import model
from foreknow.domain.task.search import KINDS

_L2 = 3.0
# More of any other feature is more evidence, so its weight may not be negative. That holds up on other kinds of text.
_EITHER_WAY = (*KINDS, "size", "small", "hub", "touches")
# A commit often goes on from the last ones. A report does not.
_NOT_FOR_REPORTS = ("recent.3", "recent.30")


class Example(NamedTuple):
    head: str
    wanted: list[str]
    candidates: list[str]
    names: list[str]
    rows: np.ndarray  # one for each candidate, with a column for each name


def example(head: str, wanted: list[str], described: Mapping[str, Mapping[str, float]]) -> Example:
    names = sorted({name for features in described.values() for name in features})
    rows = np.array([[features.get(name, 0) for name in names] for features in described.values()], np.float32)
    return Example(head, wanted, list(described), names, rows)


def fit(examples: Sequence[Example], head: str) -> dict[str, float]:
    examples = [one for one in examples if one.head == head]
    names = sorted({name for one in examples for name in one.names} - set(_NOT_FOR_REPORTS * (head == "report")))
    rows = np.concatenate([_aligned(one, names) for one in examples])
    sizes = np.array([len(one.candidates) for one in examples])
    starts = np.cumsum(sizes) - sizes
    due = np.array([(path in one.wanted) / len(one.wanted) for one in examples for path in one.candidates])
    found = np.repeat(np.add.reduceat(due, starts), sizes)

    def shares(weights: np.ndarray) -> np.ndarray:
        odds = (rows @ weights.astype(np.float32)).astype(float)
        raised = np.exp(odds - np.repeat(np.maximum.reduceat(odds, starts), sizes))
        return np.maximum(raised / np.repeat(np.add.reduceat(raised, starts), sizes), 1e-12)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        share = shares(weights)
        slope = rows.T @ (found * share - due).astype(np.float32)
        return _L2 * weights @ weights / 2 - due @ np.log(share), _L2 * weights + slope

    bounds = [(None if name.partition(".")[0] in _EITHER_WAY else 0, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, options={"maxiter": 100}).x
    return dict(zip(names, weights.tolist(), strict=True)) | _calibration(shares(weights), due > 0)


def _aligned(one: Example, names: list[str]) -> np.ndarray:
    rows = np.zeros((len(one.rows), len(names)), np.float32)
    kept = [at for at, name in enumerate(one.names) if name in names]
    rows[:, [names.index(one.names[at]) for at in kept]] = one.rows[:, kept]
    return rows


def _calibration(shares: np.ndarray, right: np.ndarray) -> dict[str, float]:
    shown = shares > 0.005
    odds = np.log(np.minimum(shares, 0.99) / (1 - np.minimum(shares, 0.99)))[shown]
    signs = np.where(right, 1, -1)[shown]
    slope, offset = minimize(lambda line: np.logaddexp(0, -signs * (line[0] * odds + line[1])).mean(), [1, 0]).x
    return {model.SLOPE: slope, model.OFFSET: offset}


def table(heads: Sequence[Mapping[str, float]]) -> str:
    """As `weights.tsv` has it. A feature that no head uses is left out."""
    names = sorted({name for head in heads for name, weight in head.items() if abs(weight) >= 0.0005})
    rows = [[name, *(f"{head.get(name, 0):.3f}" for head in heads)] for name in names]
    return "".join("\t".join(row) + "\n" for row in [["feature", *model.HEADS], *rows])
