"""Trains the model of `forge anchor` on the `train` repositories, and writes anchor.bin and its record.

python -m bench.train_anchor [--clones DIR] [--store DIR] [--sweep] [--check | --check-rows NAME]

Each commit's files belong with its message, and a file of a distant commit does not.
"""

import gc
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import lightgbm
import numpy as np

from bench import corpus
from bench.drift import cases
from bench.drift.cases import DriftCase
from bench.train import boosting, matrix, options, record
from bench.train.record import ANCHOR, Inputs, RowSummary
from foreknow.base import process, roles, trees
from foreknow.domain.drift import drift_features, verdict
from foreknow.domain.drift.drift_features import DriftFeatures
from foreknow.domain.drift.drift_file import DriftFile

PARAMETERS = {
    "objective": "binary",
    "num_leaves": 16,
    "learning_rate": 0.08,
    "min_data_in_leaf": 20,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    **boosting.REPEATABLE,
}
TREES = 200
_UNRELATED_WEIGHT = 0.3
_FOLDS = 3
_SAMPLED_ROWS = 200  # the last of each repository, on which scores are compared


class DriftRows(NamedTuple):
    """One repository's training rows: one for each file of each case."""

    case_count: int
    features: np.ndarray
    belongs: np.ndarray
    weights: np.ndarray


def labelled_files(case: DriftCase) -> Iterator[tuple[DriftFeatures, bool, float]]:
    """Each file's features, whether it belongs, and its weight. Files that a rule decides are left out."""
    goal, files, unrelated, stats = case
    labelled = [
        (file, drift_features.goal_features(goal, [*files, file], stats)[-1], False, _UNRELATED_WEIGHT)
        for file in unrelated
    ]
    if len(files) > 1:
        described = zip(files[:12], drift_features.goal_features(goal, files, stats), strict=False)
        labelled += [(file, features, True, 2 / len(files) ** 0.5) for file, features in described]
    for file, goal_features, belongs, weight in labelled:
        others = [other for other in files[:20] if other is not file]
        is_decided = file.role == roles.CHANGELOG or verdict.reason_if_named(goal, file)
        if not is_decided and not any(verdict.reason_if_tied(goal, file, other) for other in others):
            pair_features = (drift_features.pair_features(file, other, stats) for other in others)
            yield verdict.highest_features([goal_features, *pair_features]), belongs, weight


def training_rows(clones: Path | None, store: Path | None, repository: corpus.Repository) -> DriftRows:
    loaded = cases.load(repository, clones, store)
    gc.freeze()  # the cases are many small objects, which the collector would scan again and again
    described, belongs, weights = zip(*(row for case in loaded for row in labelled_files(case)), strict=True)
    gc.unfreeze()
    print(f"described {repository.name}", file=sys.stderr, flush=True)
    features = matrix.from_features(ANCHOR.features, described)
    return DriftRows(len(loaded), features, np.array(belongs, np.float32), np.array(weights, np.float32))


def summarize(rows: DriftRows) -> RowSummary:
    parts = (array.tobytes() for array in (rows.features, rows.belongs, rows.weights))
    return RowSummary(rows.case_count, len(rows.features), record.checksum(parts))


def sample_rows(by_repository: Sequence[DriftRows]) -> np.ndarray:
    return np.concatenate([rows.features[-_SAMPLED_ROWS:] for rows in by_repository])


def fit(by_repository: Sequence[DriftRows]) -> bytes:
    """The model file."""
    _, *columns = zip(*by_repository, strict=True)
    features, belongs, weights = map(np.concatenate, columns)
    # More in common with the goal or with another file never counts against a file.
    rising = {"monotone_constraints": [int(not name.startswith("own.")) for name in ANCHOR.features]}
    booster = lightgbm.train(PARAMETERS | rising, lightgbm.Dataset(features, belongs, weight=weights), TREES)
    return boosting.export(booster, ANCHOR.features, sample_rows(by_repository))


def trial(case: DriftCase, forest: trees.Forest, threshold: float) -> tuple[bool, bool]:
    """Whether the commit is called drift, and whether a mixed-in file is. The ranked model is not asked here."""

    def off_goal(changed: list[DriftFile]) -> list[bool]:
        verdicts = verdict.classify_files(
            case.goal, changed, case.stats, lambda features: forest.probability(features) - threshold, lambda *_: {}
        )
        return [not file.is_on_goal for file in verdicts]

    return any(off_goal(case.files)), off_goal([*case.files, case.unrelated[0]])[-1]


def sweep(by_repository: dict[corpus.Repository, DriftRows], clones: Path | None, store: Path | None) -> None:
    """Prints the rates of drift at two thresholds, with trees that were fitted on other repositories."""
    trials: dict[float, list[tuple[bool, bool]]] = {verdict.LIKELY: [], verdict.LIKELY + 0.07: []}
    for fold in range(_FOLDS):
        tested = list(by_repository)[fold::_FOLDS]
        forest = trees.from_bytes(fit([rows for repository, rows in by_repository.items() if repository not in tested]))
        for case in (case for repository in tested for case in cases.load(repository, clones, store)):
            for threshold, results in trials.items():
                results.append(trial(case, forest, threshold))
    for threshold, results in trials.items():
        drift, flagged = map(mean, zip(*results, strict=True))
        print(f"at {threshold:.2f}, n={len(results)}: drift on {drift:.1%} of commits, {flagged:.1%} of strays flagged")


def main() -> int:
    args = options.parse(__doc__, "also grade two thresholds, on repositories that were left out of the fit")
    if args.check_rows:
        rows = summarize(training_rows(args.clones, None, args.check_rows))
        return 0 if record.check_rows(ANCHOR, args.check_rows, rows) else 1

    repositories = corpus.with_role("train")
    with ProcessPoolExecutor(process.cores()) as pool:
        by_repository = list(pool.map(partial(training_rows, args.clones, args.store), repositories))
    data = fit(by_repository)
    inputs = Inputs(
        rows=dict(zip(repositories, map(summarize, by_repository), strict=True)),
        parameters={"commits": cases.COMMITS, "history": cases.HISTORY, "trees": TREES, **PARAMETERS},
        libraries=("lightgbm", "numpy"),
    )
    is_ok = True
    if args.check:
        is_ok = record.check_refit(ANCHOR, data, inputs, boosting.score_gap(ANCHOR, data, sample_rows(by_repository)))
    else:
        record.ship(ANCHOR, data, inputs)
    if args.sweep:
        sweep(dict(zip(repositories, by_repository, strict=True)), args.clones, args.store)
    return 0 if is_ok else 1
