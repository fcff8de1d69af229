"""What typed names and diffs both resolve to."""

from typing import NamedTuple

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
