"""Reads and writes a project's files in their own encoding. `resolve` keeps edits inside the project."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress

from foreknow.base import textfile
from foreknow.domain.hosts.editing import text_links
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone

_MAX_BYTES = 5_000_000


def decode(data: bytes | None) -> textfile.SavedText:
    """The text with its encoding. Raises `LeftAlone` unless it could be written back byte for byte."""
    saved = textfile.as_saved(data or b"")
    if "\0" in saved.text or saved.encode(saved.text) != (data or b""):
        raise LeftAlone("it is not text")
    return saved


def encode(saved: textfile.SavedText, text: str) -> bytes:
    """`text` in the encoding of `saved`. Raises `LeftAlone` if that lacks one of its characters."""
    try:
        return saved.encode(text)
    except UnicodeEncodeError:
        raise LeftAlone(f"its encoding, {saved.encoding}, cannot spell the rules") from None


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def resolve(root: str, path: str) -> str:
    """The full path with links followed, so that an edit keeps a link. Raises `LeftAlone` outside the work tree."""
    real = text_links.resolve(root, path)
    if not is_within(real, root) or ".git" in os.path.relpath(real, root).lower().split(os.sep):
        raise LeftAlone("it is a link that leads out of the project's files")
    return real


def canonical_path(root: str, path: str) -> str:
    """A full path that is equal for two paths that lead to one file."""
    try:
        return text_links.resolve(root, path)
    except LeftAlone:
        return os.path.join(root, path)


def is_file(root: str, path: str) -> bool:
    return os.path.isfile(canonical_path(root, path))


def is_link_as_text(root: str, path: str) -> bool:
    """Whether git records the path as a symbolic link, but has checked it out as a text file."""
    return os.path.normpath(os.path.join(root, path)) in text_links.in_project(root)


def read(path: str) -> bytes | None:
    """The file's bytes, or None if it is absent. Raises `LeftAlone` if it is unreadable, too large or no plain file."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise LeftAlone("it is not a file")
        if status.st_size > _MAX_BYTES:
            raise LeftAlone("it is too large to be settings")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LeftAlone(f"it cannot be read: {error.strerror}") from None


def read_text(root: str, path: str) -> str:
    """The file's text, or "" if it is absent or unreadable. Not for text that will be written back."""
    try:
        return decode(read(resolve(root, path))).text
    except LeftAlone:
        return ""


def write(path: str, data: bytes, is_script: bool = False) -> None:
    """Writes the file atomically. A file that exists keeps its mode and its owner."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    handle, draft = tempfile.mkstemp(prefix=".foreknow-", dir=os.path.dirname(path))
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if os.path.exists(path):
            shutil.copymode(path, draft)
            with suppress(OSError, AttributeError):
                os.chown(draft, (old := os.stat(path)).st_uid, old.st_gid)
        else:
            os.umask(mask := os.umask(0o077))
            os.chmod(draft, (0o777 if is_script else 0o666) & ~mask)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise
