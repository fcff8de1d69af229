"""Helpers for repository paths, which are relative to the root and use `/`."""

import os
from collections.abc import Iterable

LEDGER = ".forge/ledger/"  # notes about the code, which do not count as code


def relative(root: str, given: str, start: str) -> str | None:
    """The repository path for a path typed in the folder `start`, or None if it is outside `root`.

    Links to folders are followed. A link to a file is not, since git tracks the link itself.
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
    folders = []
    while path:
        path = path.rpartition("/")[0]
        folders.append(path)
    return folders


def folders_of(files: Iterable[str]) -> set[str]:
    """Every folder above any of these files, except the root."""
    folders: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def join(start: str, *rest: str) -> str:
    """Joins and resolves `.` and `..`. A path that leaves the root keeps its leading `..`, so no file has it."""
    parts: list[str] = []
    for part in "/".join((start, *rest)).split("/"):
        if part == ".." and parts and parts[-1] != "..":
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return "/".join(parts)


def shared_depth(first: str, second: str) -> int:
    """How many leading folders two paths have in common."""
    depth = 0
    for first_folder, second_folder in zip(first.split("/")[:-1], second.split("/")[:-1], strict=False):
        if first_folder != second_folder:
            break
        depth += 1
    return depth
