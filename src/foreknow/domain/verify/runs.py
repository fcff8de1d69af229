"""The log of verify runs. Each is stamped with the state of the code that it tested."""

from typing import Any, NamedTuple

from foreknow.base.git.repo import Repo
from foreknow.base.git.state import code_state
from foreknow.base.store.state import State, open_state

PASS, FAIL, INCOMPLETE, NOT_CONFIGURED = "PASS", "FAIL", "INCOMPLETE", "NOT_CONFIGURED"

_LOG = "verify/runs.jsonl"
_KEPT = 200
_MOST_FAILURES = 20
_MOST_FILES = 200


class Failure(NamedTuple):
    name: str  # as its runner spells it
    file: str = ""
    line: int = 0
    message: str = ""
    signature: str = ""
    is_new: bool | None = None  # whether HEAD is free of it; None without a baseline


class Run(NamedTuple):
    at: float  # seconds since 1970
    status: str
    partial: bool  # only the affected tests ran
    head: str
    digest: str
    changed: dict[str, str]  # the content id of each file that differed from HEAD
    failures: tuple[Failure, ...] = ()
    signature: str = ""  # of the first failure
    session: str = ""


def record(state: State, run: Run) -> None:
    """The caller has redacted the failures."""
    changed = dict(list(run.changed.items())[:_MOST_FILES])
    failures = [failure._asdict() for failure in run.failures[:_MOST_FAILURES]]
    state.append(_LOG, {**run._asdict(), "changed": changed, "failures": failures}, keep=_KEPT)


def runs(state: State) -> list[Run]:
    """Oldest first."""
    return [run for stored in state.records(_LOG)[-_KEPT:] if (run := _run(stored))]


def current_pass(root: str, repo: Repo | None) -> Run | None:
    """The whole run that passed on exactly this code, unless a later run on it did not."""
    logged = runs(open_state(root, repo.git_dir if repo else None))
    if not any(run.status == PASS and not run.partial for run in logged):
        return None
    digest = code_state(root, repo).digest
    # A partial run proves nothing unless it fails.
    telling = [run for run in logged if run.digest == digest and (run.status == FAIL or not run.partial)]
    return telling[-1] if telling and telling[-1].status == PASS else None


def _run(stored: dict[str, Any]) -> Run | None:
    try:
        return Run(**{**stored, "failures": tuple(Failure(**failure) for failure in stored["failures"])})
    except (KeyError, TypeError):
        return None
