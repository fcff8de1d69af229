"""Reads files of the work tree, within the limits that indexing has. Sparse files come from git's index."""

import os
import stat
from collections.abc import Iterable

from foreknow.base import textfile
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.git.repo import open_repo
from foreknow.graph.files.snapshots import MAX_BYTES, read_file


def read_text(root: str, path: str) -> str | None:
    """A file's text; None for a binary file, and for any that `read_bytes` does not read."""
    return read_texts(root, [path])[path]


def read_texts(root: str, paths: Iterable[str]) -> dict[str, str | None]:
    return {path: None if data is None else textfile.decode(data) for path, data in read_bytes(root, paths).items()}


def read_bytes(root: str, paths: Iterable[str]) -> dict[str, bytes | None]:
    """The content of each file; None for one that is gone, unreadable, too large to index or not a regular file."""
    contents: dict[str, bytes | None] = dict.fromkeys(paths)
    missing = []
    for path in contents:
        try:
            # A link may lead out of the repository.
            if stat.S_ISREG(os.lstat(full := os.path.join(root, path)).st_mode):
                contents[path] = read_file(full)
        except FileNotFoundError:
            missing.append(path)
        except OSError:
            continue
    return contents | _from_index(root, missing) if missing else contents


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
