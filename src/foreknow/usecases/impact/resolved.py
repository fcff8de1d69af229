"""What typed names and diffs both resolve to."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from foreknow.base import textfile
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.git.repo import open_repo
from foreknow.graph.files.snapshots import MAX_BYTES, bytes_of
from foreknow.graph.traverse.reach import Target


class Unknown(NamedTuple):
    typed: str
    reason: str
    near: list[str]


class Resolved(NamedTuple):
    present: list[Target]
    gone: list[Target]  # deleted files and removed definitions
    overlay: dict[str, str]  # the blobs that bring those back
    ambiguous: list[str]  # the names that stand for several targets
    unknown: list[Unknown]


def read_text(root: str, path: str) -> str | None:
    """The text of a file that the atlas has read, also if a sparse checkout leaves it out."""
    return read_texts(root, [path])[path]


def read_texts(root: str, paths: Iterable[str]) -> dict[str, str | None]:
    return {path: None if data is None else textfile.decode(data) for path, data in read_bytes(root, paths).items()}


def read_bytes(root: str, paths: Iterable[str]) -> dict[str, bytes | None]:
    """The content of each file; None for one that is gone, unreadable or too large to index."""
    found: dict[str, bytes | None] = dict.fromkeys(paths)
    off_disk = []
    for path in found:
        try:
            found[path] = bytes_of(os.path.join(root, path))
        except FileNotFoundError:
            off_disk.append(path)
        except OSError:
            continue
    return found | _from_index(root, off_disk) if off_disk else found


def _from_index(root: str, paths: list[str]) -> dict[str, bytes | None]:
    from foreknow.base.git import sparse

    try:
        repo = open_repo(root)
        skipped = sparse.skipped_blobs(repo, files.narrowed(paths))
        blobs = {path: skipped[path] for path in paths if path in skipped}
        read = zip(blobs, files.read_blobs(repo, list(blobs.values()), MAX_BYTES + 1), strict=True)
        return {path: data for path, data in read if data is not None and len(data) <= MAX_BYTES}
    except GitError:
        return {}
