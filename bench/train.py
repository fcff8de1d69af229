"""Trains the ranked model on the `train` repositories, and writes it into the package.

python -m bench.train [--clones DIR] [--store DIR] [--sweep]

With --sweep it also grades a range of thresholds, on repositories that the trees were not fitted on.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import boosting, corpus, examples, fitting
from bench.scenes import Selection
from foreknow.domain.ranking import grading, policy, ranked
from foreknow.domain.ranking.grading import Grade, Trial
from foreknow.domain.ranking.policy import COMMIT, PATHS, Policy
from foreknow.render.evaluate.comparison import grade_table, markdown

NEWEST, OLDEST = 750, 40
SWEPT = 300  # the newest commits of each repository


def graded(trials: Mapping[str, Sequence[Trial]], rule: Policy, fail_under: float) -> Grade:
    def show(_: str, confidences: Sequence[float]) -> int:
        return policy.worth_showing(confidences, rule, 5)

    return grading.mean_grade([grading.grade(grading.shown(tried, show), fail_under) for tried in trials.values()])


def sweep(kind: str, trials: Mapping[str, Sequence[Trial]]) -> None:
    default = policy.POLICIES[kind]
    grades = {}
    for field, values in {
        "min_confidence": (0.03, 0.05, 0.1, 0.2) if kind == COMMIT else (0.25, 0.3, 0.35, 0.4, 0.45),
        "worth_saying": (0.2, 0.25, 0.3, 0.35, 0.4) if kind == COMMIT else (),
        "share_of_best": () if kind == COMMIT else (0, 0.5, 0.8, 0.9, 1),
    }.items():
        grades |= {f"{field} {at}": graded(trials, default._replace(**{field: at}), policy.FAIL_UNDER) for at in values}
    for at in (0.5, 0.6, 0.65, 0.68, 0.7, 0.8) if kind == COMMIT else ():
        grades[f"fail_under {at}"] = graded(trials, default, at)
    grades["the defaults"] = graded(trials, default, policy.FAIL_UNDER)
    print(markdown(grade_table(grades, kind)), end="\n\n")


def broken_references(sets: Sequence[examples.Examples]) -> str:
    found = [one for examples in sets for one in examples.examples]
    named = sum(one.weight * one.broken.sum() for one in found)
    right = sum(one.weight * (one.broken & one.right).sum() for one in found)
    return f"A leftover reference named {named:.0f} files, and {right / named:.0%} were right."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpus.add_clones_option(parser)
    parser.add_argument("--store", type=Path, metavar="DIR", help="keep the replays here, for a next run")
    parser.add_argument("--sweep", action="store_true")
    args = parser.parse_args()

    kinds = (COMMIT, PATHS)
    selections = [Selection(one, args.clones, args.store, NEWEST, OLDEST) for one in corpus.with_role("train")]
    collected = examples.collect_all(selections, examples.everything, kinds)
    for kind in kinds:
        sets = {name: found[kind] for name, found in collected.items()}
        names = fitting.feature_names(list(sets.values()))
        booster = fitting.fit(kind, list(sets.values()), names)
        forest = boosting.export(booster, names)
        boosting.check_export(booster, forest, names, next(iter(sets.values())).rows(names)[-2000:])
        Path(ranked.MODELS).mkdir(exist_ok=True)
        Path(ranked.MODELS, f"{kind}.bin").write_bytes(forest.to_bytes())
        print(f"{kind}: {len(forest.roots)} trees over {len(forest.names)} features", flush=True)
        if args.sweep:
            sweep(kind, fitting.held_out(kind, sets, SWEPT))
    print(broken_references([found[COMMIT] for found in collected.values()]))


if __name__ == "__main__":
    main()
