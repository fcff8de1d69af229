"""Reads and appends to a ledger's folder of segments: append-only files with one record per line.

Each segment is written from one work tree, on one branch, at one commit. So git only ever sees new files, and has
nothing to merge.
"""

import os
import stat
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from foreknow.base.errors import NewerFormat, StoreError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import locked, write_atomically
from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import Record, SegmentLine

TEAM, LOCAL, PERSONAL = "team", "local", "personal"
SUFFIX = ".jsonl"

_FULL_SEGMENT = 256_000  # bytes
_LOCK_TIMEOUT = 30.0  # seconds
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


class LedgerFolder(NamedTuple):
    store: str  # the ledger's name
    base: str  # below this folder, no link is followed
    inside: str  # the path from `base` to the segments
    lock: str = ""
    writer: str = ""  # identifies the machine, work tree, branch and commit; its hash is in segment names

    @property
    def folder(self) -> str:
        return os.path.join(self.base, *filter(None, self.inside.split("/")))

    def listing(self) -> dict[str, os.stat_result]:
        """The status of each entry that is named like a segment, even if it is not a file."""
        self._refuse_links()
        segments = {}
        try:
            with os.scandir(self.folder) as entries:
                for entry in entries:
                    try:
                        if entry.name.endswith(SUFFIX):
                            segments[entry.name] = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:  # git is switching branches
                        continue
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise StoreError(f"cannot read {self.folder}: {error.strerror}") from error
        return segments

    def read(self, name: str) -> tuple[bytes, str]:
        """A segment's bytes as UTF-8, and a problem message, which is empty unless the segment cannot be read."""
        path = os.path.join(self.folder, name)
        try:
            if not stat.S_ISREG(os.lstat(path).st_mode):
                return b"", "it is a link or a folder, and is not read"
            with open(os.open(path, os.O_RDONLY | _FLAGS), "rb") as file:
                return lines.as_utf8(file.read()), ""
        except OSError as error:
            return b"", f"it cannot be read: {error.strerror}"

    def scan(self) -> Iterator[tuple[str, SegmentLine]]:
        """Yields every line with its segment's name, from the files and not the index."""
        for name in sorted(self.listing()):
            data, problem = self.read(name)
            for line in [SegmentLine(0, b"", problem=problem)] if problem else lines.parse_lines(data):
                if line.newer:
                    raise self.newer_format_error(name, line.newer)
                yield name, line

    def newer_format_error(self, name: str, version: int) -> NewerFormat:
        return NewerFormat(
            f"{os.path.join(self.folder, name)} has format version {version}, which is newer than the "
            f"{lines.VERSION} that this foreknow reads: upgrade foreknow. The ledger was left as it is"
        )

    def acquire_lock(self) -> locked:
        return locked(self.lock, _LOCK_TIMEOUT)

    def append(self, records: Sequence[Record]) -> None:
        """Appends records under the lock, and syncs them to disk before it returns."""
        waiting = [lines.encode_line(record) for record in reversed(records)]
        try:
            with self.acquire_lock():
                while waiting:
                    name, size = self._writable_segment()
                    batch = [waiting.pop()]
                    while waiting and (size := size + len(batch[-1])) < _FULL_SEGMENT:
                        batch.append(waiting.pop())
                    self._write(name, b"".join(batch))
        except OSError as error:
            raise StoreError(f"cannot write in {self.folder}: {error.strerror}") from error

    def set_aside(self, name: str, damaged: Sequence[SegmentLine]) -> str:
        """Moves damaged lines from a segment to a new file, and returns its name. The caller must hold the lock."""
        moved = b"".join(line.raw + b"\n" for line in damaged)
        aside = f"{name.removesuffix(SUFFIX)}.{zlib.crc32(moved):08x}.damaged"
        write_atomically(os.path.join(self.folder, aside), moved)
        numbers = {line.number for line in damaged}
        rest = (line.raw + b"\n" for line in lines.parse_lines(self.read(name)[0]) if line.number not in numbers)
        write_atomically(os.path.join(self.folder, name), b"".join(rest))
        return aside

    def _refuse_links(self) -> None:
        path = self.base
        for part in filter(None, self.inside.split("/")):
            path = os.path.join(path, part)
            # `islink` is false for a Windows junction.
            if os.path.islink(path) or (os.name == "nt" and _is_junction(path)):
                raise StoreError(f"{path} is a symbolic link, which a ledger never follows: make it a folder")

    def _writable_segment(self) -> tuple[str, int]:
        """The name and size of a segment of this writer that has room, or else a new name."""
        tag = lines.digest(self.writer)[:8]
        for name, status in sorted(self.listing().items()):
            is_plain = stat.S_ISREG(status.st_mode) and status.st_nlink <= 1 and status.st_size < _FULL_SEGMENT
            if f"-{tag}-" in name and is_plain and self._ends_a_record(name, status.st_size):
                return name, status.st_size
        return f"{time.strftime('%Y%m%d', time.gmtime())}-{tag}-{os.urandom(4).hex()}{SUFFIX}", 0

    def _ends_a_record(self, name: str, size: int) -> bool:
        """Whether it is safe to append: false for a segment that is cut short, or was saved in another form."""
        try:
            with open(os.open(os.path.join(self.folder, name), os.O_RDWR | _FLAGS), "rb") as file:
                file.seek(max(0, size - 2))
                return file.read() in (b"", b"}\n")
        except OSError:
            return False

    def _write(self, name: str, data: bytes) -> None:
        os.makedirs(self.folder, exist_ok=True)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | _FLAGS
        with open(os.open(os.path.join(self.folder, name), flags, 0o666), "wb", buffering=0) as file:
            old_size = os.fstat(file.fileno()).st_size
            try:
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(old_size)  # so that a full disk leaves no partial line
                raise
        with suppress(OSError):  # the folder may belong to another user
            os.utime(self.folder)  # the index watches the folder's stamp
        if not old_size and os.name == "posix":
            handle = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            except OSError:  # some file systems cannot sync a folder
                pass
            finally:
                os.close(handle)


def _is_junction(path: str) -> bool:
    folder, name = os.path.split(path)
    return os.path.normcase(os.path.realpath(path)) != os.path.normcase(os.path.join(os.path.realpath(folder), name))
