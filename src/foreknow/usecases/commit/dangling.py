"""Finds dangling uses: those that resolve when removed definitions are put back, and do not resolve without them.

The language's own resolver decides, so a namesake from a library, a local variable or a comment is no such use.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.parse.facts import simple_name

_ACTIVITY = "looking for leftovers"


class DanglingSearch:
    """Compares what callers resolve to in several snapshots. Raises `DeadlinePassed` if one cannot be indexed."""

    def __init__(self, graph: CodeGraph, lost: Mapping[str, Collection[str]], deadline: Deadline) -> None:
        """`lost` has the names that each file has lost, with "" for the file itself."""
        self._graph = graph
        self._lost = lost
        self._deadline = deadline
        self._imports: set[tuple[str, int, str]] = set()  # each caller's, by line and target

    @contextmanager
    def at(self, snapshot: Snapshot) -> Iterator[None]:
        """Moves the graph to a snapshot for the length of the block."""
        self._deadline.check(_ACTIVITY)
        with self._graph.at(snapshot, self._deadline):
            if self._graph.unfinished:
                raise DeadlinePassed(self._graph.unfinished)
            yield

    def uses_in(self, callers: Iterable[str]) -> list[Use]:
        """These files' uses of the lost names. Call it at a snapshot that has those names put back."""
        uses = []
        for caller in callers:
            self._deadline.check(_ACTIVITY)
            for use in self._graph.uses_from(caller):
                if not use.name:
                    self._imports.add((caller, use.line, use.target))
                if use.name in self._lost.get(use.target, ()) and use.line and use.kind != "override":
                    uses.append(use)
        return uses

    def unresolved(self, uses: Collection[Use], after: Snapshot) -> list[Use]:
        """Those of the uses that resolve to nothing in `after`, the code after the change."""
        if not uses:
            return []
        resolved = set()
        with self.at(after):
            for caller in {use.source for use in uses}:
                self._deadline.check(_ACTIVITY)
                for use in self._graph.uses_from(caller):
                    # One line may import several files, and the others stand in for none that is gone.
                    if use.target and (use.name or (caller, use.line, use.target) not in self._imports):
                        resolved.add((caller, use.line, simple_name(use.name)))
        return [use for use in uses if (use.source, use.line, simple_name(use.name)) not in resolved]


def batches(suspects: Mapping[str, Collection[str]]) -> Iterator[list[str]]:
    """Yields groups of edited files that can be in their new state in one snapshot.

    `suspects` has, for each, the files whose lost names it may use. Those must be in their old state meanwhile.
    """
    waiting = list(suspects)
    while waiting:
        batch: set[str] = set()
        put_back: set[str] = set()
        for caller in waiting:
            if caller not in put_back and batch.isdisjoint(suspects[caller]):
                batch.add(caller)
                put_back.update(suspects[caller])
        waiting = [caller for caller in waiting if caller not in batch]
        yield sorted(batch)
