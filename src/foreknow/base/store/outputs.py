"""Writes the output files that the user names, such as `--html FILE`. Only an earlier output is ever overwritten."""

import errno
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress

from foreknow.base.errors import StoreError, UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import write_atomically


class OutputFile(NamedTuple):
    """A file to write. `noun` names its kind in error messages."""

    path: str  # as the user gave it
    noun: str
    suffix: str
    is_ours: Callable[[bytes], bool]  # whether a file with this content is an earlier output
    makes_folders: bool = False

    def check(self) -> None:
        """Raises UsageError unless the file may be written. Call it before the work, so that none is wasted."""
        try:
            problem = self._problem()
        except OSError as error:
            problem = error.strerror or str(error)
        if problem:
            raise self._refusal(problem)

    def write(self, data: bytes) -> None:
        """Writes atomically. A symbolic link stays a link, and a hard link's other names keep the old content."""
        self.check()
        try:
            status = _status(self.path)
            if status and _is_stream(status):
                with open(self.path, "ab") as stream:
                    stream.write(data)
                return
            write_atomically(real := os.path.realpath(self.path), data)
            if status:
                os.chmod(real, stat.S_IMODE(status.st_mode))
        except OSError as error:
            raise self._refusal(error.strerror or str(error)) from error
        except StoreError as error:
            raise UsageError(str(error)) from error

    def _problem(self) -> str:
        status, real = _status(self.path), os.path.realpath(self.path)
        if not os.path.basename(self.path) or os.path.isdir(real):
            return "that is a folder"
        if status is None:
            return "" if self.makes_folders or os.path.isdir(os.path.dirname(real)) else os.strerror(errno.ENOENT)
        if _is_stream(status):
            return ""
        if stat.S_ISREG(status.st_mode):
            with open(real, "rb") as file:
                content = file.read(64 << 20)
            if self.is_ours(content) if content else self._is_placeholder(real):
                return "" if os.access(real, os.W_OK) else "it is read-only"
        return f"that would replace a file which is no {self.noun} of foreknow's; name another, or delete it first"

    def _is_placeholder(self, real: str) -> bool:
        """Whether an empty file may be overwritten: one from `mktemp` may, a project's `__init__.py` may not."""
        folder = os.path.dirname(real)
        if folder != os.path.realpath(tempfile.gettempdir()) and not real.endswith(self.suffix):
            return False
        while not os.path.exists(os.path.join(folder, ".git")):
            if folder == (folder := os.path.dirname(folder)):
                return True
        return False

    def _refusal(self, problem: str) -> UsageError:
        return UsageError(f"cannot write the {self.noun} to {self.path!r}: {problem}")


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def _is_stream(status: os.stat_result) -> bool:
    """Whether this is a pipe, a terminal, or wherever standard output goes."""
    with suppress(OSError):
        if status.st_ino and os.path.samestat(status, os.fstat(1)):
            return True
    return stat.S_ISFIFO(status.st_mode) or stat.S_ISCHR(status.st_mode)
