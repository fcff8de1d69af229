"""Joins a file's identifiers into chains such as `a.b().c`.

It goes by the text between them, so that no query has to describe member access.
"""

from bisect import bisect_left
from typing import TYPE_CHECKING

from foreknow.graph.parse.facts import CALL, UNKNOWN, Chain
from foreknow.graph.parse.matches import Span

if TYPE_CHECKING:
    from tree_sitter import Node

PlacedChain = tuple[int, Chain]  # with the byte at which its first name starts

MAX_CHAIN_LENGTH = 32
_OPENERS = {")": "(", ">": "<", "}": "{"}
_FILLER = " \t\n?!"
UNKNOWN_CHAIN: PlacedChain = (0, (UNKNOWN,))


class Chains:
    """The chains of one file, looked up by byte span. Subclasses find them."""

    def __init__(self, source: bytes) -> None:
        self.text = source.decode("latin-1")  # one character for each byte, so that offsets hold
        self.whole: dict[int, PlacedChain] = {}  # the chains that no longer chain includes, by their end
        self._by_end: dict[int, PlacedChain] = {}
        self._ends: list[int] = []
        self._code = self.text  # a subclass may mask its comments and strings

    def name(self, start: int, end: int) -> str:
        """The source text between two byte offsets."""
        name = self.text[start:end]
        return name if name.isascii() else name.encode("latin-1").decode("utf-8", "replace")

    def of_value(self, span: Span) -> PlacedChain | None:
        """The chain that an expression ends with."""
        placed = self._by_end.get(span[1]) or self._ending_at(span[1])
        return placed if placed and placed[0] >= span[0] else None

    def of_type(self, span: Span, wrappers: frozenset[str] = frozenset()) -> PlacedChain | None:
        """The first chain in a type that is not a wrapper."""
        start, stop = span
        ends, by_end = self._ends, self._by_end
        index = bisect_left(ends, start + 1)
        while index < len(ends) and ends[index] <= stop:
            placed = by_end[ends[index]]
            index += 1
            continues = index < len(ends) and ends[index] <= stop and by_end[ends[index]][0] == placed[0]
            if not continues and placed[1][-1] not in wrappers:
                return placed
        return None

    def _ending_at(self, end: int) -> PlacedChain | None:
        """The chain that ends at `end`, stepping back over arguments, type arguments and literal bodies."""
        text, by_end = self._code, self._by_end
        for _ in range(6):
            while end not in by_end and end > 0 and text[end - 1] in _FILLER:
                end -= 1
            if end in by_end:
                return by_end[end]
            closer = text[end - 1 : end]
            start = self._opener(end, closer) if closer in _OPENERS else None
            if start is None:
                return None
            if closer == ")" and start not in by_end and text[start - 1 : start] not in (">", ")", "!"):
                end -= 1  # only a grouping
            else:
                end = start - 2 if text.endswith("::", 0, start) else start
        return None

    def _opener(self, end: int, closer: str) -> int | None:
        """Where the brackets that close at `end` open."""
        raise NotImplementedError


class TreeChains(Chains):
    """The chains of a file that tree-sitter parsed."""

    def __init__(self, source: bytes, root: "Node", accessors: tuple[str, ...]) -> None:
        super().__init__(source)
        self._root = root
        self._accessors = accessors

    def read(self, spans: list[Span], objects: dict[int, Span]) -> None:
        """Builds the chains from the identifiers, in order. `objects` has the receivers of members with no accessor."""
        text, accessors, by_end, whole = self.text, self._accessors, self._by_end, self.whole
        is_ascii = text.isascii()
        last = 0
        for start, end in spans:
            name = text[start:end]
            if not is_ascii and not name.isascii():
                name = self.name(start, end)
            gap = text[last:start]
            if gap in accessors and last in by_end:
                before: PlacedChain | None = by_end[last]
                whole.pop(last, None)
            elif start in objects:
                before = self.of_value(objects[start]) or UNKNOWN_CHAIN
            elif (gap := gap.rstrip()).endswith(accessors):
                before = self._receiver(gap, last, start)
            else:
                before = None
            tail: Chain = (name, CALL) if text[end : end + 1] == "(" else (name,)
            if before is None:
                placed = start, tail
            elif len(before[1]) < MAX_CHAIN_LENGTH:
                placed = before[0], before[1] + tail
            else:
                placed = start, (UNKNOWN, *tail)
            by_end[end] = whole[end] = placed
            last = end
        self._ends = list(by_end)

    def _receiver(self, gap: str, last: int, start: int) -> PlacedChain | None:
        """The chain before the accessor that ends `gap`; None if that is not really an accessor."""
        end = last + len(gap)
        if gap.endswith(".."):  # a spread or a range
            return None
        if end < start:
            token = self._root.descendant_for_byte_range(end - 1, end)
            if token is None or token.is_named:  # the full stop of a comment
                return None
        accessor = next(accessor for accessor in self._accessors if gap.endswith(accessor))
        return self._ending_at(end - len(accessor)) or UNKNOWN_CHAIN

    def _opener(self, end: int, closer: str) -> int | None:
        opener = _OPENERS[closer]
        if self.text[end - 2] == opener:
            return end - 2
        token = self._root.descendant_for_byte_range(end - 1, end)
        parent = None if token is None or token.is_named else token.parent
        if parent is None:
            return None
        if self.text[parent.start_byte] == opener:
            return parent.start_byte
        return next((child.start_byte for child in parent.children if child.type == opener), None)
