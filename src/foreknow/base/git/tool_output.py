"""Recognises what tools leave in a work tree: environments, installed packages, caches and build folders.

Unless it is tracked, it is not part of the code, even if git does not ignore it.
"""

import os
from collections.abc import Callable, Iterable

NAMES = frozenset(
    {".git", ".DS_Store", "node_modules", "bower_components", "site-packages", "__pycache__", "__pypackages__"}
    | {".coverage", ".eggs", ".hypothesis", ".mypy_cache", ".nox", ".pytest_cache", ".ruff_cache", ".tox"}
    | {".angular", ".next", ".nuxt", ".parcel-cache", ".pnpm-store", ".svelte-kit", ".turbo"}
    | {".dart_tool", ".gradle", ".terraform"}
)
# A folder may have any name, so it is recognised by what its tool writes into it.
_MARKERS = (
    *("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "maven-status", "project.assets.json"),
    *("CMakeCache.txt", "meson-private", "workspace-state.json", "composer/installed.json"),
)
_BUNDLER = "/vendor/bundle"


def holds_output(folder: str) -> bool:
    """Whether a tool made this folder, judged by its name and by its entries."""
    return _has_output_name(folder) or _has_marker(folder)


def without_output(root: str, untracked: Iterable[str], has_tracked_files: Callable[[str], bool]) -> list[str]:
    """The untracked paths that are the project's own.

    A tool may write into a folder of sources, as `cmake .` does, so a marker counts only where nothing is tracked.
    """
    is_output_by_folder = {"": False}

    def is_output(folder: str) -> bool:
        if folder not in is_output_by_folder:
            full = os.path.join(root, folder)
            is_output_by_folder[folder] = (
                is_output(folder.rpartition("/")[0])
                or _has_output_name(full)
                or (_has_marker(full) and not has_tracked_files(folder))
            )
        return is_output_by_folder[folder]

    parts = ((path, *path.rpartition("/")[::2]) for path in untracked)
    return [path for path, folder, name in parts if name not in NAMES and not is_output(folder)]


def _has_output_name(folder: str) -> bool:
    name = os.path.basename(folder)
    return name in NAMES or name.endswith(".egg-info") or folder.replace(os.sep, "/").endswith(_BUNDLER)


def _has_marker(folder: str) -> bool:
    return any(os.access(f"{folder}/{marker}", os.F_OK) for marker in _MARKERS)
