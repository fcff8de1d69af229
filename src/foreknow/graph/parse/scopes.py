"""Lexical scopes: which names are local, and what is known of their values."""

from bisect import bisect_right, insort
from collections.abc import Iterator
from operator import itemgetter

from foreknow.graph.parse.chains import MAX_CHAIN_LENGTH, PlacedChain
from foreknow.graph.parse.facts import CALL, HERE, SUPER, UNKNOWN, Chain
from foreknow.graph.parse.language_parser import LanguageParser

_UNKNOWN_VALUE = (UNKNOWN,)
_MAX_DEPTH = 8
_MAX_LOOK_BACK = 20  # how many assignments back a known value is looked for
_SINCE = itemgetter(0)


class Scope:
    __slots__ = ("container", "end", "function", "inner", "names", "owner", "parent", "qualname", "start")

    def __init__(self, start: int, end: int, parent: "Scope | None") -> None:
        self.start = start
        self.end = end
        self.parent = parent
        self.qualname: str = parent.qualname if parent else ""  # the prefix of definitions in this scope
        self.owner: str = parent.owner if parent else ""  # the definition that owns this scope's references
        self.container: str = parent.container if parent else ""  # what `self` means
        self.inner: bool = parent.inner if parent else False  # inside a function or block: variables are local
        self.function = -1  # the index of the definition whose own body this is
        self.names: dict[str, list[tuple[int, PlacedChain | None]]] = {}  # each variable's start bytes and values


class Scopes:
    """The scopes of one file, built in source order and then looked up by byte position."""

    def __init__(self, syntax: LanguageParser, size: int, unshadowed: set[int]) -> None:
        self._unshadowed = unshadowed
        self.substitutable = {*syntax.selves, *syntax.supers}  # the first names that `substitute` may replace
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

    def bind(self, scope: Scope, name: str, since: int, value: PlacedChain | None) -> None:
        """Records that a variable holds a value from the byte `since` on. None is an unknown value."""
        self.substitutable.add(name)
        if name in scope.names:
            insort(scope.names[name], (since, value), key=_SINCE)
        else:
            scope.names[name] = [(since, value)]

    def segments(self) -> Iterator[tuple[int, Scope]]:
        """Splits the text wherever the innermost scope changes, and yields each part's end and scope."""
        return zip([*self._starts[1:], self._top.end], self._scopes, strict=True)

    def at(self, position: int) -> Scope:
        """The innermost scope at a byte position."""
        return self._scopes[bisect_right(self._starts, position) - 1]

    def substitute(self, placed: PlacedChain, depth: int = 0) -> Chain:
        """The chain with its first name replaced by that variable's value, if it is a local, `self` or `super`."""
        position, chain = placed
        head = chain[0]
        if head not in self.substitutable or position in self._unshadowed:
            return chain
        scope = innermost = self._scopes[bisect_right(self._starts, position) - 1]
        if innermost.container:
            if head in self._syntax.selves:
                return (HERE + innermost.container, *chain[1:])
            if head in self._syntax.supers:
                return (SUPER + innermost.container, *chain[1:])
        while True:
            if head in scope.names and (
                value := self._value_at(scope.names[head], position, scope is innermost, depth)
            ):
                rest = chain[2:] if value[-1] == CALL and len(chain) > 1 and chain[1] == CALL else chain[1:]
                return value + rest if len(value) <= MAX_CHAIN_LENGTH else _UNKNOWN_VALUE + rest
            if scope.parent is None:
                return (UNKNOWN, *chain[1:]) if head in self._syntax.selves else chain
            scope = scope.parent

    def _value_at(
        self, values: list[tuple[int, PlacedChain | None]], position: int, is_own_scope: bool, depth: int
    ) -> Chain | None:
        """The last known value of a variable at a position; None if it is not in scope yet."""
        earlier = len(values) if values[-1][0] <= position else bisect_right(values, position, key=_SINCE)
        if not earlier:
            if not self._syntax.hoists:
                return None
            if is_own_scope:
                return _UNKNOWN_VALUE
            earlier = len(values)  # a closure runs after its surroundings
        latest = values[earlier - 1][1]
        if latest is None and earlier > 1:
            latest = next(
                (value for _, value in reversed(values[max(0, earlier - _MAX_LOOK_BACK) : earlier]) if value), None
            )
        return self.substitute(latest, depth + 1) if latest and depth < _MAX_DEPTH else _UNKNOWN_VALUE
