"""Training examples for the ranked model: past commits of a repository, described by the feature code that ships."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from bench.commit.replays import CommitSelection, replayed_commits
from bench.train import matrix, record
from bench.train.record import RowSummary
from foreknow.base import process
from foreknow.domain.findings.finding import BLOCK, HINT
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.features import compute_features
from foreknow.domain.ranking.grading import COMPLETE, SHORT
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.usecases.evaluate.eval_cases import EvalCase, make_cases
from foreknow.usecases.evaluate.replay import ReplayedCommit

Mask = Callable[[ReplayedCommit], ReplayedCommit]  # hides some evidence from the feature code

_FOLLOWED_UP = "followed up"  # a case that no grade counts
_EMPHASIS_OF_A_FOLLOW_UP = 2
_SMALL_EDIT = 8  # lines


class CommitExample(NamedTuple):
    """One case of one commit. Each array has an entry for each candidate."""

    case: str
    weight: float
    wanted: int  # how many files are right
    age: int  # in replayed commits; 0 is the newest
    rows: np.ndarray  # with a column for each declared feature
    is_right: np.ndarray
    may_block: np.ndarray
    floors: np.ndarray  # the least confidence, whatever the trees say
    is_unneeded: np.ndarray
    emphasis: float  # how much more it counts in the fit
    other_alarm: float  # the confidence of a finding that names no candidate, such as one about a folder


Examples = list[CommitExample]  # of one repository, for one kind of model


def collect_all(
    selections: Sequence[CommitSelection], kinds: Sequence[str], mask: Mask | None = None
) -> dict[str, dict[str, Examples]]:
    """The examples by kind of model, then by repository."""
    with ProcessPoolExecutor(process.cores()) as pool:
        collected = list(pool.map(partial(collect, kinds, mask), selections))
    names = [selection.repository.short_name for selection in selections]
    return {kind: {name: by_kind[kind] for name, by_kind in zip(names, collected, strict=True)} for kind in kinds}


def collect(kinds: Sequence[str], mask: Mask | None, selection: CommitSelection) -> dict[str, Examples]:
    """One repository's examples, by kind of model."""
    by_kind: dict[str, Examples] = {kind: [] for kind in kinds}
    for age, unmasked, left_out in replayed_commits(selection):
        replayed = mask(unmasked) if mask else unmasked
        history = HistoryStats(replayed.timeline, replayed.commit.email)
        for case in make_cases(replayed, varied=True):
            kind = policy.COMMIT if case.case in (COMPLETE, SHORT) else policy.PATHS
            emphasis = _emphasis(case, replayed)
            if left_out and case.case == COMPLETE:
                case, emphasis = case._replace(case=_FOLLOWED_UP, wanted=left_out), _EMPHASIS_OF_A_FOLLOW_UP
            if kind in kinds:
                by_kind[kind].append(_to_example(kind, case, history, replayed.tree, age, emphasis))
    print(f"described {selection.repository.name}", file=sys.stderr, flush=True)
    return by_kind


def summarize(examples: Examples) -> RowSummary:
    parts = (
        part
        for example in examples
        for part in (
            f"{example.weight * example.emphasis:.6f}".encode(),
            example.rows.tobytes(),
            example.is_right.tobytes(),
        )
    )
    return RowSummary(len(examples), sum(len(example.rows) for example in examples), record.checksum(parts))


def _emphasis(case: EvalCase, replayed: ReplayedCommit) -> float:
    """What people forget is mostly a small edit, so a held-back file counts for more if its edit is small."""
    if case.case != SHORT:
        return 1
    [lines] = [context.diff.lines for context in replayed.changed if context.change.path in case.wanted]
    return 1.25 if len(lines.added) + len(lines.removed) <= _SMALL_EDIT else 0.75


def _to_example(
    kind: str, case: EvalCase, history: HistoryStats, tree: set[str], age: int, emphasis: float
) -> CommitExample:
    naming = ranked.findings_by_file(finding for finding in case.findings if finding.level != HINT)
    outside = sorted(tree.intersection(naming) - {file.path for file in case.changed})[:20]
    table = compute_features(history, case.changed, case.findings, tree.__contains__, outside)
    described = [table.shared | candidate.features for candidate in table.candidates]
    paths = [candidate.path for candidate in table.candidates]
    by_finding = {path: ranked.finding_confidence(findings[0]) for path, findings in naming.items()}

    def may_block(path: str) -> bool:
        if path in naming:
            return naming[path][0].level == BLOCK
        return not ranked.may_be_amending(history, case.changed, path)

    floors = [
        max(ranked.least_confidence(kind, row), by_finding.get(path, 0))
        for path, row in zip(paths, described, strict=True)
    ]
    return CommitExample(
        case=case.case,
        weight=case.weight,
        wanted=len(case.wanted),
        age=age,
        rows=matrix.from_features(record.RANKED[kind].features, described),
        is_right=np.array([path in case.wanted for path in paths], bool),
        may_block=np.array(list(map(may_block, paths)), bool),
        floors=np.array(floors),
        is_unneeded=np.array([path not in naming and ranked.is_unneeded(path, case.changed) for path in paths], bool),
        emphasis=emphasis,
        other_alarm=max((by_finding[path] for path in naming if path not in outside), default=0),
    )
