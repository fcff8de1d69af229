"""Reads files of the work tree, within the limits that indexing has. Sparse files come from git's index."""

import os
import stat
from collections.abc import Iterable, Iterator

from foreknow.base import textfile
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.git.repo import open_repo

MAX_BYTES = 2 << 20
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def read_text(root: str, path: str) -> str | None:
    """A file's text; None for a binary file, and for any that `read_bytes` does not read."""
    return dict(read_texts(root, [path]))[path]


def read_texts(root: str, paths: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """As `read_bytes`, but with the text of each file."""
    return ((path, None if data is None else textfile.decode(data)) for path, data in read_bytes(root, paths))


def read_bytes(root: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
    """Yields each path and its content, which is None if it is gone, unreadable, too large or not a regular file.

    Files that are not on disk come last.
    """
    missing = []
    for path in paths:
        full_path = os.path.join(root, path)
        try:
            # A link may lead out of the repository.
            yield path, read_file(full_path) if stat.S_ISREG(os.lstat(full_path).st_mode) else None
        except FileNotFoundError:
            missing.append(path)
        except OSError:
            yield path, None
    if missing:
        yield from (dict.fromkeys(missing) | _from_index(root, missing)).items()


def read_file(full_path: str) -> bytes | None:
    """A file's content; None if it is too large to index."""
    handle = os.open(full_path, _READ_FLAGS)  # `open` makes twice the system calls
    try:
        size = os.fstat(handle).st_size
        if size > MAX_BYTES:
            return None
        data = os.read(handle, size + 1)
        if len(data) != size:  # it is being written, or a network share returns it in parts
            with open(handle, "rb", closefd=False) as file:
                data += file.read()
        return data
    finally:
        os.close(handle)


def _from_index(root: str, paths: list[str]) -> dict[str, bytes | None]:
    """The contents of those files that a sparse checkout leaves out."""
    from foreknow.base.git import sparse

    try:
        repo = open_repo(root)
        skipped = sparse.skipped_blobs(repo, files.limiting_paths(paths))
        blobs = {path: skipped[path] for path in paths if path in skipped}
        contents = zip(blobs, files.read_blobs(repo, list(blobs.values()), MAX_BYTES + 1), strict=True)
        return {path: data for path, data in contents if data is not None and len(data) <= MAX_BYTES}
    except GitError:
        return {}
