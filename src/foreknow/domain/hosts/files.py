"""Reads and writes the project's files as they were saved, and never one outside the project."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress

from foreknow.base import textfile
from foreknow.domain.hosts import text_links
from foreknow.domain.hosts.reversible_edits import LeftAlone

_LARGEST = 5_000_000


def decoded(data: bytes | None) -> textfile.SavedText:
    saved = textfile.as_saved(data or b"")
    if "\0" in saved.text or saved.encode(saved.text) != (data or b""):
        raise LeftAlone("it is not text")
    return saved


def encoded(saved: textfile.SavedText, text: str) -> bytes:
    try:
        return saved.encode(text)
    except UnicodeEncodeError:
        raise LeftAlone(f"its encoding, {saved.encoding}, cannot spell the rules") from None


def is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def located(root: str, path: str) -> str:
    """The file behind a path. A link is followed, so that it stays a link."""
    real = text_links.resolved(root, path)
    if not is_within(real, root) or ".git" in os.path.relpath(real, root).lower().split(os.sep):
        raise LeftAlone("it is a link that leads out of the project's files")
    return real


def identity(root: str, path: str) -> str:
    """Equal for two paths that lead to one file."""
    try:
        return text_links.resolved(root, path)
    except LeftAlone:
        return os.path.join(root, path)


def is_file(root: str, path: str) -> bool:
    return os.path.isfile(identity(root, path))


def is_link_as_text(root: str, path: str) -> bool:
    return os.path.normpath(os.path.join(root, path)) in text_links.in_project(root)


def read(path: str) -> bytes | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise LeftAlone("it is not a file")
        if status.st_size > _LARGEST:
            raise LeftAlone("it is too large to be settings")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LeftAlone(f"it cannot be read: {error.strerror}") from None


def text_of(root: str, path: str) -> str:
    """For a look only: "" for a file that cannot be read."""
    try:
        return decoded(read(located(root, path))).text
    except LeftAlone:
        return ""


def write(path: str, data: bytes, is_script: bool = False) -> None:
    """All or nothing. A file that exists keeps its mode and its owner."""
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
