"""Separates the lines that a session changed in a file from those that were changed before it began."""

from collections import Counter
from itertools import groupby
from zlib import crc32

from foreknow.base.records import FileChange, Hunk

_MAX_LINES = 5000


def checksums(change: FileChange) -> str:
    """One checksum for each added or removed line, joined by spaces. Empty for a very large change."""
    if sum(len(hunk.added) + len(hunk.removed) for hunk in change.hunks) > _MAX_LINES:
        return ""
    signed = [(sign, lines) for hunk in change.hunks for sign, lines in (("-", hunk.removed), ("+", hunk.added))]
    return " ".join(_checksum(sign, line) for sign, lines in signed for line in lines)


def without(change: FileChange, old_checksums: str) -> FileChange:
    """The change without the lines whose checksums are in `old_checksums`."""
    unmatched = Counter(old_checksums.split())

    def runs(sign: str, lines: list[str], start: int) -> list[tuple[int, list[str]]]:
        def is_new(numbered: tuple[int, str]) -> bool:
            unmatched[key := _checksum(sign, numbered[1])] -= 1
            return unmatched[key] < 0

        kept = [list(run) for new, run in groupby(enumerate(lines, start), is_new) if new]
        return [(run[0][0], [line for _, line in run]) for run in kept]

    hunks = []
    for hunk in change.hunks:
        hunks += [
            Hunk(first_line, hunk.new_start, lines, []) for first_line, lines in runs("-", hunk.removed, hunk.old_start)
        ]
        hunks += [
            Hunk(hunk.old_start, first_line, [], lines) for first_line, lines in runs("+", hunk.added, hunk.new_start)
        ]
    return change._replace(hunks=hunks)


def _checksum(sign: str, line: str) -> str:
    return f"{crc32((sign + line).encode('utf-8', 'surrogatepass')):x}"
