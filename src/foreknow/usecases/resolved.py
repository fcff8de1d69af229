"""What typed names and diffs both resolve to."""

import os
from typing import NamedTuple

from foreknow import textfile
from foreknow.graph.reach import Target
from foreknow.graph.snapshots import bytes_of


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
    """Of a file that the atlas has read."""
    try:
        data = bytes_of(os.path.join(root, path))
    except OSError:
        return None
    return None if data is None else textfile.decode(data)
