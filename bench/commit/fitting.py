"""Fits the ranked model's trees, and turns their answers into trials that can be graded."""

from collections.abc import Iterable, Mapping

import lightgbm
import numpy as np

from bench.commit.examples import Examples
from bench.train import boosting, record
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.grading import Guess, Trial

PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 40,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 1,
    "feature_fraction": 0.3,
    "lambda_l2": 10,
    "max_bin": 63,
    **boosting.REPEATABLE,
}
TREES = {policy.COMMIT: 400, policy.PATHS: 280}
_FOLDS = 3


def fit(kind: str, by_repository: Iterable[Examples]) -> lightgbm.Booster:
    rng = np.random.RandomState(0)  # NumPy keeps this generator's numbers the same across versions
    lead_column = record.RANKED[kind].features.index("all.lead_of_best")
    parts = []
    for examples in by_repository:
        rows = np.concatenate([example.rows for example in examples])
        is_right = np.concatenate([example.is_right for example in examples])
        weights = np.concatenate(
            [np.full(len(example.rows), example.weight * example.emphasis) for example in examples]
        )
        # Most wrong candidates are plainly wrong. A weighted sample of those teaches the same, and sooner.
        keep_chance = np.where(is_right, 1, np.clip(2.5 * rows[:, lead_column] ** 2, 0.1, 1))
        is_kept = rng.rand(len(rows)) < keep_chance
        parts.append((rows[is_kept], is_right[is_kept], (weights / keep_chance)[is_kept]))
    rows, is_right, weights = map(np.concatenate, zip(*parts, strict=True))
    return lightgbm.train(PARAMETERS, lightgbm.Dataset(rows, is_right, weight=weights), TREES[kind])


def trials(booster: lightgbm.Booster, examples: Examples, newest: int) -> list[Trial]:
    """The five best guesses for each example of the `newest` commits, with the product's floors applied."""
    examples = [example for example in examples if example.age < newest]
    predicted = booster.predict(np.concatenate([example.rows for example in examples]))
    ends = np.cumsum([len(example.rows) for example in examples])
    graded = []
    for example, from_trees in zip(examples, np.split(predicted, ends[:-1]), strict=True):
        confidences = np.maximum(from_trees, example.floors) * ~example.is_unneeded
        best = np.argsort(-confidences, kind="stable")[:5]
        guesses = [
            Guess(float(confidences[row]), bool(example.is_right[row]), bool(example.may_block[row])) for row in best
        ]
        guesses = sorted([*guesses, Guess(example.other_alarm, False)], reverse=True)[:5]
        graded.append(Trial(example.case, example.weight, example.wanted, guesses))
    return graded


def held_out_trials(kind: str, by_repository: Mapping[str, Examples], newest: int) -> dict[str, list[Trial]]:
    """Each repository's trials, from trees that were fitted on other repositories."""
    held_out = {}
    for fold in range(_FOLDS):
        tested = list(by_repository)[fold::_FOLDS]
        booster = fit(kind, [examples for name, examples in by_repository.items() if name not in tested])
        held_out |= {name: trials(booster, by_repository[name], newest) for name in tested}
    return held_out
