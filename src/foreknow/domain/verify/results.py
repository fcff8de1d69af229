"""The counts and failures that a test runner reported, and helpers for reading its error messages."""

import re
from collections.abc import Iterable

from foreknow.base.named_tuple import NamedTuple

_MAX_MESSAGE_LENGTH = 4000


class ReportedFailure(NamedTuple):
    """A failure as the runner reported it, before its path is resolved and its secrets are redacted."""

    name: str
    file: str = ""  # absolute, or from the suite's folder
    line: int = 0
    message: str = ""


class SuiteResults(NamedTuple):
    passed: int = 0
    skipped: int = 0
    failed: tuple[ReportedFailure, ...] = ()
    unnamed: int = 0  # failures that are counted in the totals, but not listed in `failed`
    languages: frozenset[str] = frozenset()  # of the runners that were recognised in a command's output


def sum_results(parts: Iterable[SuiteResults | None]) -> SuiteResults | None:
    """Returns the sum of the results, or None if every part is None."""
    reported = [part for part in parts if part is not None]
    if not reported:
        return None
    failed = tuple(failure for part in reported for failure in part.failed)
    passed, skipped, _, unnamed, languages = zip(*reported, strict=True)
    return SuiteResults(sum(passed), sum(skipped), failed, sum(unnamed), frozenset().union(*languages))


def from_counts(passed: int, skipped: int, failures: int, named: Iterable[ReportedFailure]) -> SuiteResults:
    """Returns results with `failures` failed tests in all, of which `named` are known by name."""
    failed = tuple(named)
    return SuiteResults(passed, skipped, failed, max(0, failures - len(failed)))


def error_head(text: str, lines: int = 4) -> str:
    """Returns the first lines of an error message, without its stack trace."""
    kept = (line.strip() for line in text[:_MAX_MESSAGE_LENGTH].splitlines())
    return "\n".join([line for line in kept if line and not re.match(r"at .*(?:\)|:\d+|\d\) \{)$", line)][:lines])


def line_in(text: str, file: str) -> int:
    """Returns the first line number that a stack trace gives for a file, or 0."""
    match = re.search(rf"{re.escape(file.rpartition('/')[2])}(?::|\", line |:line )(\d{{1,9}})", text) if file else None
    return int(match[1]) if match else 0
