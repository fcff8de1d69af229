"""Fits pieces of context into a token budget, by showing each in full, as a signature, or as a pointer."""

import re
from collections.abc import Sequence
from math import ceil

from foreknow.base.named_tuple import NamedTuple

POINTER, SIGNATURE, FULL = "pointer", "signature", "full"  # the levels of detail; a pointer is only a heading
CHARACTERS_PER_TOKEN = 3.6
DEFAULT_BUDGET = 6000
_RANKS = {None: 0, POINTER: 1, SIGNATURE: 2, FULL: 3}
_GAP = 2  # the blank line between two pieces


class ContextPiece(NamedTuple):
    """A file, a definition, a caller or a test to show."""

    id: str
    source: str  # def, file, change, deps or tests
    path: str
    line: int  # 0 for a whole file
    end: int
    heading: str  # says where it is and why it is here
    signature: str
    full: str
    must_change: bool = False  # it stands for a file of the change set

    @property
    def required_detail(self) -> str:
        """The least detail that will do: FULL for a target, SIGNATURE for another file to change, else POINTER."""
        return FULL if self.source in ("def", "file") else SIGNATURE if self.must_change and self.signature else POINTER

    def text(self, detail: str) -> str:
        """Returns the piece as Markdown."""
        body = {POINTER: "", SIGNATURE: self.signature, FULL: self.full}[detail]
        if not body:
            return f"## {self.heading}"
        # The fence is longer than any in the body, so the file's text cannot close it and pose as part of the report.
        fence = "`" * (1 + max([2, *map(len, re.findall("`{3,}", body))]))
        return f"## {self.heading}{' (shortened)' * (detail == SIGNATURE)}\n{fence}\n{body}\n{fence}"

    def tokens(self, detail: str) -> int:
        """Returns an estimate from the length of the text."""
        return ceil((len(self.text(detail)) + _GAP) / CHARACTERS_PER_TOKEN)


class PackedContext(NamedTuple):
    chosen: list[tuple[ContextPiece, str]]  # each with its level of detail, in the order given
    missing: list[ContextPiece]  # those that did not fit at their required detail

    @property
    def tokens(self) -> int:
        return sum(piece.tokens(detail) for piece, detail in self.chosen)


def pack(pieces: Sequence[ContextPiece], budget: int) -> PackedContext:
    """Chooses the detail of each piece, given most important first. Required detail is placed before any optional."""
    edited = [piece for piece in pieces if piece.required_detail == FULL]
    to_change = [piece for piece in pieces if piece.required_detail == SIGNATURE]
    others = [piece for piece in pieces if piece.required_detail != FULL]
    details: dict[ContextPiece, str] = {}
    tokens_left = budget
    passes = (
        (edited, POINTER),
        (edited, FULL),
        (to_change, SIGNATURE),
        (others, POINTER),
        (pieces, SIGNATURE),
        (others, FULL),
    )
    for group, detail in passes:
        for piece in group:
            current = details.get(piece)
            # A definition of one line is no longer than its signature.
            shown = FULL if detail == SIGNATURE and piece.tokens(FULL) <= piece.tokens(detail) else detail
            if _RANKS[current] >= _RANKS[shown] or (shown == SIGNATURE and not piece.signature):
                continue
            if (cost := piece.tokens(shown) - (piece.tokens(current) if current else 0)) <= tokens_left:
                details[piece] = shown
                tokens_left -= cost
    missing = [piece for piece in pieces if _RANKS[details.get(piece)] < _RANKS[piece.required_detail]]
    return PackedContext([(piece, details[piece]) for piece in pieces if piece in details], missing)
