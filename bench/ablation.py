"""What history, diff and graph each add to the commit check.

python -m bench.ablation [--clones DIR] [--store DIR]

Each row hides some evidence from the feature code, trains on the `train` repositories, and is graded on the `graded`
ones. Its thresholds are set there, so that all rows have the same false alarms and differ only in what they catch.
"""

import argparse
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from bench import corpus, examples, fitting
from bench.scenes import Selection
from bench.train import graded
from foreknow.domain.diff.change_context import ChangeContext
from foreknow.domain.ranking.grading import Grade, Trial
from foreknow.domain.ranking.policy import COMMIT, POLICIES
from foreknow.history.timeline import Limits, Timeline
from foreknow.render.evaluate.comparison import markdown
from foreknow.usecases.evaluate.replay import ReplayedCommit

TRAINED_ON, GRADED_ON = 300, 150  # commits of each repository
WARNS, BLOCKS = 0.2, 0.02
ROWS = {
    "Everything": (),
    "Without the graph": ("graph",),
    "Without the diff": ("diff",),
    "Without history": ("history",),
    "History and file names alone": ("diff", "graph"),
}
_OF_THE_GRAPH = ("dependents", "uses", "touched", "reheaded", "dropped", "users", "definers", "offered", "inherited")


def hiding(hidden: Sequence[str], scene: ReplayedCommit) -> ReplayedCommit:
    def dimmed(sighting: ChangeContext) -> ChangeContext:
        if "diff" in hidden:  # what is left is what a path without a diff gives
            kept = {name: getattr(sighting, name) for name in ("size", "namesakes", "dependents", "uses", "offered")}
            holders = {word: sighting.holders[word] for word in sighting.offered if word in sighting.holders}
            sighting = ChangeContext(sighting.change._replace(hunks=[]), holders=holders, **kept)
        if "graph" in hidden:
            sighting = sighting._replace(**{name: ChangeContext._field_defaults[name] for name in _OF_THE_GRAPH})
        return sighting

    timeline = Timeline(Limits()) if "history" in hidden else scene.timeline
    return scene._replace(timeline=timeline, changed=list(map(dimmed, scene.changed)))


def lowest_threshold(is_quiet_enough: Callable[[float], bool]) -> float:
    low, high = 0.0, 1.01
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if is_quiet_enough(middle) else (middle, high)
    return high


def at_equal_alarms(trials: Mapping[str, Sequence[Trial]]) -> Grade:
    def grade(worth_saying: float, fail_under: float) -> Grade:
        return graded(trials, POLICIES[COMMIT]._replace(worth_saying=worth_saying), fail_under)

    bar = lowest_threshold(lambda at: grade(at, 1).warns <= WARNS)
    return grade(bar, lowest_threshold(lambda at: grade(bar, at).blocks <= BLOCKS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpus.add_clones_option(parser)
    parser.add_argument("--store", type=Path, metavar="DIR", required=True, help="the replays are kept here")
    args = parser.parse_args()

    table = [["Evidence", f"Caught at {WARNS:.0%} warned", f"Stopped at {BLOCKS:.0%} blocked"]]
    for label, hidden in ROWS.items():
        sets = {}
        for role, commits in (("train", TRAINED_ON), ("graded", GRADED_ON)):
            selections = [Selection(one, args.clones, args.store, commits) for one in corpus.with_role(role)]
            collected = examples.collect_all(selections, partial(hiding, hidden), [COMMIT])
            sets[role] = {name: found[COMMIT] for name, found in collected.items()}
        training = list(sets["train"].values())
        names = fitting.feature_names(training)
        booster = fitting.fit(COMMIT, training, names)
        grade = at_equal_alarms(
            {name: fitting.trials(booster, one, names, GRADED_ON) for name, one in sets["graded"].items()}
        )
        table.append([label, f"{grade.caught:.1%}", f"{grade.stopped:.1%}"])
        print(*table[-1], file=sys.stderr, flush=True)  # a row takes minutes
    print(markdown(table))


if __name__ == "__main__":
    main()
