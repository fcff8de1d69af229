"""Trains both ranked models on the training repositories, and writes them into the package with their records.

python -m bench.train [--clones DIR] [--store DIR] [--sweep] [--check | --check-rows NAME]
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from bench import corpus
from bench.commit import examples, fitting
from bench.commit.examples import Examples
from bench.commit.grades import grade_policy
from bench.commit.replays import CommitSelection
from bench.train import boosting, options, record
from bench.train.record import RANKED, Inputs
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.grading import Trial
from foreknow.domain.ranking.policy import COMMIT, PATHS
from foreknow.render.evaluate.comparison import grade_table, markdown

KINDS = (COMMIT, PATHS)
NEWEST, OLDEST = 500, 40  # commits of each repository
SWEPT = 300  # the newest commits of each repository
_SWEPT_THRESHOLDS = {
    COMMIT: {"min_confidence": (0.02, 0.03, 0.05, 0.1), "worth_saying": (0.2, 0.25, 0.3, 0.35, 0.4)},
    PATHS: {"min_confidence": (0.25, 0.3, 0.35, 0.4, 0.45), "share_of_best": (0, 0.5, 0.8, 0.9, 1)},
}
_SWEPT_FAIL_UNDER = (0.5, 0.6, 0.7, 0.75, 0.8)
_SAMPLED_EXAMPLES = 10  # the newest of each repository, on which scores are compared


def sweep(kind: str, trials: Mapping[str, Sequence[Trial]]) -> str:
    """A table of grades, with one threshold at a time moved from its default."""
    default = policy.POLICIES[kind]
    grades = {}
    for field, values in _SWEPT_THRESHOLDS[kind].items():
        for value in values:
            grades[f"{field} {value}"] = grade_policy(trials, default._replace(**{field: value}), policy.FAIL_UNDER)
    for value in _SWEPT_FAIL_UNDER if kind == COMMIT else ():
        grades[f"fail_under {value}"] = grade_policy(trials, default, value)
    grades["the defaults"] = grade_policy(trials, default, policy.FAIL_UNDER)
    return markdown(grade_table(grades, kind))


def check_rows(repository: corpus.Repository, clones: Path | None) -> bool:
    by_kind = examples.collect(KINDS, None, CommitSelection(repository, clones, None, NEWEST, OLDEST, True))
    matches = [record.check_rows(RANKED[kind], repository, examples.summarize(by_kind[kind])) for kind in KINDS]
    return all(matches)


def train(kind: str, by_repository: Mapping[str, Examples], only_checks: bool) -> bool:
    """Fits one model, and ships it or compares it with the shipped one. Returns False if the comparison fails."""
    model = RANKED[kind]
    booster = fitting.fit(kind, by_repository.values())
    sample = np.concatenate([example.rows for some in by_repository.values() for example in some[-_SAMPLED_EXAMPLES:]])
    data = boosting.export(booster, model.features, sample)
    inputs = Inputs(
        rows={corpus.named(name): examples.summarize(by_repository[name]) for name in by_repository},
        parameters={"newest": NEWEST, "oldest": OLDEST, "trees": fitting.TREES[kind], **fitting.PARAMETERS},
        libraries=("lightgbm", "numpy"),
    )
    if only_checks:
        return record.check_refit(model, data, inputs, boosting.score_gap(model, data, sample))
    record.ship(model, data, inputs)
    return True


def main() -> int:
    args = options.parse(
        __doc__, "also grade a range of thresholds, on repositories that were left out of the fit", RANKED[COMMIT].roles
    )
    if args.check_rows:
        return 0 if check_rows(args.check_rows, args.clones) else 1

    repositories = corpus.with_role(*RANKED[COMMIT].roles)
    selections = [
        CommitSelection(repository, args.clones, args.store, NEWEST, OLDEST, True) for repository in repositories
    ]
    by_kind = examples.collect_all(selections, KINDS)
    results = [train(kind, by_kind[kind], args.check) for kind in KINDS]
    for kind in KINDS if args.sweep else ():
        print(f"\n{sweep(kind, fitting.held_out_trials(kind, by_kind[kind], SWEPT))}", flush=True)
    return 0 if all(results) else 1
