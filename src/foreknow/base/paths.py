"""Repository paths: relative to the root, with `/`."""

import os
from collections.abc import Iterable

LEDGER = ".forge/ledger/"  # it speaks of the code, and is no part of it


def relative(root: str, given: str, start: str) -> str | None:
    """A path as the user typed it in the folder `start`, or None if it is outside `root`.

    Folders that are links are followed. The last part is not, since git tracks the link itself.
    """
    head, tail = os.path.split(os.path.join(start, given))
    full = os.path.normpath(os.path.join(os.path.realpath(head), tail))
    if os.path.isdir(full):
        full = os.path.realpath(full)
    if full == root:
        return ""
    prefix = os.path.join(root, "")
    return full[len(prefix) :].replace(os.sep, "/") if full.startswith(prefix) else None


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def suffix(path: str) -> str:
    """The extension without its dot."""
    _, dot, extension = basename(path).rpartition(".")
    return extension if dot else ""


def stem(path: str) -> str:
    name = basename(path)
    return name.rpartition(".")[0] or name


def ancestors(path: str) -> list[str]:
    """The folders above a path, nearest first. The last is the root, as ""."""
    found = []
    while path:
        path = path.rpartition("/")[0]
        found.append(path)
    return found


def folders_of(files: Iterable[str]) -> set[str]:
    """All that lie above these files, but for the root."""
    found: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def join(start: str, *rest: str) -> str:
    """Joins and resolves `.` and `..`. A path that leaves the root keeps its leading `..`, so no file has it."""
    parts: list[str] = []
    for part in "/".join((start, *rest)).split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def shared_depth(one: str, other: str) -> int:
    """How many leading folders two paths have in common."""
    depth = 0
    for mine, theirs in zip(one.split("/")[:-1], other.split("/")[:-1], strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth
