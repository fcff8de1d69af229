"""Lexical scopes: which names are local, and what is known of their values."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from operator import itemgetter

from foreknow.graph.parse.chains import LONGEST, Placed
from foreknow.graph.parse.facts import CALL, HERE, SUPER, UNKNOWN, Chain
from foreknow.graph.parse.language_parser import LanguageParser

_NOTHING_KNOWN = (UNKNOWN,)
_DEEPEST = 8
_RECENT = 20  # how many assignments back a known value is looked for
_SINCE = itemgetter(0)


class Scope:
    __slots__ = ("container", "end", "function", "inner", "names", "owner", "parent", "qualname", "start")

    def __init__(self, start: int, end: int, parent: "Scope | None") -> None:
        self.start = start
        self.end = end
        self.parent = parent
        self.qualname: str = parent.qualname if parent else ""  # what definitions in here are named after
        self.owner: str = parent.owner if parent else ""  # the definition that answers for references in here
        self.container: str = parent.container if parent else ""  # what `self` means
        self.inner: bool = parent.inner if parent else False  # inside a function or block: variables are local
        self.function = -1  # the index of the definition whose own body this is
        self.names: dict[str, list[tuple[int, Placed | None]]] = {}  # each value, from the byte at which it holds


class Scopes:
    def __init__(self, syntax: LanguageParser, size: int, unshadowed: set[int]) -> None:
        self._unshadowed = unshadowed
        self.movable = {*syntax.selves, *syntax.supers}  # the first names that `settle` may replace
        self._syntax = syntax
        self._top = Scope(0, size + 1, None)
        self._starts = [0]
        self._scopes = [self._top]
        self.current = self._top

    def enter(self, start: int, end: int) -> Scope:
        """Opens a scope. They must come in order of their start, outermost first."""
        parent = self.current if self.current.end > start else self.advance(start)
        self.current = Scope(start, end if end < parent.end else parent.end, parent)
        self._starts.append(start)
        self._scopes.append(self.current)
        return self.current

    def advance(self, position: int) -> Scope:
        """Closes the scopes that end by `position`, and returns the one that is still open."""
        while self.current.end <= position and self.current.parent:
            self._starts.append(self.current.end)
            self.current = self.current.parent
            self._scopes.append(self.current)
        return self.current

    def bind(self, scope: Scope, name: str, since: int, value: Placed | None) -> None:
        self.movable.add(name)
        if name in scope.names:
            insort(scope.names[name], (since, value), key=_SINCE)
        else:
            scope.names[name] = [(since, value)]

    def stretches(self) -> Iterator[tuple[int, Scope]]:
        """The text from start to end: where each stretch ends, and its innermost scope."""
        return zip([*self._starts[1:], self._top.end], self._scopes, strict=True)

    def at(self, position: int) -> Scope:
        return self._scopes[bisect_right(self._starts, position) - 1]

    def settle(self, placed: Placed, depth: int = 0) -> Chain:
        """The chain with a local first name replaced by what that variable holds."""
        position, chain = placed
        head = chain[0]
        if head not in self.movable or position in self._unshadowed:
            return chain
        scope = here = self._scopes[bisect_right(self._starts, position) - 1]
        if here.container:
            if head in self._syntax.selves:
                return (HERE + here.container, *chain[1:])
            if head in self._syntax.supers:
                return (SUPER + here.container, *chain[1:])
        while True:
            if head in scope.names and (value := self._held(scope.names[head], position, scope is here, depth)):
                rest = chain[2:] if value[-1] == CALL and len(chain) > 1 and chain[1] == CALL else chain[1:]
                return value + rest if len(value) <= LONGEST else _NOTHING_KNOWN + rest
            if scope.parent is None:
                return (UNKNOWN, *chain[1:]) if head in self._syntax.selves else chain
            scope = scope.parent

    def _held(self, values: list[tuple[int, Placed | None]], position: int, own: bool, depth: int) -> Chain | None:
        earlier = len(values) if values[-1][0] <= position else bisect_right(values, position, key=_SINCE)
        if not earlier:
            if not self._syntax.hoists:
                return None
            if own:
                return _NOTHING_KNOWN
            earlier = len(values)  # a closure runs after its surroundings
        known = values[earlier - 1][1]
        if known is None and earlier > 1:
            known = next((value for _, value in reversed(values[max(0, earlier - _RECENT) : earlier]) if value), None)
        return self.settle(known, depth + 1) if known and depth < _DEEPEST else _NOTHING_KNOWN
