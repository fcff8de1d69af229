"""Fits pieces of context into a budget of tokens, shrinking each from its full text to its signature to a pointer."""

import re
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

POINTER, SIGNATURE, FULL = "pointer", "signature", "full"
CHARACTERS_PER_TOKEN = 3.6
DEFAULT_BUDGET = 6000
_GAP = 2  # the blank line between two pieces


class Piece(NamedTuple):
    id: str
    source: str  # def, file, deps or tests
    path: str
    line: int  # 0 for a whole file
    end: int
    heading: str  # says where it is and why it is here
    signature: str
    full: str

    @property
    def needs(self) -> str:
        """What is to be edited must be read. Of the rest it is enough to know where it is."""
        return FULL if self.source in ("def", "file") else POINTER

    def text(self, grain: str) -> str:
        body = {POINTER: "", SIGNATURE: self.signature, FULL: self.full}[grain]
        if not body:
            return f"## {self.heading}"
        # No line of the file can close this fence, and so pass for a part of the report.
        fence = "`" * (1 + max([2, *map(len, re.findall("`{3,}", body))]))
        return f"## {self.heading}{' (shortened)' * (grain == SIGNATURE)}\n{fence}\n{body}\n{fence}"

    def tokens(self, grain: str) -> int:
        return ceil((len(self.text(grain)) + _GAP) / CHARACTERS_PER_TOKEN)


class Packed(NamedTuple):
    chosen: list[tuple[Piece, str]]  # with its grain, in the given order
    missing: list[Piece]  # it did not fit at the grain that it needs

    @property
    def tokens(self) -> int:
        return sum(piece.tokens(grain) for piece, grain in self.chosen)


def pack(pieces: Sequence[Piece], budget: int) -> Packed:
    """The pieces come most important first. All that is required is placed before anything else grows."""
    edited = [piece for piece in pieces if piece.needs == FULL]
    others = [piece for piece in pieces if piece.needs != FULL]
    grains: dict[Piece, str] = {}
    left = budget
    turns = ((edited, POINTER), (edited, FULL), (others, POINTER), (pieces, SIGNATURE), (others, FULL))
    for group, grain in turns:
        for piece in group:
            had = grains.get(piece)
            # A definition of one line is no longer than its signature.
            shown = FULL if grain == SIGNATURE and piece.tokens(FULL) <= piece.tokens(grain) else grain
            if had == FULL or (shown == SIGNATURE and not piece.signature):
                continue
            if (cost := piece.tokens(shown) - (piece.tokens(had) if had else 0)) <= left:
                grains[piece] = shown
                left -= cost
    missing = [piece for piece in pieces if piece not in grains or (piece.needs == FULL != grains[piece])]
    return Packed([(piece, grains[piece]) for piece in pieces if piece in grains], missing)
