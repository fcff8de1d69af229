"""Each session's own folder in the local state, which holds its records."""

import os
import time
from contextlib import suppress

from foreknow.base.git.repo import Repo
from foreknow.base.store.state import LocalState, open_state, safe_name

_SESSIONS = "sessions"
_KEPT_SECONDS = 7 * 86_400


def for_session(repo: Repo, session: str) -> LocalState:
    return LocalState(open_state(repo.root, repo.git_dir).path(f"{_SESSIONS}/{safe_name(session)}"))


def others(repo: Repo, session: str, active_since: float = 0) -> list[LocalState]:
    """The folders of the other sessions that have written something since `active_since`."""
    state, own_folder = open_state(repo.root, repo.git_dir), for_session(repo, session).folder
    folders = [state.path(name) for name in state.names(_SESSIONS)]
    return [LocalState(folder) for folder in folders if folder != own_folder and _last_written(folder) >= active_since]


def remove_idle(repo: Repo, session: str) -> None:
    """Deletes the folders of the other sessions that have written nothing for a week."""
    for other in others(repo, session):
        if _last_written(other.folder) < time.time() - _KEPT_SECONDS:
            import shutil

            shutil.rmtree(other.folder, ignore_errors=True)


def file_stamp(root: str, path: str) -> str:
    """A file's size and time, which change when it is written. Empty if the file is absent."""
    with suppress(OSError, ValueError):
        status = os.lstat(os.path.join(root, path))
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""


def _last_written(folder: str) -> float:
    """The folder's own time, which every write moves, since each record is written as a new file."""
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0
