"""One changed file, with all that the atlas says of it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from foreknow.base import paths, roles
from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.task.vocabulary import GRAMMAR
from foreknow.graph.index import CodeGraph, Symbol, Use
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms

_MOST_LOOKED_UP = 300
_NEARBY = 6  # lines
# In a small repository even these would pass for rare.
_EVERYWHERE = GRAMMAR | frozenset(
    """return def class function func const let var val import export public private static void int else elif true
    false null nil none self pass new end pub use assert change changed edit edited update updated todo
    comment""".split()  # noqa: SIM905
)
_OF_TESTS = (roles.TEST, roles.FIXTURE)


class Edited(FileDiff):
    def __init__(
        self,
        change: FileChange,
        symbols: Sequence[Symbol] = (),
        uses: Sequence[Use] = (),
        file_lines: Sequence[str] = (),
    ) -> None:
        """All but `change` are of the file after the change."""
        super().__init__(change, new_symbols=symbols)
        self.uses = uses
        self.file_lines = file_lines
        self.is_test = self.role in _OF_TESTS or paths.basename(change.path) == "conftest.py"

    @cached_property
    def words(self) -> frozenset[str]:
        """Of the changed lines."""
        return _telling(self.lines.added_words + self.lines.removed_words)

    @cached_property
    def altered(self) -> frozenset[str]:
        """The words that only one side of the diff has."""
        return _telling(self.lines.added_words) ^ _telling(self.lines.removed_words)

    @cached_property
    def stems(self) -> frozenset[str]:
        return _stems(self.words)

    @cached_property
    def nearby(self) -> frozenset[str]:
        """The words of the lines around the changed ones."""
        found: list[str] = []
        for hunk in self.change.hunks[:12]:
            end = hunk.new_start + len(hunk.added)
            found += [
                *self.file_lines[max(0, hunk.new_start - 1 - _NEARBY) : hunk.new_start],
                *self.file_lines[end - 1 : end + _NEARBY],
            ]
        return _telling(line_changes.words_of(line[:200] for line in found))

    @cached_property
    def nearby_stems(self) -> frozenset[str]:
        return _stems(self.nearby)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.file_lines).lower()

    @cached_property
    def touched_stems(self) -> frozenset[str]:
        return _stems(self.touched_names)

    @cached_property
    def defined(self) -> frozenset[str]:
        return frozenset(simple_name(symbol.qualname) for symbol in self.new_symbols)

    @cached_property
    def name_stems(self) -> frozenset[str]:
        named = [word for path in {self.path, self.change.old_path} for word in roles.subject_of(path)]
        return _stems(named)

    @cached_property
    def folder_stems(self) -> frozenset[str]:
        return _stems(roles.folder_words(self.path))


def _telling(found: Sequence[str]) -> frozenset[str]:
    return frozenset(word for word in found if word.lower() not in _EVERYWHERE)


def _stems(names: Sequence[str] | frozenset[str]) -> frozenset[str]:
    return frozenset(stem for name in names for stem in terms.stems(name))


def look_up(graph: CodeGraph, changes: Sequence[FileChange], lines: Callable[[str], Sequence[str]]) -> list[Edited]:
    """The atlas is that of the files after the change."""
    is_alone = len(changes) == 1  # what a file uses only ties it to other changed files
    return [
        Edited(
            change, graph.symbols_in(change.path), () if is_alone else graph.used_by(change.path), lines(change.path)
        )
        if number < _MOST_LOOKED_UP
        else Edited(change)
        for number, change in enumerate(changes)
    ]
