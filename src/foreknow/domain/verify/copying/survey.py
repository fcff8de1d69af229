"""Lists what a copy takes from a folder that git does not track, and how much room that needs."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress

from foreknow.base.named_tuple import NamedTuple

_COST_OF_A_FILE = 4096  # bytes, so that very many small files also reach the limit
_CACHES = frozenset({".gradle", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
_INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", "vendor", ".tox", ".nox", ".yarn"})
# These tools find their output again by its old absolute paths, and build all of it when it is gone.
_MARKS_OF_REBUILT = (".rustc_info.json", "maven-status", "project.assets.json", "workspace-state.json")


class FileEntry(NamedTuple):
    path: str  # absolute
    status: os.stat_result
    is_installed: bool = False  # it is part of a dependency or an environment


class Survey(NamedTuple):
    """The entries to copy from one file or folder, and their size in bytes."""

    top: str
    entries: list[FileEntry]  # a folder comes before its contents
    size: int
    to_rebuild: list[str]

    @property
    def is_installed(self) -> bool:
        return any(entry.is_installed for entry in self.entries[:1])


def survey(top: str, limit: int, skipped: Collection[str] = ()) -> Survey:
    """Lists a file or folder, and stops once over `limit`. Leaves out `skipped`, caches and Cargo's build output."""
    entries, to_rebuild, size = [], [], 0
    waiting = [(top, "node_modules" in os.path.dirname(top).split(os.sep))]
    while waiting and size <= limit:
        path, is_installed = waiting.pop()
        name = os.path.basename(path)
        try:
            status = os.lstat(path)
        except OSError:
            continue
        if is_folder(status):
            if path in skipped or name in _CACHES or (name == "__pycache__" and not is_installed):
                continue
            names = listing(path)
            if not is_installed and any(mark in names for mark in _MARKS_OF_REBUILT):
                to_rebuild.append(path)
                continue
            is_installed = is_installed or name in _INSTALLED or "pyvenv.cfg" in names or "conda-meta" in names
            waiting += [(path + os.sep + inner, is_installed) for inner in names]
        elif name == ".git":  # it leads to a repository of the user's
            continue
        entries.append(FileEntry(path, status, is_installed))
        size += status.st_size + _COST_OF_A_FILE
    return Survey(top, entries, size, to_rebuild)


def listing(folder: str) -> list[str]:
    """Returns the names in a folder. Empty if it cannot be read, since the tests could not read it either."""
    with suppress(OSError):
        return os.listdir(folder)
    return []


def is_link(status: os.stat_result) -> bool:
    """Whether it is a symbolic link or a Windows junction."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)
