"""Counts how often each failure has come back since the tests last passed."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from foreknow.base.store.state import State

_LOG = "verify/failures.jsonl"
_WINDOW = 50  # reports; one verify run is one, however many of its tests fail
_MOST_AT_ONCE = 20


class Error(NamedTuple):
    signature: str
    summary: str  # redacted
    file: str = ""
    symbol: str = ""  # for a failure of `verify`, the test
    bare: str = ""  # the signature of the message alone, which is all that `forge diagnose` may be given


class Repeat(NamedTuple):
    error: Error
    times: int


def add(state: State, errors: Sequence[Error]) -> None:
    listed = [error._asdict() for error in errors[:_MOST_AT_ONCE]]
    state.append(_LOG, {"at": int(time.time()), "errors": listed}, keep=_WINDOW)


def clear(state: State, signatures: Collection[str] | None = None) -> None:
    """Without signatures, every count starts again."""
    if signatures or (signatures is None and standing(state)):
        state.append(_LOG, {"at": int(time.time()), "passed": signatures and sorted(signatures)}, keep=_WINDOW)


def standing(state: State) -> list[Repeat]:
    """The most frequent first, and among those the latest."""
    reports = _reports(state)
    latest = {error.signature: error for report in reports for error in reversed(report)}
    order = {error.signature: at for at, error in enumerate(error for report in reports for error in reversed(report))}
    found = [Repeat(error, _times(reports, error)) for error in latest.values()]
    return sorted(found, key=lambda repeat: (-repeat.times, -order[repeat.error.signature]))


def _times(reports: list[list[Error]], error: Error) -> int:
    def is_same(other: Error) -> bool:
        return error.signature in (other.signature, other.bare) or other.signature == error.bare

    return sum(any(map(is_same, report)) for report in reports)


def _reports(state: State) -> list[list[Error]]:
    reports: list[list[Error]] = []
    for record in state.records(_LOG)[-_WINDOW:]:
        try:
            if "errors" in record:
                reports.append([Error(**error) for error in record["errors"]])
            elif record["passed"] is None:
                reports = []
            else:
                reports = [[error for error in one if error.signature not in record["passed"]] for one in reports]
        except (KeyError, TypeError):
            continue
    return reports
