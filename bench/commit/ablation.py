"""Measures what history, diff and graph each add to the commit check.

python -m bench.ablation [--clones DIR] --store DIR

Each row hides some evidence from the feature code, trains on the `train` repositories, and is graded on the `graded`
ones. Its thresholds are set there, so that all rows have the same false alarms and differ only in what they catch.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from bench import corpus
from bench.commit import examples, fitting
from bench.commit.grades import grade_policy
from bench.commit.replays import CommitSelection
from bench.shared import arguments, store
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.resolved_uses import FileUsage
from foreknow.domain.ranking.change_context import ChangeContext
from foreknow.domain.ranking.grading import Grade, Trial
from foreknow.domain.ranking.policy import COMMIT, POLICIES
from foreknow.history.timeline import HistoryLimits, Timeline
from foreknow.render.evaluate.comparison import markdown
from foreknow.usecases.evaluate.replay import ReplayedCommit

TRAINED_ON, GRADED_ON = 300, 150  # commits of each repository
WARNS, BLOCKS = 0.2, 0.02
HIDDEN_BY_ROW = {
    "Everything": (),
    "Without the graph": ("graph",),
    "Without findings": ("findings",),
    "Without the diff": ("diff", "findings"),
    "Without history": ("history",),
    "History and file names alone": ("diff", "graph", "findings"),
}


def without_diff(context: ChangeContext) -> ChangeContext:
    """What is known of a path that is given without a diff."""
    index = context.files_containing
    return ChangeContext(
        FileUsage(FileDiff(context.change._replace(hunks=[])), context.usage.dependents),
        size=context.size,
        namesakes=context.namesakes,
        uses=context.uses,
        defined_names=context.defined_names,
        files_containing={word: index[word] for word in context.defined_names if word in index},
    )


def without_graph(context: ChangeContext) -> ChangeContext:
    """The context without links or definitions. A `FileDiff` that is given no symbols finds no definitions."""
    usage = context.usage._replace(diff=FileDiff(context.change), dependents=(), users=(), inherited=())
    return context._replace(usage=usage, uses=(), definers={}, defined_names=())


def hide(hidden: Sequence[str], replayed: ReplayedCommit) -> ReplayedCommit:
    changed = replayed.changed
    if "diff" in hidden:
        changed = list(map(without_diff, changed))
    if "graph" in hidden:
        changed = list(map(without_graph, changed))
    if "findings" in hidden:
        replayed = replayed._replace(findings=dict.fromkeys(replayed.findings, ()))
    return replayed._replace(
        timeline=Timeline(HistoryLimits()) if "history" in hidden else replayed.timeline, changed=changed
    )


def lowest_threshold(is_quiet_enough: Callable[[float], bool]) -> float:
    low, high = 0.0, 1.01
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if is_quiet_enough(middle) else (middle, high)
    return high


def grade_at_equal_alarms(trials: Mapping[str, Sequence[Trial]]) -> Grade:
    """The grade at the lowest thresholds that keep false alarms within WARNS and BLOCKS."""

    def grade(worth_saying: float, fail_under: float) -> Grade:
        return grade_policy(trials, POLICIES[COMMIT]._replace(worth_saying=worth_saying), fail_under)

    to_warn = lowest_threshold(lambda threshold: grade(threshold, 1).warns <= WARNS)
    return grade(to_warn, lowest_threshold(lambda threshold: grade(to_warn, threshold).blocks <= BLOCKS))


def main() -> None:
    parser = arguments.parser(__doc__)
    corpus.add_clones_option(parser)
    store.add_option(parser, required=True)
    args = parser.parse_args()

    table = [["Evidence", f"Caught at {WARNS:.0%} warned", f"Stopped at {BLOCKS:.0%} blocked"]]
    for label, hidden in HIDDEN_BY_ROW.items():
        by_role = {}
        for role, commits in (("train", TRAINED_ON), ("graded", GRADED_ON)):
            repositories = corpus.with_role(role)
            selections = [CommitSelection(repository, args.clones, args.store, commits) for repository in repositories]
            by_role[role] = examples.collect_all(selections, [COMMIT], partial(hide, hidden))[COMMIT]
        booster = fitting.fit(COMMIT, by_role["train"].values())
        trials = {name: fitting.trials(booster, graded, GRADED_ON) for name, graded in by_role["graded"].items()}
        grade = grade_at_equal_alarms(trials)
        table.append([label, f"{grade.caught:.1%}", f"{grade.stopped:.1%}"])
        print(*table[-1], file=sys.stderr, flush=True)  # a row takes minutes
    print(markdown(table))
