"""Copies files to their own absolute paths below one folder, so that relative paths such as `../other` still work."""

import os
import shutil
import stat
import struct
from contextlib import suppress
from typing import BinaryIO

from foreknow.domain.verify.copying import survey
from foreknow.domain.verify.copying.relocation import Relocation
from foreknow.domain.verify.copying.survey import FileEntry

LONG_AGO = 946_684_800 * 10**9  # a time that makes a build tool redo a file
_LARGEST_READ = 32 << 20
_SMALLEST_CLONED = 64 << 10
_HOLD_PATHS = (".pth", ".egg-link", ".cmake", ".make", ".ninja", ".env", "CMakeCache.txt", "Makefile", "_url.json")


class Mirror:
    """The folder that holds a copy. Links and absolute paths in copied files are redirected into it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.relocation = Relocation()
        self.taken: set[str] = set()  # the original folders and files that are copied whole
        self.wanted: list[str] = []  # targets of links outside those, which still have to be copied
        self.to_rebuild: list[str] = []  # build output that was left out

    def path_of(self, path: str) -> str:
        """Returns where an absolute path of the original lies in the copy."""
        drive, rest = os.path.splitdrive(path)
        return os.path.join(self.folder, "".join(filter(str.isalnum, drive)), rest.lstrip("\\/"))

    def is_copied(self, path: str) -> bool:
        """Whether a path, or a folder above it, is copied whole."""
        while path not in self.taken:
            if path == (path := os.path.dirname(path)):
                return False
        return True

    def put(self, entry: FileEntry, is_own: bool = False) -> bytes:
        """Copies one entry, whose parent folder must exist. Returns a file's bytes, unless it is large."""
        target = self.path_of(entry.path)
        if survey.is_link(entry.status):
            with suppress(FileExistsError, FileNotFoundError):
                self._copy_link(entry.path, target)
        elif stat.S_ISDIR(entry.status.st_mode):
            with suppress(FileExistsError):
                os.mkdir(target, stat.S_IMODE(entry.status.st_mode) | stat.S_IRWXU)
        elif stat.S_ISREG(entry.status.st_mode):
            with suppress(FileExistsError, FileNotFoundError, PermissionError), open(entry.path, "rb") as source:
                return self._copy_file(entry, source, target, is_own)
        return b""

    def redirect(self, path: str) -> None:
        """Redirects the link or the absolute paths in a file that git checked out into the copy."""
        target = self.path_of(path)
        if os.path.islink(target):
            text = os.readlink(target)
            os.remove(target)
            os.symlink(self._link_target(path, text), target)
        elif os.path.isfile(target) and os.path.getsize(target) <= _LARGEST_READ:
            with open(target, "r+b") as file:
                if b"\0" not in (data := file.read()) and self.relocation.is_mentioned_in(data):
                    file.seek(0)
                    file.write(self.relocation.rewrite_bytes(data, path.endswith(_HOLD_PATHS)))
                    file.truncate()

    def _copy_file(self, entry: FileEntry, source: BinaryIO, target: str, is_own: bool) -> bytes:
        status = entry.status
        data = relocated = source.read() if status.st_size <= _LARGEST_READ else b""
        mtime = status.st_mtime_ns
        if self.relocation.is_mentioned_in(data):
            if b"\0" not in data:
                relocated = self.relocation.rewrite_bytes(data, entry.path.endswith(_HOLD_PATHS))
                mtime += 10**9 * entry.path.endswith(".py")  # its bytecode has the old path
            elif not (is_own or entry.is_installed):
                if self.relocation.is_mentioned_in(_loaded_part(data)):
                    self.to_rebuild.append(entry.path)
                    return b""
                mtime = LONG_AGO
        # A plain copy, and never a hard link: a test that wrote to one would write to the original.
        with open(target, "xb") as file:
            if relocated == data and status.st_size >= _SMALLEST_CLONED:
                _clone(source, file)
            else:
                file.write(relocated)
        os.chmod(target, status.st_mode & 0o777)
        os.utime(target, ns=(status.st_atime_ns, mtime))
        return data

    def _copy_link(self, path: str, target: str) -> None:
        leads_to = self._link_target(path, os.readlink(path))
        try:
            os.symlink(leads_to, target, os.path.isdir(path))
        except OSError as error:
            if os.name != "nt" or isinstance(error, FileExistsError):
                raise
            if os.path.isdir(path):  # Windows allows links only in developer mode, and junctions always
                __import__("_winapi").CreateJunction(self._make_folder(os.path.realpath(path)), target)
            else:
                shutil.copy2(path, target)

    def _make_folder(self, folder: str) -> str:
        os.makedirs(self.path_of(folder), exist_ok=True)
        return self.path_of(folder)

    def _link_target(self, path: str, text: str) -> str:
        """Returns the target that a link gets in the copy. Writable targets outside are added to `wanted`."""
        named = os.path.normpath(os.path.join(os.path.dirname(path), text))
        if self.is_copied(named) and ".." not in text.lstrip("./").split("/"):
            return self.path_of(named) if os.path.isabs(text) else text
        real = os.path.realpath(named)
        if not self.is_copied(real):
            # A program, such as an environment's interpreter, finds its libraries beside its real place.
            is_program = os.path.isfile(real) and os.access(real, os.X_OK)
            is_data = (os.path.isfile(real) or os.path.isdir(real)) and os.access(real, os.W_OK)
            if is_program or (os.path.exists(real) and not is_data):
                return real if self.is_copied(named) else named
            self.wanted.append(real)
        return text if real == named and not os.path.isabs(text) else self.path_of(real)


def _clone(source: BinaryIO, target: BinaryIO) -> None:
    """Copies a file. On Btrfs, XFS and ZFS, `copy_file_range` shares the blocks until one side writes."""
    done = 0
    with suppress(AttributeError, OSError):
        while step := os.copy_file_range(source.fileno(), target.fileno(), 1 << 30, done, done):
            done += step
    source.seek(done)
    target.seek(done)
    shutil.copyfileobj(source, target)


def _loaded_part(data: bytes) -> bytes:
    """Returns the loaded segments of a 64-bit ELF file, without debug information. Only paths in those matter."""
    if data.startswith(b"\x7fELF\x02\x01"):
        with suppress(struct.error, OverflowError):
            start, size, count = struct.unpack_from("<Q14xHH", data, 32)
            segments = [struct.unpack_from("<8xQ16xQ", data, start + size * index) for index in range(count)]
            return data[: max(map(sum, segments), default=0)]
    return b""
