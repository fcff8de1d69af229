"""Where a session's records are: a folder of its own in the local state."""

import os
import time
from contextlib import suppress

from foreknow.base.git.repo import Repo
from foreknow.base.store.state import State, open_state, safe_name

_SESSIONS = "sessions"
_KEPT_SECONDS = 7 * 86_400


def of(repo: Repo, session: str) -> State:
    return State(open_state(repo.root, repo.git_dir).path(f"{_SESSIONS}/{safe_name(session)}"))


def others(repo: Repo, session: str, active_since: float = 0) -> list[State]:
    state, own = open_state(repo.root, repo.git_dir), of(repo, session).folder
    folders = [state.path(name) for name in state.names(_SESSIONS)]
    return [State(folder) for folder in folders if folder != own and _last_written(folder) >= active_since]


def remove_idle(repo: Repo, session: str) -> None:
    for other in others(repo, session):
        if _last_written(other.folder) < time.time() - _KEPT_SECONDS:
            import shutil

            shutil.rmtree(other.folder, ignore_errors=True)


def stamp(root: str, path: str) -> str:
    """Differs once a file has been written. Empty for one that is not there."""
    with suppress(OSError, ValueError):
        status = os.lstat(os.path.join(root, path))
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""


def _last_written(folder: str) -> float:
    """Every record is a new entry of the folder, which moves its time."""
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0
