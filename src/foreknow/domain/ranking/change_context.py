"""Graph and text lookups for one changed file. Other changes are excluded, so training cannot see a held-back file."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import FileChange
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.resolved_uses import FileUsage
from foreknow.graph.index import Use
from foreknow.graph.parse.facts import Symbol

_MOST_DROPPED_SCORED = 200


class LeftoverLine(NamedTuple):
    """A removed line, or a removed part of one, that another file still has."""

    path: str
    line: int
    text: str


class ChangeContext(NamedTuple):
    """What the ranked model knows about one changed file. Every lookup is of the code before the change."""

    usage: FileUsage  # the diff, and the code that uses what it changes
    size: int = 0  # in bytes
    namesakes: Sequence[str] = ()  # files with a similar name
    uses: Sequence[Use] = ()  # what this file uses of other files
    definers: Mapping[str, Sequence[str]] = {}  # by changed word: the files that define it
    files_containing: Mapping[str, Sequence[str]] = {}  # by word; one that many files contain is left out
    nearby: Sequence[str] = ()  # words of the lines beside the changed ones
    pieces: Sequence[str] = ()  # the words within long new names, such as a test's
    defined_names: Sequence[str] = ()  # some names that the file defines
    vanished: Sequence[str] = ()  # removed words that the file no longer contains
    leftover_lines: Sequence[LeftoverLine] = ()

    @property
    def diff(self) -> FileDiff:
        return self.usage.diff

    @property
    def change(self) -> FileChange:
        """It has no hunks if a path was given that has no diff."""
        return self.usage.diff.change

    @property
    def first_dropped(self) -> Sequence[Symbol]:
        """The dropped definitions that the features count. The search for leftovers covers all of them."""
        return self.diff.definitions.dropped[:_MOST_DROPPED_SCORED]


def without_lookups(change: FileChange) -> ChangeContext:
    """The context of a file of which only the hunks are known."""
    return ChangeContext(FileUsage(FileDiff(change)))
