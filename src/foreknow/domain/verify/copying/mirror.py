"""Real copies of files, each at its own absolute path below one folder. So `../other` means what it did before."""

import os
import shutil
import stat
import struct
from contextlib import suppress
from typing import BinaryIO

from foreknow.domain.verify.copying import survey
from foreknow.domain.verify.copying.relocation import Relocation
from foreknow.domain.verify.copying.survey import Entry

LONG_AGO = 946_684_800 * 10**9  # a time that makes a build tool redo a file
_LARGEST_READ = 32 << 20
_SMALLEST_CLONED = 64 << 10
_HOLD_PATHS = (".pth", ".egg-link", ".cmake", ".make", ".ninja", ".env", "CMakeCache.txt", "Makefile", "_url.json")


class Mirror:
    def __init__(self, holder: str) -> None:
        self.holder = holder
        self.relocation = Relocation()
        self.taken: set[str] = set()  # the original folders and files that are copied whole
        self.wanted: list[str] = []  # what links lead to outside those
        self.to_rebuild: list[str] = []  # build output that was left out

    def of(self, path: str) -> str:
        drive, rest = os.path.splitdrive(path)
        return os.path.join(self.holder, "".join(filter(str.isalnum, drive)), rest.lstrip("\\/"))

    def is_taken(self, path: str) -> bool:
        while path not in self.taken:
            if path == (path := os.path.dirname(path)):
                return False
        return True

    def put(self, entry: Entry, is_own: bool = False) -> bytes:
        """Copies one entry into a folder that is there. Returns a file's bytes, unless it is large."""
        target = self.of(entry.path)
        if survey.is_link(entry.about):
            with suppress(FileExistsError, FileNotFoundError):
                self._link(entry.path, target)
        elif stat.S_ISDIR(entry.about.st_mode):
            with suppress(FileExistsError):
                os.mkdir(target, stat.S_IMODE(entry.about.st_mode) | stat.S_IRWXU)
        elif stat.S_ISREG(entry.about.st_mode):
            with suppress(FileExistsError, FileNotFoundError, PermissionError), open(entry.path, "rb") as source:
                return self._file(entry, source, target, is_own)
        return b""

    def mend(self, path: str) -> None:
        """For a file that git wrote into the copy: it must not lead to the original either."""
        target = self.of(path)
        if os.path.islink(target):
            text = os.readlink(target)
            os.remove(target)
            os.symlink(self._leads_to(path, text), target)
        elif os.path.isfile(target) and os.path.getsize(target) <= _LARGEST_READ:
            with open(target, "r+b") as file:
                if b"\0" not in (data := file.read()) and self.relocation.is_named(data):
                    file.seek(0)
                    file.write(self.relocation.of_bytes(data, path.endswith(_HOLD_PATHS)))
                    file.truncate()

    def _file(self, entry: Entry, source: BinaryIO, target: str, is_own: bool) -> bytes:
        about = entry.about
        data = moved = source.read() if about.st_size <= _LARGEST_READ else b""
        changed = about.st_mtime_ns
        if self.relocation.is_named(data):
            if b"\0" not in data:
                moved = self.relocation.of_bytes(data, entry.path.endswith(_HOLD_PATHS))
                changed += 10**9 * entry.path.endswith(".py")  # its bytecode has the old path
            elif not (is_own or entry.is_installed):
                if self.relocation.is_named(_loaded_part(data)):
                    self.to_rebuild.append(entry.path)
                    return b""
                changed = LONG_AGO
        # A plain copy, and never a hard link: a test that wrote to one would write to the original.
        with open(target, "xb") as file:
            if moved == data and about.st_size >= _SMALLEST_CLONED:
                _clone(source, file)
            else:
                file.write(moved)
        os.chmod(target, about.st_mode & 0o777)
        os.utime(target, ns=(about.st_atime_ns, changed))
        return data

    def _link(self, path: str, target: str) -> None:
        leads_to = self._leads_to(path, os.readlink(path))
        try:
            os.symlink(leads_to, target, os.path.isdir(path))
        except OSError as error:
            if os.name != "nt" or isinstance(error, FileExistsError):
                raise
            if os.path.isdir(path):  # Windows allows links only in developer mode, and junctions always
                __import__("_winapi").CreateJunction(self._made(os.path.realpath(path)), target)
            else:
                shutil.copy2(path, target)

    def _made(self, folder: str) -> str:
        os.makedirs(self.of(folder), exist_ok=True)
        return self.of(folder)

    def _leads_to(self, path: str, text: str) -> str:
        named = os.path.normpath(os.path.join(os.path.dirname(path), text))
        if self.is_taken(named) and ".." not in text.lstrip("./").split("/"):
            return self.of(named) if os.path.isabs(text) else text
        real = os.path.realpath(named)
        if not self.is_taken(real):
            # A program, such as an environment's interpreter, finds its libraries beside its real place.
            is_program = os.path.isfile(real) and os.access(real, os.X_OK)
            is_data = (os.path.isfile(real) or os.path.isdir(real)) and os.access(real, os.W_OK)
            if is_program or (os.path.exists(real) and not is_data):
                return real if self.is_taken(named) else named
            self.wanted.append(real)
        return text if real == named and not os.path.isabs(text) else self.of(real)


def _clone(source: BinaryIO, target: BinaryIO) -> None:
    """On Btrfs, XFS and ZFS, `copy_file_range` shares the blocks until one side writes."""
    done = 0
    with suppress(AttributeError, OSError):
        while step := os.copy_file_range(source.fileno(), target.fileno(), 1 << 30, done, done):
            done += step
    source.seek(done)
    target.seek(done)
    shutil.copyfileobj(source, target)


def _loaded_part(data: bytes) -> bytes:
    """Of a 64-bit ELF program or library, without its debug information. A path in there may be used when it runs."""
    if data.startswith(b"\x7fELF\x02\x01"):
        with suppress(struct.error, OverflowError):
            start, size, count = struct.unpack_from("<Q14xHH", data, 32)
            segments = [struct.unpack_from("<8xQ16xQ", data, start + size * at) for at in range(count)]
            return data[: max(map(sum, segments), default=0)]
    return b""
