"""Pairs each removed line with the added line that replaces it, and finds the part that differs."""

import re
from collections.abc import Iterator, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Hunk
from foreknow.domain.diff import terms

_MOST_LINES = 400  # of one file, on each side
_LONGEST_LINE = 600  # a longer one is data, or minified
_LOOK_AHEAD = 12
_LEAST_LIKENESS = 0.34


class LineEdit(NamedTuple):
    """A line that is rewritten, removed or inserted. Both texts are without indentation; a missing side is empty."""

    old: str
    new: str
    old_line: int
    new_line: int  # of a removed line: the line of the new text beside the gap

    def replaced(self) -> tuple[int, str, str]:
        """The offset at which the two lines begin to differ, and what each has from there to their common end."""
        old, new = terms.tokens(self.old), terms.tokens(self.new)
        shortest = min(len(old), len(new))
        head = next((index for index in range(shortest) if old[index][0] != new[index][0]), shortest)
        tail = next((index for index in range(shortest - head) if old[~index][0] != new[~index][0]), shortest - head)

        def middle(line: str, tokens: list[re.Match[str]]) -> str:
            return line[tokens[head].start() : tokens[~tail].end()] if head + tail < len(tokens) else ""

        start = old[head].start() if head < len(old) else len(self.old)
        return start, middle(self.old, old), middle(self.new, new)


def pair_up(hunks: Sequence[Hunk]) -> list[LineEdit]:
    """The edits of the first `_MOST_LINES` lines. Lines that only move, or change their spacing, are left out."""
    removed = [list(_numbered(hunk.removed, hunk.old_start)) for hunk in hunks[:_MOST_LINES]]
    added = [list(_numbered(hunk.added, hunk.new_start)) for hunk in hunks[:_MOST_LINES]]
    moved = {_squeezed(line) for side in removed for _, line in side}
    moved &= {_squeezed(line) for side in added for _, line in side}
    edits: list[LineEdit] = []
    for hunk, old, new in zip(hunks, removed, added, strict=False):
        if len(edits) < _MOST_LINES:
            old, new = ([entry for entry in side if _squeezed(entry[1]) not in moved] for side in (old, new))
            edits += _pairs(hunk, old, new)
    return edits


def _pairs(hunk: Hunk, removed: list[tuple[int, str]], added: list[tuple[int, str]]) -> Iterator[LineEdit]:
    unpaired = {number: (line, _words(line) if removed else set()) for number, line in added}
    last = 0
    for old_number, old in removed:
        words = _words(old)
        ahead = [number for number in unpaired if number > last][:_LOOK_AHEAD]
        best = max(ahead, key=lambda number: _likeness(words, unpaired[number][1]), default=0)
        is_only_pair = len(removed) == len(added) == 1
        if best and _likeness(words, unpaired[best][1]) >= (0.1 if is_only_pair else _LEAST_LIKENESS):
            last = best
            yield LineEdit(old, unpaired.pop(best)[0], old_number, best)
        else:
            yield LineEdit(old, "", old_number, max(hunk.new_start, 1))
    yield from (LineEdit("", line, hunk.old_start, number) for number, (line, _) in unpaired.items())


def _numbered(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines[:_MOST_LINES], start):
        if 0 < len(stripped := line.strip().lstrip("\ufeff")) <= _LONGEST_LINE:
            yield number, stripped


def _squeezed(line: str) -> str:
    """The line without what a formatter changes."""
    return "".join(line.split()).replace("'", '"').rstrip(",;")


def _words(line: str) -> set[str]:
    return set(re.findall(r"\w+|[=:(<]", line))


def _likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
