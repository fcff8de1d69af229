"""Tells the lines that a session changed in a file from those that were already changed."""

from collections import Counter
from itertools import groupby
from zlib import crc32

from foreknow.base.records import FileChange, Hunk

_MOST_LINES = 5000


def checksums(change: FileChange) -> str:
    if sum(len(hunk.added) + len(hunk.removed) for hunk in change.hunks) > _MOST_LINES:
        return ""
    signed = [(sign, lines) for hunk in change.hunks for sign, lines in (("-", hunk.removed), ("+", hunk.added))]
    return " ".join(_checksum(sign, line) for sign, lines in signed for line in lines)


def without(change: FileChange, older: str) -> FileChange:
    """The change less the lines whose checksums are in `older`."""
    left = Counter(older.split())

    def runs(sign: str, lines: list[str], start: int) -> list[tuple[int, list[str]]]:
        def is_new(numbered: tuple[int, str]) -> bool:
            left[key := _checksum(sign, numbered[1])] -= 1
            return left[key] < 0

        kept = [list(run) for new, run in groupby(enumerate(lines, start), is_new) if new]
        return [(run[0][0], [line for _, line in run]) for run in kept]

    hunks = []
    for hunk in change.hunks:
        hunks += [Hunk(at, hunk.new_start, lines, []) for at, lines in runs("-", hunk.removed, hunk.old_start)]
        hunks += [Hunk(hunk.old_start, at, [], lines) for at, lines in runs("+", hunk.added, hunk.new_start)]
    return change._replace(hunks=hunks)


def _checksum(sign: str, line: str) -> str:
    return f"{crc32((sign + line).encode('utf-8', 'surrogatepass')):x}"
