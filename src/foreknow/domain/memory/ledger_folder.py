"""A ledger's folder: segments of one record a line, which only ever grow.

A segment is written from one work tree, on one branch, at one commit. So git only ever sees new files, and has
nothing to merge.
"""

import os
import stat
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from foreknow.base.errors import NewerFormat, StoreError
from foreknow.base.store.state import locked, write_atomically
from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import Line, Record

TEAM, LOCAL, PERSONAL = "team", "local", "personal"
SUFFIX = ".jsonl"

_FULL = 256_000  # bytes
_PATIENCE = 30.0  # seconds
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


class LedgerFolder(NamedTuple):
    store: str
    base: str  # below this folder, no link is followed
    inside: str  # the way from there to the segments
    lock: str = ""
    writer: str = ""  # whatever tells this writer, at this time, from every other

    @property
    def folder(self) -> str:
        return os.path.join(self.base, *filter(None, self.inside.split("/")))

    def listing(self) -> dict[str, os.stat_result]:
        """Everything with a segment's name, whether or not it is a file."""
        self._refuse_links()
        found = {}
        try:
            with os.scandir(self.folder) as entries:
                for entry in entries:
                    try:
                        if entry.name.endswith(SUFFIX):
                            found[entry.name] = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:  # git is switching branches
                        continue
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise StoreError(f"cannot read {self.folder}: {error.strerror}") from error
        return found

    def read(self, name: str) -> tuple[bytes, str]:
        """The bytes, or why there are none."""
        path = os.path.join(self.folder, name)
        try:
            if not stat.S_ISREG(os.lstat(path).st_mode):
                return b"", "it is a link or a folder, and is not read"
            with open(os.open(path, os.O_RDONLY | _FLAGS), "rb") as file:
                return lines.as_utf8(file.read()), ""
        except OSError as error:
            return b"", f"it cannot be read: {error.strerror}"

    def scan(self) -> Iterator[tuple[str, Line]]:
        """Every line with its segment's name, read from the files themselves."""
        for name in sorted(self.listing()):
            data, problem = self.read(name)
            for line in [Line(0, b"", problem=problem)] if problem else lines.parsed(data):
                if line.newer:
                    raise self.refusal(name, line.newer)
                yield name, line

    def refusal(self, name: str, version: int) -> NewerFormat:
        return NewerFormat(
            f"{os.path.join(self.folder, name)} has format version {version}, which is newer than the "
            f"{lines.VERSION} that this foreknow reads: upgrade foreknow. The ledger was left as it is"
        )

    def held(self) -> locked:
        return locked(self.lock, _PATIENCE)

    def append(self, records: Sequence[Record]) -> None:
        """Once this returns, the records are on the disk."""
        waiting = [lines.encoded(record) for record in reversed(records)]
        try:
            with self.held():
                while waiting:
                    name, size = self._open_segment()
                    some = [waiting.pop()]
                    while waiting and (size := size + len(some[-1])) < _FULL:
                        some.append(waiting.pop())
                    self._write(name, b"".join(some))
        except OSError as error:
            raise StoreError(f"cannot write in {self.folder}: {error.strerror}") from error

    def set_aside(self, name: str, damaged: Sequence[Line]) -> str:
        """Moves lines out of a segment into a file of their own, and names it. The caller holds the lock."""
        kept = b"".join(line.raw + b"\n" for line in damaged)
        aside = f"{name.removesuffix(SUFFIX)}.{zlib.crc32(kept):08x}.damaged"
        write_atomically(os.path.join(self.folder, aside), kept)
        numbers = {line.number for line in damaged}
        rest = (line.raw + b"\n" for line in lines.parsed(self.read(name)[0]) if line.number not in numbers)
        write_atomically(os.path.join(self.folder, name), b"".join(rest))
        return aside

    def _refuse_links(self) -> None:
        path = self.base
        for part in filter(None, self.inside.split("/")):
            path = os.path.join(path, part)
            # Resolving also finds a Windows junction, which is not called a link.
            if os.path.islink(path) or (os.name == "nt" and _leads_elsewhere(path)):
                raise StoreError(f"{path} is a symbolic link, which a ledger never follows: make it a folder")

    def _open_segment(self) -> tuple[str, int]:
        tag = lines.digest(self.writer)[:8]
        for name, about in sorted(self.listing().items()):
            is_plain = stat.S_ISREG(about.st_mode) and about.st_nlink <= 1 and about.st_size < _FULL
            if f"-{tag}-" in name and is_plain and self._ends_a_record(name, about.st_size):
                return name, about.st_size
        return f"{time.strftime('%Y%m%d', time.gmtime())}-{tag}-{os.urandom(4).hex()}{SUFFIX}", 0

    def _ends_a_record(self, name: str, size: int) -> bool:
        """A segment that was torn, or saved in another form, is left as it is."""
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
            before = os.fstat(file.fileno()).st_size
            try:
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(before)  # a full disk leaves no half of a line
                raise
        with suppress(OSError):  # a folder of another user's
            os.utime(self.folder)  # which tells the index
        if not before and os.name == "posix":
            handle = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            except OSError:  # some file systems cannot sync a folder
                pass
            finally:
                os.close(handle)


def _leads_elsewhere(path: str) -> bool:
    folder, name = os.path.split(path)
    return os.path.normcase(os.path.realpath(path)) != os.path.normcase(os.path.join(os.path.realpath(folder), name))
