"""Logs the files that each session's tools changed, to tell apart two sessions in one work tree."""

import os
import re
import time
from collections.abc import Iterable

from foreknow.base import paths
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import LocalState
from foreknow.domain.sessions import baseline, folder

_FILE = "trail.json"
_MAX_ENTRIES = 5000
_MAX_FILES_PER_COMMAND = 64
_MAX_COMMAND_LENGTH = 20_000
_COARSE_CLOCK = 0.02  # seconds by which a file's time may lag the clock
_QUOTED_OR_BARE = r"""'([^'\n]*)'|"([^"\n]*)"|((?:\\ |[^\s'"<>|&;()=,`])+)"""


class LoggedEdit(NamedTuple):
    time_logged: float
    stamp: str  # of the file, as the session left it


def extend(repo: Repo, session: str, edited: Iterable[str]) -> None:
    """Logs that the session has just changed these files."""
    state, now = folder.for_session(repo, session), time.time()
    new = {path: LoggedEdit(now, folder.file_stamp(repo.root, path)) for path in edited}
    with state.lock(_FILE):
        log = sorted((_read(state) | new).items(), key=lambda entry: entry[1].time_logged)[-_MAX_ENTRIES:]
        state.write(_FILE, {"claims": dict(log)})


def extend_by_command(repo: Repo, session: str, command: str, cwd: str) -> list[str]:
    """Logs and returns the files that a shell command changed.

    A command also names files that it only reads, so a file counts only if no log or baseline has its present state.
    """
    start = baseline.read(repo, session)
    named = _files_named_in(repo.root, command[:_MAX_COMMAND_LENGTH], cwd) if start else []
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
        extend(repo, session, changed)
    return changed


def changed_by_others(repo: Repo, session: str, since: float) -> set[str]:
    """The files that another session has changed since that time, and this one never has."""
    logs = [_read(other) for other in folder.others(repo, session, since - _COARSE_CLOCK)]
    by_others = {path for log in logs for path, edit in log.items() if edit.time_logged >= since}
    return by_others - _read(folder.for_session(repo, session)).keys() if by_others else by_others


def _read(state: LocalState) -> dict[str, LoggedEdit]:
    try:
        log = (state.read(_FILE) or {})["claims"]
        return {path: LoggedEdit(float(time_logged), str(stamp)) for path, (time_logged, stamp) in log.items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _files_named_in(root: str, command: str, cwd: str) -> list[str]:
    """The repository's files among the words of a command, including those that `rm` or `mv` took away."""
    named: dict[str, None] = {}
    for step in re.split(r"&&|\|\||[;\n]", command.replace("\0", " ")):
        words = [
            single or double or bare.replace("\\ ", " ") for single, double, bare in re.findall(_QUOTED_OR_BARE, step)
        ]
        if words[:1] == ["cd"] and len(words) > 1:
            cwd = os.path.join(cwd, words[1])
        words = words[words[:1] == ["git"] :]
        removes = words[:1] in (["rm"], ["mv"])
        # A quoted script names its files inside the quotes.
        inner = [part for word in words for part in re.findall(r"""[^\s'"<>|&;()=,`]+""", word)]
        for word in dict.fromkeys(words[1:] if removes else words + inner):
            full = os.path.join(cwd, word)
            is_gone = removes and not word.startswith("-") and "*" not in word and not os.path.lexists(full)
            if (is_gone or os.path.isfile(full)) and (path := paths.relative(root, word, cwd)):
                named[path] = None
    return list(named)


def _is_newer(root: str, path: str, moment: float) -> bool:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return True
    return max(status.st_mtime, status.st_ctime) >= moment
