"""Replays a repository's commits for the commit check. With a store, features can be tried without replaying again."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench import corpus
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
    store: Path | None  # holds graph and text lookups, not features: empty it when the lookups change
    newest: int  # commits
    oldest: int = 0  # the first commits too, from which a model learns about young repositories


def replayed_commits(selection: CommitSelection) -> Iterator[tuple[int, ReplayedCommit]]:
    """The selected commits, oldest first, each with its age: the number of selected commits after it."""
    limits = HistoryLimits()
    with tempfile.TemporaryDirectory() as scratch:
        repo = open_repo(str(corpus.scratch_copy(selection.repository, selection.clones, Path(scratch))))
        log = cache.read_log(repo, limits.max_commits).commits
        usable = replay.eligible(log, limits)
        reaches_the_start = len(log) < limits.max_commits
        chosen = sorted({*usable[-selection.newest :], *usable[: selection.oldest * reaches_the_start]})
        recordings = store.load(selection.store, _PURPOSE, selection.repository) or {}
        if not recordings.keys() >= set(chosen):
            recordings = dict(zip(chosen, replay.replay(repo, log, chosen, limits, _Recorder()), strict=True))
            store.save(selection.store, _PURPOSE, selection.repository, recordings)
        parents = ancestry.parents(repo)
    timelines = timelines_before(log, parents, chosen, limits)
    ages = {index: age for age, index in enumerate(reversed(chosen))}
    tree: set[str] = set()
    for index, recording in recordings.items():
        added_or_removed, changed, named = pickle.loads(recording)
        tree ^= added_or_removed
        if index in ages:
            yield ages[index], ReplayedCommit(*next(timelines), tree, changed, named)


class _Recorder:
    """Pickles each commit's lookups, with its list of files as a difference from the commit before."""

    def __init__(self) -> None:
        self._tree: set[str] = set()

    def __call__(self, replayed: ReplayedCommit) -> bytes:
        added_or_removed, self._tree = replayed.tree ^ self._tree, set(replayed.tree)
        return pickle.dumps((added_or_removed, replayed.changed, replayed.named))
