"""What a test runner reported."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LONGEST_MESSAGE = 4000


class Failed(NamedTuple):
    name: str
    file: str = ""  # as the runner spells it: absolute, or from the suite's folder
    line: int = 0
    message: str = ""


class Results(NamedTuple):
    passed: int = 0
    skipped: int = 0
    failed: tuple[Failed, ...] = ()
    unnamed: int = 0  # failures that a summary counts, and that nothing names
    languages: frozenset[str] = frozenset()  # of the runners that were recognised in a command's output


def total(parts: Iterable[Results | None]) -> Results | None:
    """None if no part was a report at all."""
    known = [part for part in parts if part is not None]
    if not known:
        return None
    failed = tuple(one for part in known for one in part.failed)
    passed, skipped, _, unnamed, languages = zip(*known, strict=True)
    return Results(sum(passed), sum(skipped), failed, sum(unnamed), frozenset().union(*languages))


def counted(passed: int, skipped: int, failures: int, named: Iterable[Failed]) -> Results:
    failed = tuple(named)
    return Results(passed, skipped, failed, max(0, failures - len(failed)))


def gist(text: str, lines: int = 4) -> str:
    """The first lines of an error, without its stack."""
    kept = (line.strip() for line in text[:_LONGEST_MESSAGE].splitlines())
    return "\n".join([line for line in kept if line and not re.match(r"at .*(?:\)|:\d+|\d\) \{)$", line)][:lines])


def line_in(text: str, file: str) -> int:
    """The first line of a file that a stack trace names."""
    found = re.search(rf"{re.escape(file.rpartition('/')[2])}(?::|\", line |:line )(\d{{1,9}})", text) if file else None
    return int(found[1]) if found else 0
