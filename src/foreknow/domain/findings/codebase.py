"""`Codebase`: every tracked text as it is after a change. The rules see a repository only through it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import FileChange
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.diff import terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import file_references, zones
from foreknow.domain.findings.finding import Finding, Place
from foreknow.search import words

if TYPE_CHECKING:
    from foreknow.domain.findings.resolved_uses import BrokenReference
    from foreknow.graph.index import CodeGraph

FEW, MANY = 30, 300  # files
MOST_CAUSES = 200  # changed files whose lines the rules read
_MOST_LINES = 200  # of one file that have one term
_LONGEST_LINE = 1000  # a longer one is data, or minified


class Query(NamedTuple):
    """Asks for the files that have all the words of a text. Past `FEW` it gives none, and past `MANY` a sample."""

    text: str
    most: int = FEW


class Suspicion(NamedTuple):
    """Something in the diff that may leave another place wrong. All queries are run at once, before any `judge`."""

    queries: Sequence[Query]
    judge: Callable[[], Iterable[Finding]]


class Sources(Protocol):
    """Reads the repository before the change. An unreadable or binary file has the empty text."""

    @property
    def graph(self) -> "CodeGraph": ...

    def search(self, limits: Mapping[str, int]) -> dict[str, list[str]]:
        """For each text, the files that have all of its words, up to its limit."""

    def preload(self, paths: Iterable[str]) -> None: ...

    def preload_new(self, changes: Iterable[FileChange]) -> None: ...

    def text_before(self, path: str) -> str: ...

    def old_text(self, change: FileChange) -> str: ...

    def new_text(self, change: FileChange) -> str: ...

    def tracked(self) -> Collection[str]: ...

    def files_named(self, name: str) -> list[str]:
        """The files with this base name, with or without extensions after it."""

    def folders_named(self, names: Collection[str]) -> list[str]: ...

    def untracked(self, among: Sequence[str] = ()) -> Sequence[str]: ...

    def untracked_text(self, path: str) -> str: ...

    def broken_references(self) -> Sequence["BrokenReference"]:
        """The uses that the language's resolver ties to a definition or a file that the change removes."""


