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
from foreknow.domain.findings.rules import leftovers
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.features import compute_features
from foreknow.domain.ranking.grading import COMPLETE, SHORT
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.usecases.evaluate.eval_cases import EvalCase, make_cases
from foreknow.usecases.evaluate.replay import ReplayedCommit

Mask = Callable[[ReplayedCommit], ReplayedCommit]  # hides some evidence from the feature code


class CommitExample(NamedTuple):
    """One case of one commit. Each array has an entry for each candidate."""

    case: str
    weight: float
    wanted: int  # how many files are right
    age: int  # in replayed commits; 0 is the newest
    rows: np.ndarray  # with a column for each declared feature
    is_right: np.ndarray
    has_broken_reference: np.ndarray
    may_be_amending: np.ndarray
    floors: np.ndarray  # the least confidence, whatever the trees say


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
    for age, unmasked in replayed_commits(selection):
        replayed = mask(unmasked) if mask else unmasked
        history = HistoryStats(replayed.timeline, replayed.commit.email)
        for case in make_cases(replayed, varied=True):
            kind = policy.COMMIT if case.case in (COMPLETE, SHORT) else policy.PATHS
            if kind in kinds:
                by_kind[kind].append(_to_example(kind, case, history, replayed.tree, age))
    print(f"described {selection.repository.name}", file=sys.stderr, flush=True)
    return by_kind


def summarize(examples: Examples) -> RowSummary:
    parts = (
        part
        for example in examples
        for part in (f"{example.weight:.6f}".encode(), example.rows.tobytes(), example.is_right.tobytes())
    )
    return RowSummary(len(examples), sum(len(example.rows) for example in examples), record.checksum(parts))


def _to_example(kind: str, case: EvalCase, history: HistoryStats, tree: set[str], age: int) -> CommitExample:
    usages = [file.context.usage for file in case.changed]
    broken = {reference.use.source for reference in leftovers.find(usages)}
    table = compute_features(history, case.changed, tree.__contains__, sorted(broken))
    described = [table.shared | candidate.features for candidate in table.candidates]
    paths = [candidate.path for candidate in table.candidates]
    return CommitExample(
        case=case.case,
        weight=case.weight,
        wanted=len(case.wanted),
        age=age,
        rows=matrix.from_features(record.RANKED[kind].features, described),
        is_right=np.array([path in case.wanted for path in paths], bool),
        has_broken_reference=np.array([path in broken for path in paths], bool),
        may_be_amending=np.array([ranked.may_be_amending(history, case.changed, path) for path in paths], bool),
        floors=np.array([ranked.least_confidence(kind, features) for features in described]),
    )
