"""A view of the graph for one walk. It caches queries, and counts the work that they cost."""

from collections.abc import Sized
from typing import TypeVar

from foreknow.graph.index import CodeGraph, FileLink, Use
from foreknow.graph.parse.facts import Symbol, simple_name

Rows = TypeVar("Rows", bound=Sized)

# Work is counted in rows, not in seconds, so that a walk that is cut short is cut at the same place every time.
_ROWS_PER_QUERY = 4
_MAX_DISTANCE = 4


class CachedGraph:
    def __init__(self, graph: CodeGraph) -> None:
        self.work = 0
        self._graph = graph
        self._users: dict[str, dict[str, list[Use]]] = {}
        self._overrides: dict[str, dict[str, list[Use]]] = {}
        self._dependents: dict[str, list[FileLink]] = {}
        self._dependencies: dict[int, list[int]] = {}
        self._dependent_ids: dict[str, set[int]] = {}  # the dependents of a file
        self._rings: dict[str, list[set[int]]] = {}  # the files that lie 0, 1, 2... links from it
        self._named: dict[str, list[Symbol]] = {}
        self._guesses: dict[str, list[Use]] = {}

    def all_users(self, path: str) -> dict[str, list[Use]]:
        """The uses of anything in a file, by the name that they use."""
        if path not in self._users:
            by_name = self._users[path] = {}
            for use in _split_overrides(self._counted(self._graph.users(path))):
                by_name.setdefault(use.name, []).append(use)
        return self._users[path]

    def users(self, path: str, name: str) -> list[Use]:
        if path in self._users:
            return self._users[path].get(name, [])
        return _split_overrides(self._counted(self._graph.users(path, name)))

    def guessed_users(self, name: str) -> list[Use]:
        if name not in self._guesses:
            self._guesses[name] = self._counted(self._graph.guessed_users(name))
        return self._guesses[name]

    def overridden(self, path: str, member: str) -> list[Use]:
        """The edges from a member to those that it overrides."""
        if path not in self._overrides:
            by_member = self._overrides[path] = {}
            for use in self._counted(self._graph.overrides_in(path)):
                for owner in use.owners:
                    by_member.setdefault(owner, []).append(use)
        return [use for use in self._overrides[path].get(member, ()) if simple_name(use.name) == simple_name(member)]

    def routes_listed_in(self, path: str, owner: str) -> list[str]:
        return self._graph.routes_listed_in(path, owner)

    def test_count(self, suffix: str) -> int:
        return self._graph.test_count(suffix)

    def symbols_named(self, name: str) -> list[Symbol]:
        """The definitions with this name."""
        if name not in self._named:
            self._named[name] = self._counted(self._graph.symbols_named(name))
        return self._named[name]

    def dependents(self, path: str) -> list[FileLink]:
        if path not in self._dependents:
            self._dependents[path] = self._counted(self._graph.dependents(path))
        return self._dependents[path]

    def distance(self, start: str, goal: str) -> int | None:
        """How many links lead from `start` to a file that it depends on; None if it is more than four, or none do."""
        if start == goal:
            return 0
        if goal not in self._dependent_ids:
            self._dependent_ids[goal] = {self._graph.file_id(link.path) for link in self.dependents(goal)}
        if start not in self._rings:
            self._rings[start] = [{self._graph.file_id(start)}]
        near, rings = self._dependent_ids[goal], self._rings[start]
        for links in range(1, _MAX_DISTANCE + 1 if near else 0):
            ring = rings[links - 1]
            if not near.isdisjoint(ring):
                return links
            if links < _MAX_DISTANCE:
                self.work += len(ring) // 4
                if links == len(rings):
                    rings.append(self._dependencies_of(ring).difference(*rings))
        return None

    def _dependencies_of(self, files: set[int]) -> set[int]:
        if unknown := list(files.difference(self._dependencies)):
            loaded = self._graph.dependency_ids(unknown)
            self._dependencies.update(loaded)
            self.work += _ROWS_PER_QUERY * len(loaded) + sum(map(len, loaded.values()))
        return set[int]().union(*map(self._dependencies.__getitem__, files))

    def _counted(self, rows: Rows) -> Rows:
        self.work += _ROWS_PER_QUERY + len(rows)
        return rows


def _split_overrides(uses: list[Use]) -> list[Use]:
    """Splits each override edge into the members that override and those that call, which one stored edge mixes."""
    split = [use for use in uses if use.kind != "override"]
    for use in uses if len(split) < len(uses) else ():
        if use.kind == "override":
            overrides = [owner for owner in use.owners if simple_name(owner) == simple_name(use.name)]
            callers = [owner for owner in use.owners if owner not in overrides]
            split += [use._replace(owners=overrides)] if overrides else []
            split += [use._replace(kind="call", line=0, owners=callers)] if callers else []
    return split
