"""The folder that a `forge` command works in, with or without git."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from foreknow.base import config, paths, roles
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import DeadlinePassed, NoRepository, ProcessError, UsageError
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, Progress
from foreknow.base.store.cache_paths import cache_folders
from foreknow.graph.files.problems import PARTLY_READ, UNLINKED

if TYPE_CHECKING:  # most hook events need neither, and they load SQLite
    from foreknow.graph.files.snapshots import WorkTree
    from foreknow.graph.index import CodeGraph

_SHARE_FOR_INDEXING = 0.7
_MOST_TARGETS = 20


class Project(NamedTuple):
    """The root, the repository and the settings of the folder that a command runs in."""

    root: str
    start: str  # the folder that relative paths start from
    repo: Repo | None
    settings: config.Settings
    progress: Progress | None = None

    @property
    def deadline(self) -> Deadline:
        """When to stop. Only hooks set a deadline."""
        return self.repo.deadline if self.repo else NEVER

    @property
    def cache_folders(self) -> list[str]:
        return cache_folders("forge", self.root, self.repo.git_dir if self.repo else None)

    def work_tree(self, overlay: Mapping[str, str] | None = None) -> "WorkTree":
        """Returns a snapshot of the files as they are now. `overlay` maps paths to blobs to read in their place."""
        from foreknow.graph.files.snapshots import WorkTree

        return WorkTree(self.root, self.repo, overlay)

    @contextmanager
    def open_graph(self) -> Iterator["CodeGraph"]:
        """Opens the graph and brings it up to date with the work tree. Use it under `reruns_on_cache_fault`.

        If indexing runs out of time, it raises `DeadlinePassed`, and the next run resumes from there.
        """
        from foreknow.graph.index import open_graph

        deadline = self.deadline.share(_SHARE_FOR_INDEXING)
        with open_graph(self.cache_folders, self.work_tree(), self.settings.exclude, deadline, self.progress) as graph:
            if graph.unfinished:
                raise DeadlinePassed(graph.unfinished)
            yield graph


def open_project(folder: str = ".", progress: Progress | None = None, deadline: Deadline = NEVER) -> Project:
    """Returns the project that contains `folder`. Outside a git repository, the folder itself is the root."""
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder")
    start = os.path.realpath(folder)
    try:
        repo = open_repo(folder, deadline)
    except NoRepository as error:
        # If git could not be run, the folder may still be inside a repository.
        root = _find_root(start) if isinstance(error.__cause__, ProcessError) else start
        return Project(root, start, None, config.load(root), progress)
    return Project(repo.root, start, repo, config.load(repo.root), progress)


def _find_root(start: str) -> str:
    """Returns the nearest folder at or above `start` that contains `.git`, or else `start`."""
    folder = start
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return start
    return folder


def graph_notices(graph: "CodeGraph", targets: Sequence[tuple[str, str]] | None = None) -> list[Degraded]:
    """Returns notices about files that the graph skipped or only partly parsed, since an answer may miss them.

    Suites keep broken files on purpose. So with `targets`, a partly parsed test file counts only if it names one.
    """
    problems = graph.problems()
    skipped = [f"{path} ({problem})" for path, problem in problems.items() if problem not in PARTLY_READ]
    partly_read = [path for path, problem in problems.items() if problem in PARTLY_READ]
    if targets is not None and len(targets) <= _MOST_TARGETS and any(map(roles.is_test, partly_read)):
        naming = {file for target in targets for file in _files_naming(graph, *target)}
        partly_read = [path for path in partly_read if path in naming or not roles.is_test(path)]
    partly_parsed = [f"{path} ({problems[path]})" for path in partly_read]
    partly_parsed += [f"the routes ({UNLINKED})"] * graph.lacks_routes()
    return [
        Degraded(code, f"{len(files)} {what}: {', '.join(files[:3])}{', ...' if len(files) > 3 else ''}")
        for code, what, files in (("skipped", "not read", skipped), ("unparsed", "only partly parsed", partly_parsed))
        if files
    ]


def _files_naming(graph: "CodeGraph", path: str, qualname: str) -> list[str]:
    """A target's own file, and those with its name. A whole file may also be used, unnamed, by its neighbours."""
    if qualname:
        return [path, *graph.files_containing(qualname.rpartition(".")[2])]
    return [*graph.files_in(paths.folder(path)), *graph.files_containing(paths.stem(path))]
