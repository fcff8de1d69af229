"""Reads one commit for the rules where there is no index yet, as on a first run in a large repository.

One pass over the commit's files answers what the word index would. Then only the files that have a name in question
are indexed, in memory, so that the language's resolver still judges them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property

from foreknow.base import paths, roles
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import files
from foreknow.base.records import Degraded
from foreknow.base.store.database import Database
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import file_references, resolved_uses
from foreknow.domain.findings.codebase import MANY, MOST_CAUSES
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.files.snapshots import CommitTree, Snapshot
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.refresh.changes import included_files
from foreknow.search import words
from foreknow.usecases.commit.blob_texts import text_of
from foreknow.usecases.commit.commit_sources import CommitSources

_SHARE_FOR_SCANNING = 0.7
_SHARE_FOR_INDEXING = 0.7
_MOST_INDEXED = 150  # files, besides the changed ones
_PACKAGES = (*file_references.INDEX_FILES, "lib", "main")
_NEVER_TEXT = frozenset(
    {"png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "woff", "woff2", "ttf", "eot", "otf", "mp3", "mp4", "zip"}
    | {"gz", "jar", "mo", "so", "dll", "exe", "wasm", "bin"}
)


class ScannedSources(CommitSources):
    """The `Sources` of `repo.head`, without its index."""

    def __init__(self, indexed: CommitSources, exclude: Sequence[str], resources: ExitStack) -> None:
        """The graph in memory stays open until `resources` is closed."""
        super().__init__(indexed.repo, indexed.changes, indexed.texts, indexed.has_work_tree)
        self._exclude = exclude
        self._resources = resources
        self._files_with: dict[bytes, set[str]] = {}
        self._to_index: dict[str, int] = {}  # by path: how many files share the rarest word that it was found by

    def search(self, limits: Mapping[str, int]) -> dict[str, list[str]]:
        keys = {text: words.keys(text) for text in (*limits, *self._lost_words)}
        self._scan({key for some in keys.values() for key in some} - self._files_with.keys())
        found = {}
        for text, some in keys.items():
            found[text] = sorted(set.intersection(*(self._files_with[key] for key in some))) if some else []
            for path in found[text] if limits.get(text, 0) > MANY or text in self._lost_words else ():
                self._to_index[path] = min(self._to_index.get(path, len(found[text])), len(found[text]))
        return {text: found[text][:limit] for text, limit in limits.items()}

    def files_named(self, name: str) -> list[str]:
        return self._by_name.get(name.partition(".")[0], [])

    def folders_named(self, names: Collection[str]) -> list[str]:
        return sorted(folder for folder in paths.folders_of(self._included) if paths.basename(folder) in names)

    def blob(self, path: str) -> str:
        return self.tracked().get(path, "")

    @cached_property
    def graph(self) -> CodeGraph:
        deadline = self.repo.deadline.share(_SHARE_FOR_INDEXING)
        snapshot = _SomeFiles(CommitTree(self.repo, self.repo.head), self.graph_files())
        graph = self._resources.enter_context(open_graph([], snapshot, (), deadline))
        if graph.unfinished:
            self.degraded.append(Degraded("capped", f"references were followed only in part: {graph.unfinished}"))
        return graph

    def graph_files(self) -> Mapping[str, str]:
        return self._graph_files

    @cached_property
    def _graph_files(self) -> dict[str, str]:
        """The changed files, those that have a name in question, and what a resolver needs to join them."""
        self.search({})
        changed = [change.old_path for change in self.changes]
        languages = set(map(language_of, changed)) - {None}
        users = sorted((path for path in self._to_index if _may_use(path, languages)), key=self._to_index.__getitem__)
        if any(self._to_index[path] <= MANY for path in users[_MOST_INDEXED:]):
            detail = f"until `forge atlas` has run, references are followed in {_MOST_INDEXED} of {len(users)} files"
            self.degraded.append(Degraded("capped", detail))
        chosen = {*changed, *users[:_MOST_INDEXED]}
        folders = {"", *paths.folders_of(chosen)}
        chosen.update(path for path in self._included if paths.folder(path) in folders and _joins_files(path))
        return {path: self._included[path] for path in chosen if path in self._included}

    @cached_property
    def _included(self) -> dict[str, str]:
        return included_files(CommitTree(self.repo, self.repo.head), dict(self.tracked()), self._exclude)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._included:
            by_name.setdefault(paths.basename(path).partition(".")[0], []).append(path)
        return by_name

    @cached_property
    def _lost_words(self) -> set[str]:
        """The words of what other files could use, and the change may take away."""
        lost: set[str] = set()
        for change in [change for change in self.changes if language_of(change.old_path)][:MOST_CAUSES]:
            diff = FileDiff(change, self)
            if not self.repo.deadline.passed() and (guessed := resolved_uses.lost_words(diff)):
                facts = diff.old_facts
                offered = {simple_name(entry.qualname) for entry in facts.definitions}
                if file_references.first_name(change.old_path) in _PACKAGES or "export" in (diff.old_text or ""):
                    offered.update(entry.alias for entry in facts.imports)
                lost.update(offered.intersection(guessed))
            if change.status in "DR":  # Go imports a folder
                path = change.old_path
                lost.add(paths.basename(paths.folder(path)) if path.endswith(".go") else file_references.name_of(path))
        return lost

    def _scan(self, wanted: set[bytes]) -> None:
        """Finds the files that have each key. The nearest to the change come first, in case time runs out."""
        if not wanted:
            return
        self._files_with.update((key, set()) for key in wanted)
        near = paths.folders_of(change.path for change in self.changes)
        listed = [path for path in self._included if paths.suffix(path).lower() not in _NEVER_TEXT]
        listed.sort(key=lambda path: (paths.folder(path) not in near, path.partition("/")[0] not in near))
        repo, done = self.repo.within(self.repo.deadline.share(_SHARE_FOR_SCANNING)), 0
        with suppress(DeadlinePassed):
            contents = files.read_blobs(repo, [self._included[path] for path in listed], MAX_BYTES + 1)
            for path, data in zip(listed, contents, strict=True):
                for key in words.keys_in(path, text_of(data), wanted):
                    self._files_with[key].add(path)
                done += 1
        if done < len(listed):
            detail = f"out of time: {len(listed) - done} of {len(listed)} files were not searched for findings"
            self.degraded.append(Degraded("capped", f"{detail}; `forge atlas` makes the search quick"))


class _SomeFiles(Snapshot):
    def __init__(self, commit: CommitTree, blobs: Mapping[str, str]) -> None:
        self.repo = commit.repo
        self._commit = commit
        self._blobs = blobs

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        return dict(self._blobs)

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        return self._commit.read(wanted)


def _may_use(path: str, languages: Collection[str | None]) -> bool:
    """Whether a file may use code in one of these languages. A template or a script may use any."""
    return language_of(path) in languages if language_of(path) else bool(languages and format_of(path))


def _joins_files(path: str) -> bool:
    """Whether a resolver may need this file to get from one file to another."""
    name = paths.basename(path)
    is_package = file_references.first_name(path) in _PACKAGES and language_of(path)
    return bool(is_package) or roles.role_of(path) == roles.MANIFEST or name.startswith(("tsconfig", "jsconfig", "go."))
