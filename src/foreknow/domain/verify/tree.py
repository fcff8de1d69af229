"""The files that tests run on, and questions about their folders."""

import os
from collections.abc import Sequence

from foreknow.base import paths, textfile

_LARGEST = 2 << 20


class Tree:
    """The project itself, or a copy of it."""

    def __init__(self, root: str, files: Sequence[str], home: str = "") -> None:
        self.root = root
        self.home = home or root  # the project itself, which has the installed environments
        self.files = files
        self._by_name: dict[str, list[str]] = {}
        for path in files:
            self._by_name.setdefault(paths.basename(path), []).append(path)

    @property
    def is_copy(self) -> bool:
        return self.root != self.home

    def folders_with(self, *names: str) -> list[str]:
        return sorted({paths.folder(path) for name in names for path in self._by_name.get(name, ())})

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def has(self, *parts: str) -> bool:
        return os.path.exists(os.path.join(self.root, *parts))

    def first_file(self, folder: str, names: Sequence[str]) -> str:
        """The path of the first of these files that a folder has, or empty text."""
        return next((path for name in names if (path := paths.join(folder, name)) in self.named(name)), "")

    def resolve(self, folder: str, given: str) -> str | None:
        """The path from the root for one that is given in a folder. None if it lies outside or holds a variable."""
        if os.path.isabs(given):
            folder, given = "", os.path.relpath(given, self.root).replace(os.sep, "/")
        path = paths.join(folder, given)
        return None if "$" in path or "\0" in path or given.startswith("~") or path.split("/")[0] == ".." else path

    def text(self, *parts: str) -> str:
        path = os.path.join(self.root, *parts)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return ""
        with open(path, "rb") as file:
            return textfile.decode(file.read(_LARGEST)) or ""


def within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def is_at_or_below(path: str, folder: str) -> bool:
    return path == folder or within(path, folder)


def upwards(folder: str) -> list[str]:
    return [folder, *paths.ancestors(folder)]


def nearest(path: str, folders: Sequence[str]) -> str | None:
    """The deepest of the folders that hold a path."""
    return next((folder for folder in paths.ancestors(path) if folder in folders), None)


def outermost(folders: Sequence[str]) -> list[str]:
    return [folder for folder in folders if nearest(folder, folders) is None]
