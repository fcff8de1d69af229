"""Carries local state between its usual folder and one that stands in where a sandbox makes that read-only.

A sandboxed command works on a copy. The next run that can write the usual folder, such as a hook, merges the copy back.
The caller holds a lock on the folder that is written.
"""

import os
import shutil
import stat
import time
from collections import Counter
from contextlib import suppress

# Not the journal of `init`: `init --remove` writes what it says, so it is never taken from a sandbox.
_SHARED_FOLDERS = ("verify", "memory", "sessions")
_LOG = ".jsonl"
_IN_USE = "in-use.lock"
_IDLE_SECONDS = 60


def lend(usual: str, stand_in: str) -> None:
    """Gives the stand-in whatever it lacks, and marks it as in use."""
    with suppress(OSError), open(os.path.join(stand_in, _IN_USE), "wb") as mark:
        os.utime(mark.name)
    _merge(usual, stand_in)


def take_back(stand_in: str, usual: str) -> None:
    """Merges the stand-in, and removes it unless a sandboxed command may still be reading it."""
    if _merge(stand_in, usual) and not _is_in_use(stand_in):
        for name in _SHARED_FOLDERS:
            shutil.rmtree(os.path.join(stand_in, name), ignore_errors=True)
        with suppress(OSError):
            for name in os.listdir(stand_in):
                if name.endswith((_LOG, ".lock")):
                    os.remove(os.path.join(stand_in, name))
            os.rmdir(stand_in)


def _is_in_use(stand_in: str) -> bool:
    try:
        return time.time() - os.stat(os.path.join(stand_in, _IN_USE)).st_mtime < _IDLE_SECONDS
    except OSError:
        return False


def _merge(source: str, target: str) -> bool:
    """Whether all of it went well. Logs gain the lines that they lack; of other files, the newer one wins."""
    is_whole = True
    for name, about in _shared(source).items():
        old, new = os.path.join(source, name), os.path.join(target, name)
        try:
            present = os.stat(new) if os.path.exists(new) else None
            if present and name.endswith(_LOG):
                if (present.st_size, present.st_mtime_ns) != (about.st_size, about.st_mtime_ns):
                    _extend(new, _read(old))
            elif present is None or present.st_mtime_ns < about.st_mtime_ns:
                os.makedirs(os.path.dirname(new), exist_ok=True)
                os.replace(shutil.copy2(old, f"{new}.tmp"), new)
        except OSError:
            is_whole = False
    return is_whole


def _shared(top: str) -> dict[str, os.stat_result]:
    """Regular files that hold something, by their path from `top`. Locks and marks are empty."""
    found, folders = {}, [""]
    for folder in folders:
        with suppress(OSError), os.scandir(os.path.join(top, folder)) as entries:
            for entry in entries:
                is_shared = folder or entry.name in _SHARED_FOLDERS or entry.name.endswith(_LOG)
                if not is_shared or entry.name.endswith(".tmp"):
                    continue
                with suppress(FileNotFoundError):
                    name, about = os.path.join(folder, entry.name), entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(about.st_mode):
                        folders.append(name)
                    elif stat.S_ISREG(about.st_mode) and about.st_size:
                        found[name] = about
    return found


def _extend(log: str, other: bytes) -> None:
    own = _read(log)
    known, lines = Counter(own.split(b"\n")), other.split(b"\n")[:-1]
    # What comes before the first common line was cut from this log as too old.
    start = next((at for at, line in enumerate(lines) if line and known[line]), 0)
    missing = []
    for line in lines[start:]:
        known[line] -= 1
        if line and known[line] < 0:
            missing.append(line + b"\n")
    if missing:
        with open(log, "ab") as file:
            file.write(b"\n" * (own[-1:] not in (b"", b"\n")) + b"".join(missing))
        os.utime(os.path.dirname(log))  # the ledger's index watches its folder


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
