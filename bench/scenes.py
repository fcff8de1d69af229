"""Replays a public repository once, and keeps what was seen, so that features can be tried without replaying again."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench import corpus
from foreknow.base.git import ancestry
from foreknow.base.git.repo import open_repo
from foreknow.history import cache
from foreknow.history.replay import pasts
from foreknow.history.timeline import Limits
from foreknow.usecases.evaluate import replay
from foreknow.usecases.evaluate.replay import ReplayedCommit


class Selection(NamedTuple):
    repository: corpus.Repository
    clones: Path | None
    store: Path | None  # empty it when the graph or `usecases.sightings` changes
    newest: int  # commits
    oldest: int = 0  # the first commits too, which teach what to say in a young repository


def scenes(selection: Selection) -> Iterator[tuple[int, ReplayedCommit]]:
    """Oldest first, each with how many come after it."""
    limits = Limits()
    with tempfile.TemporaryDirectory() as scratch:
        repo = open_repo(str(corpus.scratch_copy(selection.repository, selection.clones, Path(scratch))))
        log = cache.read_log(repo, limits.max_commits).commits
        usable = replay.eligible(log, limits)
        reaches_the_start = len(log) < limits.max_commits
        chosen = sorted({*usable[-selection.newest :], *usable[: selection.oldest * reaches_the_start]})
        kept = selection.store and selection.store / f"{selection.repository.short_name}.pickle"
        seen = pickle.loads(kept.read_bytes()) if kept and kept.exists() else {}
        if not seen.keys() >= set(chosen):
            seen = dict(zip(chosen, replay.replay(repo, log, chosen, limits, _Recorder()), strict=True))
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(pickle.dumps(seen))
        parents = ancestry.parents(repo)
    timelines = pasts(log, parents, chosen, limits)
    ages = {index: age for age, index in enumerate(reversed(chosen))}
    tree: set[str] = set()
    for index, record in seen.items():
        came_or_went, changed, named = pickle.loads(record)
        tree ^= came_or_went
        if index in ages:
            yield ages[index], ReplayedCommit(*next(timelines), tree, changed, named)


class _Recorder:
    def __init__(self) -> None:
        self._tree: set[str] = set()

    def __call__(self, scene: ReplayedCommit) -> bytes:
        came_or_went, self._tree = scene.tree ^ self._tree, set(scene.tree)
        return pickle.dumps((came_or_went, scene.changed, scene.named))
