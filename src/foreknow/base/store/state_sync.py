"""Syncs local state between its usual folder and a fallback, which is used where a sandbox makes that read-only.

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


def copy_to_fallback(usual: str, fallback: str) -> None:
    """Copies to the fallback whatever it lacks, and marks it as in use."""
    with suppress(OSError), open(os.path.join(fallback, _IN_USE), "wb") as mark:
        os.utime(mark.name)
    _merge(usual, fallback)


def merge_from_fallback(fallback: str, usual: str) -> None:
    """Merges the fallback into the usual folder, and removes it unless a sandboxed command may still be reading it."""
    if _merge(fallback, usual) and not _is_in_use(fallback):
        for name in _SHARED_FOLDERS:
            shutil.rmtree(os.path.join(fallback, name), ignore_errors=True)
        with suppress(OSError):
            for name in os.listdir(fallback):
                if name.endswith((_LOG, ".lock")):
                    os.remove(os.path.join(fallback, name))
            os.rmdir(fallback)


def _is_in_use(fallback: str) -> bool:
    try:
        return time.time() - os.stat(os.path.join(fallback, _IN_USE)).st_mtime < _IDLE_SECONDS
    except OSError:
        return False


def _merge(source: str, target: str) -> bool:
    """Merges files, and returns whether all succeeded. Logs gain the lines that they lack; else the newer file wins."""
    succeeded = True
    for name, status in _shared_files(source).items():
        source_path, target_path = os.path.join(source, name), os.path.join(target, name)
        try:
            existing = os.stat(target_path) if os.path.exists(target_path) else None
            if existing and name.endswith(_LOG):
                if (existing.st_size, existing.st_mtime_ns) != (status.st_size, status.st_mtime_ns):
                    _extend_log(target_path, _read(source_path))
            elif existing is None or existing.st_mtime_ns < status.st_mtime_ns:
                os.makedirs(os.path.dirname(target_path), exist_ok=True)
                os.replace(shutil.copy2(source_path, f"{target_path}.tmp"), target_path)
        except OSError:
            succeeded = False
    return succeeded


def _shared_files(top: str) -> dict[str, os.stat_result]:
    """The non-empty regular files to sync, by their path from `top`. Locks and markers are empty."""
    files, folders = {}, [""]
    for folder in folders:
        with suppress(OSError), os.scandir(os.path.join(top, folder)) as entries:
            for entry in entries:
                is_shared = folder or entry.name in _SHARED_FOLDERS or entry.name.endswith(_LOG)
                if not is_shared or entry.name.endswith(".tmp"):
                    continue
                with suppress(FileNotFoundError):
                    name, status = os.path.join(folder, entry.name), entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(status.st_mode):
                        folders.append(name)
                    elif stat.S_ISREG(status.st_mode) and status.st_size:
                        files[name] = status
    return files


def _extend_log(log: str, other: bytes) -> None:
    """Appends to a log the lines of `other` that it lacks."""
    content = _read(log)
    known, lines = Counter(content.split(b"\n")), other.split(b"\n")[:-1]
    # What comes before the first common line was cut from this log as too old.
    start = next((index for index, line in enumerate(lines) if line and known[line]), 0)
    missing = []
    for line in lines[start:]:
        known[line] -= 1
        if line and known[line] < 0:
            missing.append(line + b"\n")
    if missing:
        with open(log, "ab") as file:
            file.write(b"\n" * (content[-1:] not in (b"", b"\n")) + b"".join(missing))
        os.utime(os.path.dirname(log))  # the ledger's index watches its folder


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
