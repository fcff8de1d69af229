"""Fits the ranked model's trees, and turns their answers into trials that can be graded."""

from collections.abc import Mapping, Sequence

import lightgbm
import numpy as np

from bench.examples import Examples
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
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 2,
    "seed": 0,
    "verbose": -1,
}
TREES = {policy.COMMIT: 400, policy.PATHS: 280}
_FOLDS = 3


def feature_names(sets: Sequence[Examples]) -> list[str]:
    return sorted({name for examples in sets for name in examples.columns})


def fit(kind: str, sets: Sequence[Examples], names: list[str]) -> lightgbm.Booster:
    chooser = np.random.RandomState(0)
    parts = []
    for examples in sets:
        rows = examples.rows(names)
        right = np.concatenate([one.right for one in examples.examples])
        weights = np.concatenate([np.full(len(one.right), one.weight) for one in examples.examples])
        # Most wrong candidates are plainly wrong. A weighted sample of those teaches the same, and sooner.
        chance = np.where(right, 1, np.clip(2.5 * rows[:, names.index("all.lead_of_best")] ** 2, 0.1, 1))
        kept = chooser.rand(len(right)) < chance
        parts.append((rows[kept], right[kept], (weights / chance)[kept]))
    rows, right, weights = map(np.concatenate, zip(*parts, strict=True))
    return lightgbm.train(PARAMETERS, lightgbm.Dataset(rows, right, weight=weights), TREES[kind])


def trials(booster: lightgbm.Booster, examples: Examples, names: list[str], newest: int) -> list[Trial]:
    """Of the newest commits."""
    ends = np.cumsum([len(one.right) for one in examples.examples])
    found = []
    for one, chances in zip(examples.examples, np.split(booster.predict(examples.rows(names)), ends[:-1]), strict=True):
        if one.age < newest:
            chances = np.maximum(np.maximum(chances, one.floors), one.broken * policy.BROKEN_REFERENCE)
            may_block = one.broken | ~one.amending
            best = np.argsort(-chances, kind="stable")[:5]
            guesses = [Guess(float(chances[at]), bool(one.right[at]), bool(may_block[at])) for at in best]
            found.append(Trial(one.case, one.weight, one.wanted, guesses))
    return found


def held_out(kind: str, sets: Mapping[str, Examples], newest: int) -> dict[str, list[Trial]]:
    """Each repository's trials, from trees that were fitted on other repositories."""
    names = feature_names(list(sets.values()))
    found = {}
    for fold in range(_FOLDS):
        tested = list(sets)[fold::_FOLDS]
        booster = fit(kind, [examples for name, examples in sets.items() if name not in tested], names)
        found |= {name: trials(booster, sets[name], names, newest) for name in tested}
    return found