class Codebase:
    """The texts of one commit, with a change laid over them."""

    def __init__(self, changes: Sequence[FileChange], sources: Sources, causes: Collection[str] | None = None) -> None:
        """With `causes`, the rules ask only about those of the changed files."""
        self.sources = sources
        self.diffs = {change.path: FileDiff(change, sources) for change in changes}
        self.sampled: set[str] = set()  # the texts that too many files have for all to be read
        self._vacated = {change.old_path for change in changes if change.status in "DR"}
        self._vacated -= {change.path for change in changes if change.status != "D"}
        self._only = causes
        self._files: dict[Query, list[str] | None] = {}
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def causes(self) -> list[FileDiff]:
        """The changed files that the rules ask about."""
        only = self._only
        return [diff for diff in self.diffs.values() if only is None or diff.path in only or diff.old_path in only]

    @cached_property
    def edited(self) -> list[FileDiff]:
        """The first causes with changed lines of code, without records. Their new texts are read in one go."""
        chosen = [diff for diff in self.causes if diff.hunks and zones.zone_of(diff.path) != zones.RECORD]
        chosen = [diff for diff in chosen[:MOST_CAUSES] if diff.edits]
        self.sources.preload_new(diff.change for diff in chosen)
        return [diff for diff in chosen if not zones.is_generated(diff.new_text or "")]

    @cached_property
    def paths(self) -> set[str]:
        """Every file. It takes a listing of the whole commit, which `files_named` spares."""
        return {*self.sources.tracked(), *self.diffs} - self._vacated

    @cached_property
    def untracked(self) -> list[str]:
        """The files in the work tree that are neither tracked, ignored nor part of the change.

        A file of secrets, such as `.env`, is left out, since nobody may be told to add it.
        """
        return [path for path in self.sources.untracked() if path not in self.diffs and not holds_secrets(path)]

    def files_named(self, name: str) -> list[str]:
        """The files with this base name, with or without extensions after it."""
        named = [*self.sources.files_named(name), *self._changed_by_name.get(name.partition(".")[0], ())]
        fits = (path for path in named if f"{paths.basename(path)}.".startswith(f"{name}."))
        return sorted(set(fits) - self._vacated)

    def namesakes(self, path: str) -> list[str]:
        """The files that a reference with the name of `path` may lead to."""
        name = file_references.name_of(path)
        indexes = (other for index in file_references.INDEX_FILES for other in self.files_named(index))
        in_folders = [other for other in indexes if paths.basename(paths.folder(other)) == name]
        return [*self.files_named(name), *self.files_named(f"_{name}"), *in_folders]

    def run_queries(self, queries: Iterable[Query]) -> None:
        """Looks the queries up together, and reads the files that they find."""
        limits: dict[str, int] = {}
        if not (new := [query for query in dict.fromkeys(queries) if query not in self._files]):
            return
        for query in new:
            limits[query.text] = max(limits.get(query.text, 0), query.most + 1)
        found, changed = self.sources.search(limits), self._changed_files_with(limits)
        for query in new:
            before = found[query.text]
            if len(before) > query.most and query.most < MANY:
                self._files[query] = None
                continue
            if len(before) > query.most:
                self.sampled.add(query.text)
            kept = [path for path in before if path not in self._vacated and not self._is_rewritten(path)]
            self._files[query] = sorted({*kept, *changed[query.text]})
        wanted = {path for query in new for path in self._files[query] or () if zones.zone_of(path) != zones.RECORD}
        self.sources.preload(self.diffs[path].old_path if path in self.diffs else path for path in sorted(wanted))

    def files_with(self, query: Query, records: bool = False) -> list[str] | None:
        """The files that have all the words of the query, in any case and order; None if too many do."""
        self.run_queries([query])
        if (found := self._files[query]) is None or records:
            return found
        current = (path for path in found if zones.zone_of(path) != zones.RECORD)
        return [path for path in current if not zones.is_generated(self.text(path))]

    def places(self, term: str, files: Iterable[str]) -> list[Place]:
        """The lines of these files that have the whole term."""
        return [place for path in files for place in self._places_in(term, path)]

    def place(self, path: str, line: int) -> Place:
        lines = self.lines(path)
        return Place(path, line, lines[line - 1].strip()) if 0 < line <= len(lines) else Place(path)

    def text(self, path: str) -> str:
        """A file's text; empty if it is gone, binary or too large."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: str) -> str:
        if path in self._vacated:
            return ""
        if self._is_rewritten(path):
            return self.diffs[path].new_text or ""
        return self.sources.text_before(self.diffs[path].old_path if path in self.diffs else path)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        return self._lines[path]

    def is_new_line(self, place: Place) -> bool:
        """Whether the change itself wrote this line."""
        return place.file in self.diffs and place.line in self.diffs[place.file].added_lines

    def _is_rewritten(self, path: str) -> bool:
        return path in self.diffs and bool(self.diffs[path].hunks)

    def _places_in(self, term: str, path: str) -> Iterator[Place]:
        text = self.text(path)
        number, counted, end, found = 1, 0, -1, 0
        for offset in terms.offsets(term, text):
            if offset <= end:
                continue
            number, counted = number + text.count("\n", counted, offset), offset
            start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
            end = len(text) if end < 0 else end
            if end - start > _LONGEST_LINE:
                if end == len(text):
                    return
                continue
            yield Place(path, number, text[start:end].strip())
            if (found := found + 1) == _MOST_LINES:
                return

    @cached_property
    def _changed_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.diffs:
            by_name.setdefault(paths.basename(path).partition(".")[0], []).append(path)
        return by_name

    def _changed_files_with(self, texts: Collection[str]) -> dict[str, list[str]]:
        keys = {text: set(words.keys(text)) for text in texts}
        wanted: set[bytes] = set().union(*keys.values())
        present = [diff for diff in self.diffs.values() if diff.status != "D" and (diff.hunks or diff.status == "R")]
        present = present[: 5 * MOST_CAUSES]
        self.sources.preload_new(diff.change for diff in present)
        self.sources.preload(diff.old_path for diff in present if not diff.hunks)
        found = {diff.path: words.keys_in(diff.path, self.text(diff.path), wanted) for diff in present}
        return {text: [path for path in found if keys[text] and keys[text] <= found[path]] for text in texts}
