"""The log of `forge verify` runs. Each is stored with a digest of the code that it tested."""

from typing import Any

from foreknow.base.git.repo import Repo
from foreknow.base.git.state import code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import LocalState, open_state

PASS, FAIL, INCOMPLETE, NOT_CONFIGURED = "PASS", "FAIL", "INCOMPLETE", "NOT_CONFIGURED"

_LOG = "verify/runs.jsonl"
_KEPT = 200
_MAX_FAILURES = 20
_MAX_FILES = 200


class Failure(NamedTuple):
    """A failed test, with its path from the root and its secrets redacted. The field names are stored keys."""

    name: str  # as its runner prints it
    file: str = ""
    line: int = 0
    message: str = ""
    signature: str = ""
    is_new: bool | None = None  # True if it does not fail at the base commit; None without a baseline


class VerifyRun(NamedTuple):
    """One entry of the log. The field names are stored keys."""

    at: float  # seconds since 1970
    status: str
    partial: bool  # only the affected tests ran
    head: str
    digest: str
    changed: dict[str, str]  # the content id of each file that differed from HEAD
    failures: tuple[Failure, ...] = ()
    signature: str = ""  # of the first failure
    session: str = ""


def log_run(state: LocalState, run: VerifyRun) -> None:
    """Appends a run to the log. The caller has redacted its failures."""
    changed = dict(list(run.changed.items())[:_MAX_FILES])
    failures = [failure._asdict() for failure in run.failures[:_MAX_FAILURES]]
    state.append(_LOG, {**run._asdict(), "changed": changed, "failures": failures}, keep=_KEPT)


def read_runs(state: LocalState) -> list[VerifyRun]:
    """Returns the logged runs, oldest first."""
    return [run for stored in state.records(_LOG)[-_KEPT:] if (run := _parse_run(stored))]


def current_pass(root: str, repo: Repo | None) -> VerifyRun | None:
    """Returns the full run that passed on exactly the current code.

    None if there is none, or a later run did not pass.
    """
    logged = read_runs(open_state(root, repo.git_dir if repo else None))
    if not any(run.status == PASS and not run.partial for run in logged):
        return None
    digest = code_state(root, repo).digest
    # A partial run proves nothing unless it fails.
    conclusive = [run for run in logged if run.digest == digest and (run.status == FAIL or not run.partial)]
    return conclusive[-1] if conclusive and conclusive[-1].status == PASS else None


def _parse_run(stored: dict[str, Any]) -> VerifyRun | None:
    try:
        return VerifyRun(**{**stored, "failures": tuple(Failure(**failure) for failure in stored["failures"])})
    except (KeyError, TypeError):
        return None
