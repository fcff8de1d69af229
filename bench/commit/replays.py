"""Replays a repository's commits for the commit check. With a store, features can be tried without replaying again."""

import pickle
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bench import corpus
from bench.commit import follow_ups
from bench.shared import store
from foreknow.base.git import ancestry
from foreknow.base.git.repo import open_repo
from foreknow.history import cache
from foreknow.history.replay import timelines_before
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.evaluate import replay
from foreknow.usecases.evaluate.replay import ReplayedCommit

_PURPOSE = "commit_check"


class CommitSelection(NamedTuple):
    repository: corpus.Repository
    clones: Path | None
    store: Path | None  # holds lookups and findings, not features: empty it when the lookups change
    newest: int  # commits
    oldest: int = 0  # the first commits too, from which a model learns about young repositories
    is_for_training: bool = False  # adds the commits that were followed up, and leaves out the measured ones


def replayed_commits(selection: CommitSelection) -> Iterator[tuple[int, ReplayedCommit, set[str]]]:
    """The selected commits, oldest first.

    Each comes with its age, which is the number of selected commits after it, and the files that a follow-up supplied.
    """
    limits = HistoryLimits()
    with tempfile.TemporaryDirectory() as scratch:
        repo = open_repo(str(corpus.scratch_copy(selection.repository, selection.clones, Path(scratch))))
        log = cache.read_log(repo, limits.max_commits).commits
        usable = replay.eligible(log, limits)
        left_out: Mapping[int, set[str]] = {}
        if selection.is_for_training:
            usable = [index for index in usable if not follow_ups.is_measured(log[index])]
            left_out = follow_ups.mine(repo, log, usable)
        reaches_the_start = len(log) < limits.max_commits
        chosen = sorted({*usable[-selection.newest :], *usable[: selection.oldest * reaches_the_start], *left_out})
        recordings = store.load(selection.store, _PURPOSE, selection.repository) or {}
        if not recordings.keys() >= set(chosen):
            recordings = dict(zip(chosen, replay.replay(repo, log, chosen, limits, _Recorder()), strict=True))
            store.save(selection.store, _PURPOSE, selection.repository, recordings)
        parents = ancestry.parents(repo)
    timelines = timelines_before(log, parents, chosen, limits)
    ages = {index: age for age, index in enumerate(reversed(chosen))}
    tree: set[str] = set()
    for index, recording in recordings.items():
        added_or_removed, changed, named, findings = pickle.loads(recording)
        tree ^= added_or_removed
        if index in ages:
            yield (
                ages[index],
                ReplayedCommit(*next(timelines), tree, changed, named, findings),
                left_out.get(index, set()),
            )


class _Recorder:
    """Pickles each commit's lookups, with its list of files as a difference from the commit before."""

    def __init__(self) -> None:
        self._tree: set[str] = set()

    def __call__(self, replayed: ReplayedCommit) -> bytes:
        added_or_removed, self._tree = replayed.tree ^ self._tree, set(replayed.tree)
        return pickle.dumps((added_or_removed, replayed.changed, replayed.named, replayed.findings))
