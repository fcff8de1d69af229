"""Logs the files that each session's tools changed, to tell apart two sessions in one work tree."""

import os
import time
from collections.abc import Iterable

from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import LocalState, safe_name
from foreknow.domain.sessions import baseline, folder, shell_commands

_FILE = "trail.json"
_MAX_ENTRIES = 5000
_MAX_FILES_PER_COMMAND = 64
_COARSE_CLOCK = 0.02  # seconds by which a file's time may lag the clock


class LoggedEdit(NamedTuple):
    time_logged: float
    stamp: str  # of the file, as the session left it


def extend(repo: Repo, session: str, edited: Iterable[str], subagent: str = "") -> None:
    """Logs that the session has just changed these files. A subagent's edits also go in a log of its own."""
    state, now = folder.for_session(repo, session), time.time()
    new = {path: LoggedEdit(now, folder.file_stamp(repo.root, path)) for path in edited}
    for name in {_FILE, _file_of(subagent)}:
        with state.lock(name):
            log = sorted((_read(state, name) | new).items(), key=lambda entry: entry[1].time_logged)[-_MAX_ENTRIES:]
            state.write(name, {"claims": dict(log)})


def extend_by_command(repo: Repo, session: str, command: str, cwd: str, subagent: str = "") -> list[str]:
    """Logs and returns the files that a shell command changed.

    A command also names files that it only reads, so a file counts only if no log or baseline has its present state.
    """
    start = baseline.read(repo, session)
    named = shell_commands.files_named_in(repo.root, command, cwd) if start else []
    if not start or not named:
        return []
    logs = map(_read, [folder.for_session(repo, session), *folder.others(repo, session, start.started - _COARSE_CLOCK)])
    known = {(path, edit.stamp) for log in logs for path, edit in log.items()}
    known.update((path, file.stamp) for path, file in start.uncommitted.items())
    changed = [
        path
        for path in named
        if (path, folder.file_stamp(repo.root, path)) not in known and _is_newer(repo.root, path, start.started)
    ][:_MAX_FILES_PER_COMMAND]
    if changed:
        extend(repo, session, changed, subagent)
    return changed


def changed_by_others(repo: Repo, session: str, since: float) -> set[str]:
    """The files that another session has changed since that time, and this one never has."""
    logs = [_read(other) for other in folder.others(repo, session, since - _COARSE_CLOCK)]
    by_others = {path for log in logs for path, edit in log.items() if edit.time_logged >= since}
    return by_others - _read(folder.for_session(repo, session)).keys() if by_others else by_others


def changed_by_subagent(repo: Repo, session: str, subagent: str) -> set[str]:
    """The files that one subagent has changed, and the folders that it has removed or moved."""
    return set(_read(folder.for_session(repo, session), _file_of(subagent)))


def _file_of(subagent: str) -> str:
    return f"trail-{safe_name(subagent)}.json" if subagent else _FILE


def _read(state: LocalState, name: str = _FILE) -> dict[str, LoggedEdit]:
    try:
        log = (state.read(name) or {})["claims"]
        return {path: LoggedEdit(float(time_logged), str(stamp)) for path, (time_logged, stamp) in log.items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _is_newer(root: str, path: str, moment: float) -> bool:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return True
    return max(status.st_mtime, status.st_ctime) >= moment
