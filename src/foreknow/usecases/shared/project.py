"""The folder that a `forge` command works in, with or without git."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from foreknow.base import config
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import DeadlinePassed, NoRepository, ProcessError, UsageError
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.records import Degraded, Progress
from foreknow.base.store.places import cache_folders
from foreknow.graph.files.problems import PARTLY_READ
from foreknow.graph.files.snapshots import WorkTree
from foreknow.graph.index import CodeGraph, open_graph

_SHARE_FOR_INDEXING = 0.7


class Project(NamedTuple):
    root: str
    start: str  # the folder that relative paths start from
    repo: Repo | None
    settings: config.Settings
    progress: Progress | None = None

    @property
    def deadline(self) -> Deadline:
        """Only a hook has one."""
        return self.repo.deadline if self.repo else NEVER

    @property
    def cache_folders(self) -> list[str]:
        return cache_folders("forge", self.root, self.repo.git_dir if self.repo else None)

    def work_tree(self, overlay: Mapping[str, str] | None = None) -> WorkTree:
        """The files as they are now. `overlay` gives some paths another blob."""
        return WorkTree(self.root, self.repo, overlay)

    @contextmanager
    def open_graph(self) -> Iterator[CodeGraph]:
        """The graph of the work tree as it is now. Use it under `reruns_on_cache_fault`.

        If indexing runs out of time, it raises `DeadlinePassed`, and the next run goes on from there.
        """
        deadline = self.deadline.share(_SHARE_FOR_INDEXING)
        with open_graph(self.cache_folders, self.work_tree(), self.settings.exclude, deadline, self.progress) as graph:
            if graph.unfinished:
                raise DeadlinePassed(graph.unfinished)
            yield graph


def open_project(folder: str = ".", progress: Progress | None = None, deadline: Deadline = NEVER) -> Project:
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder")
    start = os.path.realpath(folder)
    try:
        repo = open_repo(folder, deadline)
    except NoRepository as error:
        # Git may be missing from PATH in what is still a repository.
        root = _top(start) if isinstance(error.__cause__, ProcessError) else start
        return Project(root, start, None, config.load(root), progress)
    return Project(repo.root, start, repo, config.load(repo.root), progress)


def _top(start: str) -> str:
    folder = start
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return start
    return folder


def gaps(graph: CodeGraph) -> list[Degraded]:
    """What the atlas could not read, since an answer may lack something for it."""
    problems = graph.problems()
    skipped = [f"{path} ({problem})" for path, problem in problems.items() if problem not in PARTLY_READ]
    broken = [f"{path} ({problem})" for path, problem in problems.items() if problem in PARTLY_READ]
    return [
        Degraded(code, f"{len(files)} {what}: {', '.join(files[:3])}{', ...' if len(files) > 3 else ''}")
        for code, what, files in (("skipped", "not read", skipped), ("unparsed", "only partly parsed", broken))
        if files
    ]
