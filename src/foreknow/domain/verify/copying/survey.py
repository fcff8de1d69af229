"""Lists what a copy takes from a folder that git does not track, and how much room that needs."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

_COST_OF_A_FILE = 4096  # bytes, so that very many small files also reach the limit
_CACHES = frozenset({".gradle", ".mypy_cache", ".pytest_cache", ".ruff_cache"})
_INSTALLED = frozenset({"node_modules", "bower_components", "site-packages", "vendor", ".tox", ".nox", ".yarn"})
# These tools find their output again by its old absolute paths, and build all of it when it is gone.
_MARKS_OF_REBUILT = (".rustc_info.json", "maven-status", "project.assets.json")


class Entry(NamedTuple):
    path: str  # absolute
    about: os.stat_result
    is_installed: bool = False  # it is part of a dependency or an environment


class Survey(NamedTuple):
    top: str
    entries: list[Entry]  # a folder comes before what it holds
    size: int
    to_rebuild: list[str]

    @property
    def is_installed(self) -> bool:
        return any(entry.is_installed for entry in self.entries[:1])


def survey(top: str, limit: int, skipped: Collection[str] = ()) -> Survey:
    """Stops once the size is over the limit. Leaves out the folders in `skipped`, caches and what Cargo builds."""
    entries, to_rebuild, size = [], [], 0
    waiting = [(top, "node_modules" in os.path.dirname(top).split(os.sep))]
    while waiting and size <= limit:
        path, is_installed = waiting.pop()
        name = os.path.basename(path)
        try:
            about = os.lstat(path)
        except OSError:
            continue
        if is_folder(about):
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
        entries.append(Entry(path, about, is_installed))
        size += about.st_size + _COST_OF_A_FILE
    return Survey(top, entries, size, to_rebuild)


def listing(folder: str) -> list[str]:
    """Empty for a folder that cannot be read, since the tests could not read it either."""
    with suppress(OSError):
        return os.listdir(folder)
    return []


def is_link(about: os.stat_result) -> bool:
    """A Windows junction counts too."""
    return stat.S_ISLNK(about.st_mode) or getattr(about, "st_reparse_tag", 0) == 0xA0000003


def is_folder(about: os.stat_result) -> bool:
    return stat.S_ISDIR(about.st_mode) and not is_link(about)
