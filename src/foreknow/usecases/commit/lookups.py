"""Cached lookups of texts, words and graph edges in the code before a change."""

from collections.abc import Iterable, Sequence
from functools import cache

from foreknow.base import paths, roles
from foreknow.base.deadline import Deadline
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.resolved_uses import FileUsage
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol, container_of
from foreknow.usecases.commit.blob_texts import BlobTexts

MOST_FILES = 60  # beyond these, the ranked model knows a changed file by its history only
_MOST_FILES_WITH_A_WORD = 40
_HAS_GLOBAL_NAMES = ("c", "ruby", "swift")


def by_priority(changes: Sequence[FileChange], deadline: Deadline) -> list[FileChange]:
    """The changes in the order in which they are looked up: deletions and moves first, then source files."""

    def priority(change: FileChange) -> tuple[bool, int]:
        deadline.check("reading the change")
        return change.status not in "DR", roles.role_of(change.path)

    return sorted(changes, key=priority)


class Lookups:
    """Answers questions about a change from git and from `graph`, which is that of the code before the change."""

    def __init__(self, repo: Repo, graph: CodeGraph, texts: BlobTexts | None = None) -> None:
        self.graph = graph
        self.deadline = repo.deadline
        self._repo = repo
        self._files_in = cache(graph.files_in)
        self._texts = texts or BlobTexts()
        self._files_containing: dict[str, list[str] | None] = {}

    def within(self, deadline: Deadline) -> "Lookups":
        """These lookups with another deadline. What was already read is kept."""
        copy = Lookups(self._repo.within(deadline), self.graph, self._texts)
        copy._files_containing = self._files_containing
        return copy

    def diff(self, change: FileChange) -> FileDiff:
        """The diff of a change, with the file's old definitions from the graph."""
        return FileDiff(change, self, self.graph.symbols_in(change.old_path))

    def usage(self, diff: FileDiff) -> FileUsage:
        """Looks up the code that uses what the diff touches or removes."""
        graph, path = self.graph, diff.old_path
        touched, header_changed, dropped, _, _ = diff.definitions
        withdrawn = sorted(diff.withdrawn_names(lambda: self.used_names(path)))
        names = dict.fromkeys([*(symbol.qualname for symbol in (*dropped, *header_changed, *touched)), *withdrawn])
        users = [use for name in names for use in graph.users(path, name) if use.source != path]
        used = {use.name for use in users}
        if is_gone := path != diff.path or diff.status == "D":
            users += graph.users(path, "")
        overriding = {owner for use in graph.overrides_in(path) for owner in use.owners} if dropped else set()
        return FileUsage(
            diff=diff,
            dependents=graph.dependents(path),
            users=users,
            inherited=[symbol.qualname for symbol in dropped if symbol.qualname in overriding],
            twinned=[symbol.qualname for symbol in dropped if symbol.qualname in used and _has_twin(graph, symbol)],
            withdrawn=[name for name in withdrawn if name in used and not _is_submodule(graph, path, name)],
            package=self._files_in(paths.folder(path)) if is_gone and language_of(path) == "go" else (),
        )

    def used_names(self, path: str) -> set[str]:
        """The qualified names that are used of a file, with "" if the file itself is imported."""
        return {use.name for use in self.graph.users(path)}

    def files_containing(self, text: str) -> list[str] | None:
        """The files that contain all the words of a text, or None if many do."""
        key = text.lower() if text.isascii() else text
        if key not in self._files_containing:
            self._files_containing[key] = self.graph.files_containing_or_none(text, _MOST_FILES_WITH_A_WORD)
        return self._files_containing[key]

    def preload(self, blobs: Iterable[str]) -> None:
        """Reads blobs ahead of their use, with one git process."""
        self._texts.preload(self._repo, blobs)

    def text_before(self, path: str) -> str:
        """The text of any file before the change; empty for one that is not text."""
        return self._texts.text(self._repo, self.graph.blob(path))

    def old_text(self, change: FileChange) -> str:
        return self.text_before(change.old_path)

    def new_text(self, change: FileChange) -> str:
        return self._texts.new_text(self._repo, change)


def _has_twin(graph: CodeGraph, symbol: Symbol) -> bool:
    """Whether another file may define the same thing, as a header does, or a file for another platform."""
    language = language_of(symbol.path)
    namesakes = [other for other in graph.symbols_named(symbol.qualname) if language_of(other.path) == language]
    if container_of(symbol.qualname) or language in _HAS_GLOBAL_NAMES:
        return any(other.path != symbol.path for other in namesakes)

    def package(path: str) -> str:
        return (graph.package(path) if language != "go" else "") or paths.folder(path)

    other_files = {other.path for other in namesakes if other.qualname == symbol.qualname} - {symbol.path}
    return package(symbol.path) in map(package, other_files)


def _is_submodule(graph: CodeGraph, path: str, name: str) -> bool:
    """Whether the name is a submodule of a package, which Python finds even if `__init__.py` does not import it."""
    module = paths.join(paths.folder(path), name)
    return paths.stem(path) == "__init__" and any(map(graph.has_file, (f"{module}.py", f"{module}/__init__.py")))
