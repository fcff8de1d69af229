"""`FileDiff`: the one description of what a change does to one file.

Each part is worked out when it is first read, since a change may have very many files and a hook has little time.
The parts come in three groups, by what they cost:

- `lines`, `edits`, `vanished_names`, `new_code` and the like need only the hunks.
- `definitions`, `touched_names` and `added_definitions` use definitions from the code graph, and parse nothing.
- `old_facts`, `new_facts` and `parsed` parse the file. A warm commit check must not read them.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from foreknow.base import roles
from foreknow.base.records import FileChange
from foreknow.domain.diff import indexed_definitions, line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.indexed_definitions import DefinitionChanges
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import Facts, Symbol

if TYPE_CHECKING:
    from foreknow.domain.diff.line_edits import LineEdit
    from foreknow.domain.diff.parsed_definitions import ParsedDefinitions

_DECLARING_TAGS = ("@method", "@property")  # in a doc comment, these declare a member


class TextSource(Protocol):
    """Reads a changed file as it was and as it is. None stands for a file that cannot be read as text."""

    def old_text(self, change: FileChange) -> str | None: ...

    def new_text(self, change: FileChange) -> str | None: ...


class FileDiff:
    """One changed file: its role, language, hunks, changed lines and words, and changed definitions."""

    def __init__(
        self,
        change: FileChange,
        texts: TextSource | None = None,
        old_symbols: Sequence[Symbol] = (),
        new_symbols: Sequence[Symbol] = (),
    ) -> None:
        """The symbols are the file's definitions in a graph of the code before, or after, the change."""
        self.change = change
        self.status, self.path, self.old_path, self.hunks = change.status, change.path, change.old_path, change.hunks
        self.old_symbols = old_symbols
        self.new_symbols = new_symbols
        self._texts = texts

    def __getstate__(self) -> dict[str, Any]:
        """A pickled diff keeps what was worked out, but not the file's text or the repository that it came from."""
        return {name: value for name, value in vars(self).items() if "_text" not in name} | {"_texts": None}

    @cached_property
    def role(self) -> int:
        return roles.role_of(self.path)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.path)

    @cached_property
    def lines(self) -> line_changes.LineChanges:
        """The changed lines and their words; of a long change, only the first few hundred lines."""
        return line_changes.summarize(self.change)

    @cached_property
    def added_lines(self) -> dict[int, str]:
        """Every added line, by its number in the new text."""
        return {number: line for hunk in self.hunks for number, line in enumerate(hunk.added, hunk.new_start)}

    @cached_property
    def removed_lines(self) -> dict[int, str]:
        """Every removed line, by its number in the old text."""
        return {number: line for hunk in self.hunks for number, line in enumerate(hunk.removed, hunk.old_start)}

    @cached_property
    def edits(self) -> list["LineEdit"]:
        """The lines of code that are rewritten, removed or inserted; of a long change, the first few hundred."""
        from foreknow.domain.diff.line_edits import pair_up

        edits = pair_up(self.hunks)
        if self.role in (roles.DOC, roles.CHANGELOG):  # a heading or a bullet looks like a comment
            return edits
        return [edit for edit in edits if not is_comment(edit.old or edit.new, self.path)]

    @cached_property
    def vanished_names(self) -> dict[str, "LineEdit"]:
        """The names that the old lines of `edits` have and the new ones lack, each with its first edit."""
        from foreknow.domain.diff import terms

        kept = set(terms.names("\n".join(edit.new for edit in self.edits)))
        vanished: dict[str, LineEdit] = {}
        for edit in self.edits:
            for name in terms.names(edit.old):
                if name not in kept:
                    vanished.setdefault(name, edit)
        return vanished

    @cached_property
    def new_code(self) -> list[str]:
        """Every added line that is neither a comment nor only moved, without its indentation."""
        added, _ = line_changes.changed_lines(self.change)
        return [
            line for line in added if not is_comment(line, self.path) or any(tag in line for tag in _DECLARING_TAGS)
        ]

    @cached_property
    def new_identifiers(self) -> set[str]:
        """The identifiers in `new_code`."""
        return set(line_changes.identifiers("\n".join(self.new_code)))

    @cached_property
    def old_text(self) -> str | None:
        return self._texts.old_text(self.change) if self._texts else None

    @cached_property
    def new_text(self) -> str | None:
        return self._texts.new_text(self.change) if self._texts else None

    @cached_property
    def new_text_lines(self) -> list[str]:
        return (self.new_text or "").split("\n")

    @cached_property
    def definitions(self) -> DefinitionChanges:
        """Which of `old_symbols` the change touches, redeclares or removes, judged from the changed lines."""
        return self._old_version.changes() if self.old_symbols else DefinitionChanges()

    def withdrawn_names(self, used_names: Callable[[], Collection[str]]) -> set[str]:
        """The names that the file no longer exports or re-exports, apart from the definitions that it removes.

        `used_names` returns the names that other files take from this one. It is called only for a long diff.
        """
        return self._old_version.withdrawn_names(used_names)

    @cached_property
    def touched_names(self) -> frozenset[str]:
        """The qualified names of the innermost `new_symbols` around the changed lines."""
        return indexed_definitions.names_around(self.hunks, self.new_symbols)

    @cached_property
    def added_definitions(self) -> list[Symbol]:
        """The `new_symbols` that lie almost wholly in added lines."""
        return indexed_definitions.lying_in(self.added_lines, self.new_symbols)

    @cached_property
    def old_facts(self) -> Facts:
        return parse(self.old_path if language_of(self.old_path) else self.path, self.old_text)

    @cached_property
    def new_facts(self) -> Facts:
        return parse(self.path, self.new_text)

    @cached_property
    def parsed(self) -> "ParsedDefinitions":
        """The definitions touched, added, removed and given another signature, from parsing both versions."""
        from foreknow.domain.diff.parsed_definitions import FileVersion, ParsedDefinitions

        old = FileVersion(self.old_text or "", self.old_facts, self.removed_lines)
        return ParsedDefinitions(self.path, old, FileVersion(self.new_text or "", self.new_facts, self.added_lines))

    @property
    def _old_version(self) -> indexed_definitions.IndexedVersion:
        return indexed_definitions.IndexedVersion(
            self.change,
            self.old_symbols,
            self.lines,
            self.removed_lines,
            lambda: self.old_text or "",
            "" if self.status == "A" else self.new_text or "",
        )


def parse(path: str, text: str | None) -> Facts:
    """The facts of a file's text; none for a language that is not parsed."""
    if not text or not language_of(path):
        return Facts("", [], [], [], False)
    from foreknow.graph.languages.registry import syntax_of
    from foreknow.graph.parse.extract import extract

    return extract(syntax_of(path), text)
