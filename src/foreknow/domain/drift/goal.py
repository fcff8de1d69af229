"""The stored goal: plain text in `.forge/goal.md`, which a person may edit too."""

import os

from foreknow.base import textfile
from foreknow.base.errors import StoreError

PATH = ".forge/goal.md"
LONGEST = 16_000  # characters
_HEADING = "# Goal"


def read(root: str) -> str:
    """Empty for none. A link is not followed: a repository must not make another file's text pass for its goal."""
    path = _place(root)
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
    from foreknow.base.store.state import write_atomically

    _refuse_linked_folder(root)
    write_atomically(_place(root), f"{_HEADING}\n\n{goal.strip()}\n".encode("utf-8", "replace"))


def clear(root: str) -> bool:
    """Says whether there was one."""
    _refuse_linked_folder(root)
    try:
        os.remove(_place(root))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise StoreError(f"cannot remove {PATH}: {error.strerror}") from error
    if not os.listdir(folder := os.path.dirname(_place(root))):
        os.rmdir(folder)
    return True


def _place(root: str) -> str:
    return os.path.join(root, *PATH.split("/"))


def _is_linked(path: str) -> bool:
    return os.path.islink(path) or os.path.islink(os.path.dirname(path))


def _refuse_linked_folder(root: str) -> None:
    if os.path.islink(os.path.dirname(_place(root))):
        raise StoreError(".forge is a link, and no goal is kept through one")
