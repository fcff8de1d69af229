"""All that the repository was asked about one changed file. It holds nothing of any other file's change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow.base.records import FileChange
from foreknow.graph.index import Link, Symbol, Use

_MOST_DROPPED_SCORED = 200


class LeftoverLine(NamedTuple):
    """A removed line, or a removed part of one, that another file still has."""

    path: str
    line: int
    text: str


class ChangeContext(NamedTuple):
    change: FileChange  # without hunks if a path was given that has no diff
    size: int = 0
    namesakes: Sequence[str] = ()
    # The graph, before the change.
    dependents: Sequence[Link] = ()
    uses: Sequence[Use] = ()
    touched: Sequence[Symbol] = ()  # the innermost definitions around the changed lines
    reheaded: Sequence[Symbol] = ()  # those whose first line changed, and that are still there
    dropped: Sequence[Symbol] = ()  # those that the file no longer defines
    users: Sequence[Use] = ()  # of all these
    definers: Mapping[str, Sequence[str]] = {}
    # The text index, before the change. A word that many files hold is left out.
    holders: Mapping[str, Sequence[str]] = {}
    nearby: Sequence[str] = ()  # words of the lines beside the changed ones
    pieces: Sequence[str] = ()  # the words within long new names, such as a test's
    offered: Sequence[str] = ()  # some names that the file defines
    vanished: Sequence[str] = ()  # removed words that the file no longer holds
    echoes: Sequence[LeftoverLine] = ()
    inherited: Sequence[str] = ()  # dropped members that a base class also has
    twinned: Sequence[str] = ()  # dropped definitions that another file may have too
    uncallable: Sequence[str] = ()  # dropped methods that leave a field of their name
    withdrawn: Sequence[str] = ()  # names that it no longer exports, or no longer passes on
    package: Sequence[str] = ()  # the files of a Go package that this one leaves

    @property
    def first_dropped(self) -> Sequence[Symbol]:
        """As many as the model's features count. Leftovers are looked for of all."""
        return self.dropped[:_MOST_DROPPED_SCORED]
