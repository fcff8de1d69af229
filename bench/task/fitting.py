"""Fits the weights of the likely-files model: a softmax regression over each task's candidates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from bench.task.commit_tasks import HEADS, REPORT
from bench.train import matrix
from foreknow.domain.task import model
from foreknow.domain.task.features import FEATURES, Features
from foreknow.domain.task.search import KINDS

L2 = 3.0
# The loss has one minimum. Solving until it is reached makes the weights independent of the solver's path.
SOLVER = {"maxiter": 5000, "maxcor": 50, "ftol": 1e-15, "gtol": 1e-5}
# More of any other feature is more evidence, so its weight may not be negative. That holds up on other kinds of text.
_MAY_BE_NEGATIVE = (*KINDS, "size", "small", "hub", "touches", "comments", "vendored")
# A commit often continues the last few commits. A bug report does not.
_NOT_FOR_REPORTS = ("recent.3", "recent.30")


class TaskExample(NamedTuple):
    head: str  # one of HEADS
    wanted: list[str]
    candidates: list[str]
    rows: np.ndarray  # one for each candidate, with a column for each declared feature
    weight: float


def to_example(head: str, wanted: list[str], candidates: Mapping[str, Features], weight: float) -> TaskExample:
    return TaskExample(head, wanted, list(candidates), matrix.from_features(FEATURES, candidates.values()), weight)


def as_features(example: TaskExample) -> dict[str, Features]:
    """The example's rows as the product has them."""
    return dict(zip(example.candidates, matrix.to_features(FEATURES, example.rows), strict=True))


def fit(examples: Sequence[TaskExample], head: str) -> dict[str, float]:
    """The weight of each declared feature for one kind of task, and the two numbers that calibrate confidence."""
    examples = [example for example in examples if example.head == head]
    rows = np.concatenate([example.rows for example in examples], dtype=float)
    sizes = np.array([len(example.candidates) for example in examples])
    starts = np.cumsum(sizes) - sizes
    targets = np.array(
        [
            example.weight * (path in example.wanted) / len(example.wanted)
            for example in examples
            for path in example.candidates
        ]
    )
    task_totals = np.repeat(np.add.reduceat(targets, starts), sizes)  # less if a wanted file is no candidate

    def softmax(weights: np.ndarray) -> np.ndarray:
        odds = rows @ weights
        raised = np.exp(odds - np.repeat(np.maximum.reduceat(odds, starts), sizes))
        return np.maximum(raised / np.repeat(np.add.reduceat(raised, starts), sizes), 1e-12)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(weights)
        gradient = L2 * weights + rows.T @ (task_totals * shares - targets)
        return L2 * weights @ weights / 2 - targets @ np.log(shares), gradient

    bounds = [_bounds(name, head) for name in FEATURES]
    weights = minimize(loss_and_gradient, np.zeros(len(FEATURES)), jac=True, bounds=bounds, options=SOLVER).x
    return dict(zip(FEATURES, weights.tolist(), strict=True)) | _calibration(softmax(weights), targets > 0)


def _bounds(name: str, head: str) -> tuple[float | None, float | None]:
    if head == REPORT and name in _NOT_FOR_REPORTS:
        return 0, 0
    return None if name.partition(".")[0] in _MAY_BE_NEGATIVE else 0, None


def _calibration(shares: np.ndarray, is_wanted: np.ndarray) -> dict[str, float]:
    """Platt scaling, fitted on the candidates that are likely enough to be shown."""
    is_shown = shares > 0.005
    odds = np.log(np.minimum(shares, 0.99) / (1 - np.minimum(shares, 0.99)))[is_shown]
    signs = np.where(is_wanted, 1, -1)[is_shown]
    slope, offset = minimize(lambda line: np.logaddexp(0, -signs * (line[0] * odds + line[1])).mean(), [1, 0]).x
    return {model.SLOPE: slope, model.OFFSET: offset}


def weights_table(by_head: Sequence[Mapping[str, float]]) -> str:
    """The text of weights.tsv. Adding 0 turns a rounded -0.0 into 0.0."""
    rows = [[name, *(f"{round(weights[name], 3) + 0:.3f}" for weights in by_head)] for name in sorted(by_head[0])]
    return "".join("\t".join(row) + "\n" for row in [["feature", *HEADS], *rows])
