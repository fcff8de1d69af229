"""`Tree`, the project's files as test discovery sees them, and helpers for paths from its root."""

import os
from collections.abc import Sequence

from foreknow.base import paths, textfile

_MAX_BYTES = 2 << 20


class Tree:
    """The files of the project, or of a copy of it."""

    def __init__(self, root: str, files: Sequence[str], original_root: str = "") -> None:
        self.root = root
        self.original_root = original_root or root  # the original's root, which has the installed environments
        self.files = files
        self._by_name: dict[str, list[str]] = {}
        for path in files:
            self._by_name.setdefault(paths.basename(path), []).append(path)

    @property
    def is_copy(self) -> bool:
        return self.root != self.original_root

    def folders_with(self, *names: str) -> list[str]:
        """Returns the folders that have a file with one of these names, sorted."""
        return sorted({paths.folder(path) for name in names for path in self._by_name.get(name, ())})

    def named(self, name: str) -> list[str]:
        """Returns the paths of the files with this base name."""
        return self._by_name.get(name, [])

    def has(self, *parts: str) -> bool:
        """Whether a path exists on disk, even if git ignores it."""
        return os.path.exists(os.path.join(self.root, *parts))

    def first_file(self, folder: str, names: Sequence[str]) -> str:
        """Returns the path of the first of these files that a folder has, or an empty string."""
        return next((path for name in names if (path := paths.join(folder, name)) in self.named(name)), "")

    def resolve(self, folder: str, given: str) -> str | None:
        """Returns `given`, a path relative to `folder`, as one from the root.

        None if it is outside or has a variable.
        """
        if os.path.isabs(given):
            folder, given = "", os.path.relpath(given, self.root).replace(os.sep, "/")
        path = paths.join(folder, given)
        return None if "$" in path or "\0" in path or given.startswith("~") or path.split("/")[0] == ".." else path

    def text(self, *parts: str) -> str:
        """Returns the first 2 MB of a file as text, or an empty string if it cannot be read."""
        path = os.path.join(self.root, *parts)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return ""
        with open(path, "rb") as file:
            return textfile.decode(file.read(_MAX_BYTES)) or ""


def within(path: str, folder: str) -> bool:
    """Whether a path is strictly below a folder. Every path is within the root, which is the empty string."""
    return not folder or path.startswith(f"{folder}/")


def is_at_or_below(path: str, folder: str) -> bool:
    return path == folder or within(path, folder)


def upwards(folder: str) -> list[str]:
    """Returns a folder and its ancestors, nearest first."""
    return [folder, *paths.ancestors(folder)]


def nearest(path: str, folders: Sequence[str]) -> str | None:
    """Returns the deepest of the folders that contain a path, or None."""
    return next((folder for folder in paths.ancestors(path) if folder in folders), None)


def outermost(folders: Sequence[str]) -> list[str]:
    """Returns the folders that are inside none of the others."""
    return [folder for folder in folders if nearest(folder, folders) is None]
