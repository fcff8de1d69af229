"""Trains the change set model on the training repositories, and writes it into the package with its record.

python -m bench.train_change_set [--clones DIR] [--store DIR] [--sweep] [--check | --check-rows NAME]
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from statistics import mean

import lightgbm
import numpy as np

from bench import corpus
from bench.change_set import examples
from bench.change_set.examples import Example
from bench.change_set.grades import Answer, grade
from bench.corpus import Repository
from bench.train import boosting, options, record
from bench.train.record import CHANGE_SET, Inputs
from foreknow.base import process
from foreknow.domain.change_set import selection
from foreknow.domain.change_set.selection import Policy

PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.09,
    "num_leaves": 31,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.25,
    "lambda_l2": 30,
    "max_bin": 63,
    **boosting.REPEATABLE,
}
TREES = 160
_FOLDS = 3
_SWEPT = {"min_confidence": (0.03, 0.08, 0.12), "share_of_best": (0, 0.2, 0.3), "most": (4, 6)}
_BANDS = (0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)

Scored = tuple[Example, dict[str, float]]


def fit(some: Iterable[Example]) -> lightgbm.Booster:
    rows, is_right = zip(*((example.rows, example.is_right) for example in some), strict=True)
    return lightgbm.train(PARAMETERS, lightgbm.Dataset(np.concatenate(rows), np.concatenate(is_right)), TREES)


def held_out(by_repository: Mapping[Repository, Sequence[Example]]) -> Iterator[tuple[Repository, list[Scored]]]:
    """Each repository's examples, with the scores of trees that were fitted on other repositories."""
    for fold in range(_FOLDS):
        tested = list(by_repository)[fold::_FOLDS]
        booster = fit(example for other, some in by_repository.items() if other not in tested for example in some)
        for repository in tested:
            some = by_repository[repository]
            scores = iter(booster.predict(np.concatenate([example.rows for example in some])).tolist())
            yield repository, [(example, {path: next(scores) for path in example.candidates}) for example in some]


def answers(scored: Sequence[Scored], policy: Policy) -> Iterator[Answer]:
    """The answers to the tasks that state one file, where the commit modified another too."""
    for example, by_model in scored:
        if len(example.stated) == 1 and (wanted := set(example.modified) - set(example.stated)):
            chosen = selection.select(by_model, {entry.path: entry.confidence for entry in example.implied}, policy)
            yield Answer([path for path in chosen if path not in example.stated], wanted)


def print_sweep(scored: Mapping[Repository, Sequence[Scored]]) -> None:
    policies = [Policy(), *(Policy(**{field: value}) for field, values in _SWEPT.items() for value in values)]
    for role in CHANGE_SET.roles:
        for policy in policies:
            grades = [
                grade(list(answers(some, policy))) for repository, some in scored.items() if repository.role == role
            ]
            print(
                f"{role:<10} {tuple(policy)!s:<18}",
                *(f"{key} {mean(one[key] for one in grades):.3f}" for key in grades[0]),
            )
    everything = [pair for some in scored.values() for pair in some]
    guesses = [(chance, path in example.modified) for example, scores in everything for path, chance in scores.items()]
    for low, high in pairwise(_BANDS):
        if band := [guess for guess in guesses if low < guess[0] <= high]:
            said, was = map(mean, zip(*band, strict=True))
            print(f"confidence {said:.2f}: {was:.0%} of {len(band)} files changed")
    by_rule = defaultdict(list)
    for example, _ in everything:
        for entry in (entry for entry in example.implied if entry.path not in example.stated):
            by_rule[entry.evidence[0].kind, round(entry.confidence, 2)].append(entry.path in example.implied_rightly)
    for (rule, confidence), outcomes in sorted(by_rule.items()):
        print(f"rule {rule} at {confidence}: {mean(outcomes):.0%} of {len(outcomes)} files changed")


def main() -> int:
    args = options.parse(
        __doc__, "also grade policies, confidence and rules on held-out repositories", CHANGE_SET.roles
    )
    if args.check_rows:
        rows = examples.summarize(examples.load(args.clones, None, args.check_rows))
        return 0 if record.check_rows(CHANGE_SET, args.check_rows, rows) else 1

    repositories = corpus.with_role(*CHANGE_SET.roles)
    with ProcessPoolExecutor(process.cores()) as pool:
        loaded = pool.map(partial(examples.load, args.clones, args.store), repositories)
        by_repository = dict(zip(repositories, loaded, strict=True))
    booster = fit(example for some in by_repository.values() for example in some)
    sample = np.concatenate([example.rows for some in by_repository.values() for example in some[-5:]])
    data = boosting.export(booster, CHANGE_SET.features, sample)
    replayed = {"newest": examples.NEWEST, "oldest": examples.OLDEST, "stride": examples.STRIDE}
    inputs = Inputs(
        rows={repository: examples.summarize(some) for repository, some in by_repository.items()},
        parameters={**replayed, "trees": TREES, **PARAMETERS},
        libraries=("lightgbm", "numpy"),
    )
    is_ok = True
    if args.check:
        is_ok = record.check_refit(CHANGE_SET, data, inputs, boosting.score_gap(CHANGE_SET, data, sample))
    else:
        record.ship(CHANGE_SET, data, inputs)
    if args.sweep:
        print_sweep(dict(held_out(by_repository)))
    return 0 if is_ok else 1
