"""Reads and writes the stored goal: plain text in `.forge/goal.md`, which a person may edit too."""

import os

from foreknow.base import textfile
from foreknow.base.errors import StoreError
from foreknow.base.store.state import write_atomically

PATH = ".forge/goal.md"
LONGEST = 16_000  # characters
_HEADING = "# Goal"


def read(root: str) -> str:
    """The goal, or "" for none. A link is not followed, so a repository cannot pass another file off as its goal."""
    path = _goal_path(root)
    if not os.path.isfile(path) or _is_linked(path):
        return ""
    try:
        with open(path, "rb") as file:
            text = textfile.decode_any(file.read(4 * LONGEST + 64))
    except OSError as error:
        raise StoreError(f"cannot read {PATH}: {error.strerror}") from error
    if text is None:
        raise StoreError(f"{PATH} is not text; `forge anchor clear` removes it")
    first, _, rest = text.strip().partition("\n")
    return (rest if first.strip().lower() == _HEADING.lower() else text).strip()[:LONGEST]


def write(root: str, goal: str) -> None:
    _refuse_linked_folder(root)
    write_atomically(_goal_path(root), f"{_HEADING}\n\n{goal.strip()}\n".encode("utf-8", "replace"))


def clear(root: str) -> bool:
    """Removes the goal, and returns whether there was one."""
    _refuse_linked_folder(root)
    try:
        os.remove(_goal_path(root))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise StoreError(f"cannot remove {PATH}: {error.strerror}") from error
    if not os.listdir(folder := os.path.dirname(_goal_path(root))):
        os.rmdir(folder)
    return True


def _goal_path(root: str) -> str:
    return os.path.join(root, *PATH.split("/"))


def _is_linked(path: str) -> bool:
    return os.path.islink(path) or os.path.islink(os.path.dirname(path))


def _refuse_linked_folder(root: str) -> None:
    if os.path.islink(os.path.dirname(_goal_path(root))):
        raise StoreError(".forge is a link, and no goal is kept through one")
