"""A changed file as the drift checks see it: its diff, with the words and stems that are compared with a goal."""

from collections.abc import Callable, Sequence
from functools import cached_property

from foreknow.base import paths, roles
from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.task.vocabulary import GRAMMAR
from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.parse.facts import Symbol, simple_name
from foreknow.search import terms

_MOST_LOOKED_UP = 300
_NEARBY = 6  # lines
# In a small repository even these would pass for rare.
_COMMON_WORDS = GRAMMAR | frozenset(
    """return def class function func const let var val import export public private static void int else elif true
    false null nil none self pass new end pub use assert change changed edit edited update updated todo
    comment""".split()  # noqa: SIM905
)
_TEST_ROLES = (roles.TEST, roles.FIXTURE)


class DriftFile(FileDiff):
    """A `FileDiff` with the words of its lines, surroundings, definitions and path."""

    def __init__(
        self,
        change: FileChange,
        symbols: Sequence[Symbol] = (),
        uses: Sequence[Use] = (),
        file_lines: Sequence[str] = (),
    ) -> None:
        """`symbols`, `uses` and `file_lines` are of the file after the change."""
        super().__init__(change, new_symbols=symbols)
        self.uses = uses
        self.file_lines = file_lines
        self.is_test = self.role in _TEST_ROLES or paths.basename(change.path) == "conftest.py"

    @cached_property
    def words(self) -> frozenset[str]:
        """The distinctive words of the changed lines."""
        return _distinctive(self.lines.added_words + self.lines.removed_words)

    @cached_property
    def altered(self) -> frozenset[str]:
        """The words that only one side of the diff has."""
        return _distinctive(self.lines.added_words) ^ _distinctive(self.lines.removed_words)

    @cached_property
    def stems(self) -> frozenset[str]:
        return _stems(self.words)

    @cached_property
    def nearby(self) -> frozenset[str]:
        """The words of the lines around the changed ones."""
        around: list[str] = []
        for hunk in self.change.hunks[:12]:
            end = hunk.new_start + len(hunk.added)
            around += [
                *self.file_lines[max(0, hunk.new_start - 1 - _NEARBY) : hunk.new_start],
                *self.file_lines[end - 1 : end + _NEARBY],
            ]
        return _distinctive(line_changes.words_of(line[:200] for line in around))

    @cached_property
    def nearby_stems(self) -> frozenset[str]:
        return _stems(self.nearby)

    @cached_property
    def text(self) -> str:
        """The whole file in lower case."""
        return "\n".join(self.file_lines).lower()

    @cached_property
    def touched_stems(self) -> frozenset[str]:
        return _stems(self.touched_names)

    @cached_property
    def defined(self) -> frozenset[str]:
        """The simple names of all the file's definitions."""
        return frozenset(simple_name(symbol.qualname) for symbol in self.new_symbols)

    @cached_property
    def name_stems(self) -> frozenset[str]:
        named = [word for path in {self.path, self.change.old_path} for word in roles.subject_of(path)]
        return _stems(named)

    @cached_property
    def folder_stems(self) -> frozenset[str]:
        return _stems(roles.folder_words(self.path))


def _distinctive(words: Sequence[str]) -> frozenset[str]:
    return frozenset(word for word in words if word.lower() not in _COMMON_WORDS)


def _stems(names: Sequence[str] | frozenset[str]) -> frozenset[str]:
    return frozenset(stem for name in names for stem in terms.stems(name))


def look_up_files(
    graph: CodeGraph, changes: Sequence[FileChange], lines: Callable[[str], Sequence[str]]
) -> list[DriftFile]:
    """Describes each change, from a graph of the code after it. Past the first few hundred, only hunks are used."""
    is_alone = len(changes) == 1  # what a file uses only ties it to other changed files
    return [
        DriftFile(
            change, graph.symbols_in(change.path), () if is_alone else graph.uses_from(change.path), lines(change.path)
        )
        if number < _MOST_LOOKED_UP
        else DriftFile(change)
        for number, change in enumerate(changes)
    ]
