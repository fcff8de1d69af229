"""Reads one commit for the rules, through its index."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.findings.resolved_uses import BrokenReference
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.usecases.commit.blob_texts import BlobTexts
from foreknow.usecases.commit.lookups import Lookups


class CommitSources:
    """The `Sources` of `repo.head`. Until `index` is set, it can read only the changed files and list the others."""

    index: CodeGraph

    def __init__(self, repo: Repo, changes: Sequence[FileChange], texts: BlobTexts, has_work_tree: bool) -> None:
        """Without `has_work_tree`, as for a past commit, no file counts as untracked."""
        self.degraded: list[Degraded] = []
        self.repo = repo
        self.changes = changes
        self.texts = texts
        self.has_work_tree = has_work_tree

    @property
    def graph(self) -> CodeGraph:
        return self.index

    def graph_files(self) -> Mapping[str, str]:
        """The blobs that `graph` was built from, by path."""
        return self.tracked()

    def search(self, limits: Mapping[str, int]) -> dict[str, list[str]]:
        return {text: self.index.some_files_containing(text, limit) for text, limit in limits.items()}

    def files_named(self, name: str) -> list[str]:
        return self.index.files_named(name)

    def folders_named(self, names: Collection[str]) -> list[str]:
        return sorted(folder for name in names for folder in self.index.folders_named(name))

    def blob(self, path: str) -> str:
        """The index leaves out generated and vendored files, which a rule may still ask for by name."""
        return self.index.blob(path) if self.index.has_file(path) else self.tracked().get(path, "")

    def preload(self, paths: Iterable[str]) -> None:
        self.texts.preload(self.repo, map(self.blob, paths))

    def preload_new(self, changes: Iterable[FileChange]) -> None:
        self.texts.preload(self.repo, (change.new_blob for change in changes))

    def text_before(self, path: str) -> str:
        return self.texts.text(self.repo, self.blob(path))

    def old_text(self, change: FileChange) -> str:
        return self.texts.text(self.repo, change.old_blob)

    def new_text(self, change: FileChange) -> str:
        return self.texts.new_text(self.repo, change)

    def tracked(self) -> Mapping[str, str]:
        return self._tree

    def untracked(self, among: Sequence[str] = ()) -> list[str]:
        return files.untracked(self.repo, among) if self.has_work_tree else []

    def untracked_text(self, path: str) -> str:
        return read_text(self.repo.root, path) or ""

    def broken_references(self) -> list[BrokenReference]:
        from foreknow.usecases.commit.broken_references import find_broken_references

        lookups = Lookups(self.repo, self.graph, self.texts)
        broken, degraded = find_broken_references(self.repo, lookups, self.changes, self.graph_files)
        self.degraded += degraded
        return broken

    @cached_property
    def _tree(self) -> dict[str, str]:
        return files.tree(self.repo, self.repo.head) if self.repo.head else {}
