"""Local state: small JSON files and logs that outlive every cache.

Each file, and each line of a log, holds the version of its format under the key `v`.
"""

import os
import sys
import time
from collections.abc import Mapping
from typing import Any

from foreknow.base import config
from foreknow.base.errors import NewerFormat, StoreError
from foreknow.base.store import private_temp

Record = dict[str, Any]


class LocalState:
    """The state files in one folder. Reading or replacing a file of a newer format raises NewerFormat."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, name: str) -> str:
        return os.path.join(self.folder, *name.split("/"))

    def read(self, name: str, version: int = 1) -> Record | None:
        """The file's record, or None if it is absent or damaged."""
        return self._parse_record(name, self._read_bytes(name), version)

    def write(self, name: str, data: Mapping[str, Any], version: int = 1) -> None:
        self.read(name, version)  # raises NewerFormat
        write_atomically(self.path(name), _json_line(data, version))

    def records(self, name: str, version: int = 1) -> list[Record]:
        """A log's records, oldest first. A partial line from a killed writer is skipped."""
        parsed = (self._parse_record(name, line, version) for line in self._read_bytes(name).split(b"\n"))
        return [record for record in parsed if record is not None]

    def append(self, name: str, record: Mapping[str, Any], version: int = 1, keep: int = 0) -> None:
        """Adds a record to a log. With `keep`, a log that has twice that many records is cut to the newest `keep`."""
        path = self.path(name)
        # Not the lock that `lock(name)` takes, so that a caller may hold that one.
        with locked(f"{path}.append.lock"):
            old = self._read_bytes(name)
            lines = old.splitlines(keepends=True)
            if lines:
                self._parse_record(name, lines[-1], version)  # raises NewerFormat
            new = (b"" if old.endswith(b"\n") or not old else b"\n") + _json_line(record, version)
            if keep and len(lines) >= 2 * keep:
                write_atomically(path, b"".join(lines[len(lines) - keep + 1 :]) + new)
                return
            try:
                with open(path, "ab") as file:
                    file.write(new)
            except OSError as error:
                raise StoreError(f"cannot write {path}: {error.strerror}") from error

    def lock(self, name: str, seconds: float = 2.0) -> "locked":
        return locked(f"{self.path(name)}.lock", seconds)

    def names(self, folder: str) -> list[str]:
        """The names, as `read` takes them, of what a folder holds."""
        try:
            entries = os.listdir(self.path(folder))
        except OSError:
            return []
        return sorted(f"{folder}/{entry}" for entry in entries if not entry.endswith((".lock", ".tmp")))

    def remove(self, name: str) -> None:
        for ending in ("", ".lock", ".append.lock"):
            _remove_quietly(self.path(name) + ending)

    def _read_bytes(self, name: str) -> bytes:
        try:
            with open(self.path(name), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return b""
        except OSError as error:
            raise StoreError(f"cannot read {self.path(name)}: {error.strerror}") from error

    def _parse_record(self, name: str, data: bytes, version: int) -> Record | None:
        if not data:
            return None
        import json

        try:
            record = json.loads(data)
        except (ValueError, RecursionError):
            return None
        if not isinstance(record, dict) or not isinstance(stored := record.pop("v", None), int):
            return None
        if stored > version:
            raise NewerFormat(
                f"{self.path(name)} has format version {stored}, and this foreknow reads {version}: upgrade foreknow"
            )
        return record


def open_state(root: str, git_dir: str | None) -> LocalState:
    """The state of one work tree, in the first place that can be written, with what the other places hold merged in.

    The places are its git folder, the user's state folder and a private temporary folder. A sandbox may leave a command
    only the last, while the hooks run outside it.
    """
    subfolder = os.path.join("projects", safe_name(root), "state")
    # Each place maps to the private temporary folder that it is in, or to "".
    places = {os.path.join(git_dir, "forge", "state"): ""} if git_dir else {}
    places[os.path.join(config.personal_folder(), subfolder)] = ""
    places |= {os.path.join(temp, subfolder): temp for temp in private_temp.candidates(root)}
    writable = (place for place, temp in places.items() if (private_temp.make(temp) if temp else _is_writable(place)))
    chosen, order = next(writable, next(iter(places))), list(places)
    for place, temp in places.items():
        is_usual = order.index(place) < order.index(chosen)
        if place != chosen and (is_usual or os.path.isdir(place)) and (not temp or private_temp.is_private(temp)):
            _merge(place, chosen, is_usual)
    return LocalState(chosen)


def _merge(other: str, chosen: str, is_usual: bool) -> None:
    from foreknow.base.store import state_sync

    try:
        with locked(os.path.join(chosen, "sync.lock")):
            (state_sync.copy_to_fallback if is_usual else state_sync.merge_from_fallback)(other, chosen)
    except StoreError:  # the next run merges, and whoever writes to `chosen` reports the error
        return


def _is_writable(folder: str) -> bool:
    """Whether the folder can be written, or else created."""
    while not os.path.exists(folder) and folder != (parent := os.path.dirname(folder) or "."):
        folder = parent
    return os.access(folder, os.W_OK)


def safe_name(text: str) -> str:
    """A valid file name for any text. Different texts get different names, also where case is ignored."""
    plain = "".join(letter if letter.isascii() and (letter.isalnum() or letter in "-_") else "_" for letter in text)
    if plain == text == text.lower() and 0 < len(text) <= 64:
        return text
    import zlib

    encoded = text.encode("utf-8", "surrogatepass")
    return f"{plain[-40:]}~{zlib.crc32(encoded):08x}{zlib.adler32(encoded):08x}"


def write_atomically(path: str, data: bytes) -> None:
    """Replaces a file so that a reader sees the old bytes or the new ones, even if the writer dies."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(temporary, "wb") as file:
            file.write(data)
        os.replace(temporary, path)
    except OSError as error:
        _remove_quietly(temporary)
        raise StoreError(f"cannot write {path}: {error.strerror}") from error


class locked:
    """Holds the lock file at `path` for a `with` block. The system frees it when its holder dies."""

    def __init__(self, path: str, seconds: float = 2.0) -> None:
        self._path = path
        self._seconds = seconds
        self._handle = -1

    def __enter__(self) -> None:
        try:
            os.makedirs(os.path.dirname(self._path) or ".", exist_ok=True)
            self._handle = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            raise StoreError(f"cannot write {self._path}: {error.strerror}") from error
        end = time.monotonic() + self._seconds
        while not _try_lock(self._handle):
            if time.monotonic() >= end:
                os.close(self._handle)
                raise StoreError(f"another run has held {self._path} for over {self._seconds:g} s")
            time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        os.close(self._handle)


def _try_lock(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # a network share without locks: going on unlocked beats never writing
        return True
    return True


def _json_line(data: Mapping[str, Any], version: int) -> bytes:
    import json

    return json.dumps({**data, "v": version}, separators=(",", ":")).encode() + b"\n"


def _remove_quietly(path: str) -> None:
    try:
        os.remove(path)
    except OSError:
        return
