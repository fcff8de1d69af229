"""Counts how often each failure has come back since the tests last passed."""

import time
from collections.abc import Collection, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import LocalState

_LOG = "verify/failures.jsonl"
_WINDOW = 50  # reports; one verify run is one, however many of its tests fail
_MAX_AT_ONCE = 20


class ErrorRecord(NamedTuple):
    """One reported error. The field names are stored keys."""

    signature: str
    summary: str  # redacted
    file: str = ""
    symbol: str = ""  # for a failure of `verify`, the test
    bare: str = ""  # the signature of the message alone, which is all that `forge diagnose` may be given


class Repeat(NamedTuple):
    error: ErrorRecord
    times: int


def add(state: LocalState, errors: Sequence[ErrorRecord]) -> None:
    """Logs errors that happened together as one report."""
    stored = [error._asdict() for error in errors[:_MAX_AT_ONCE]]
    state.append(_LOG, {"at": int(time.time()), "errors": stored}, keep=_WINDOW)


def clear(state: LocalState, signatures: Collection[str] | None = None) -> None:
    """Resets the counts of these signatures, or every count if `signatures` is None."""
    if signatures or (signatures is None and unresolved(state)):
        state.append(_LOG, {"at": int(time.time()), "passed": signatures and sorted(signatures)}, keep=_WINDOW)


def unresolved(state: LocalState) -> list[Repeat]:
    """Returns the errors seen since the last pass, most frequent first, then most recent."""
    reports = _read_reports(state)
    latest = {error.signature: error for report in reports for error in reversed(report)}
    order = {
        error.signature: index for index, error in enumerate(error for report in reports for error in reversed(report))
    }
    counts = [Repeat(error, _count_reports(reports, error)) for error in latest.values()]
    return sorted(counts, key=lambda repeat: (-repeat.times, -order[repeat.error.signature]))


def _count_reports(reports: list[list[ErrorRecord]], error: ErrorRecord) -> int:
    def is_same(other: ErrorRecord) -> bool:
        return error.signature in (other.signature, other.bare) or other.signature == error.bare

    return sum(any(map(is_same, report)) for report in reports)


def _read_reports(state: LocalState) -> list[list[ErrorRecord]]:
    """Replays the log, and returns each report's errors that no later pass has cleared."""
    reports: list[list[ErrorRecord]] = []
    for record in state.records(_LOG)[-_WINDOW:]:
        try:
            if "errors" in record:
                reports.append([ErrorRecord(**error) for error in record["errors"]])
            elif record["passed"] is None:
                reports = []
            else:
                reports = [[error for error in report if error.signature not in record["passed"]] for report in reports]
        except (KeyError, TypeError):
            continue
    return reports
