"""Records that several layers share."""

from collections.abc import Callable

from foreknow.base.named_tuple import NamedTuple

LARGEST_MESSAGE = 32 << 20  # bytes, of a hook's input or an MCP request

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and how much there is


class Degraded(NamedTuple):
    """Something that was skipped or cut short. Results list these, so that a partial one never looks complete."""

    code: str
    detail: str


class Hunk(NamedTuple):
    """Adjacent changed lines. A side with no lines starts at the line before the gap."""

    old_start: int
    new_start: int
    removed: list[str]
    added: list[str]


class FileChange(NamedTuple):
    """One file of a diff."""

    status: str  # git's letter: A, D, M, R, T or U
    path: str
    old_path: str  # differs from path only in a rename
    old_blob: str  # empty for an added file
    new_blob: str  # empty for a deleted file, and where the new text is only in the work tree
    hunks: list[Hunk]
