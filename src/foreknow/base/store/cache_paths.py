"""The folders and files that hold caches."""

import os
import zlib
from collections.abc import Iterable, Sequence

_TOOLS = ("forge", "forgot")


def cache_folders(tool: str, root: str, git_dir: str | None) -> list[str]:
    """A tool's cache folders, best first: in the git folder, then in the user's cache folder as a fallback."""
    root_bytes = os.fsencode(root)
    name = f"{os.path.basename(root)[:40]}-{zlib.crc32(root_bytes):08x}{zlib.adler32(root_bytes):08x}"
    fallback = os.path.join(_user_cache(), name, tool)
    return [os.path.join(git_dir, tool), fallback] if git_dir else [fallback]


def related_folders(folders: Sequence[str]) -> list[str]:
    """Given `cache_folders`, those of both tools in every work tree of the repository. They need not exist."""
    git_dirs = [os.path.dirname(folder) for folder in folders if os.path.basename(folder) in _TOOLS]
    git_dirs += [
        os.path.dirname(above) for above in map(os.path.dirname, git_dirs) if os.path.basename(above) == "worktrees"
    ]
    git_dirs += [linked for git_dir in git_dirs for linked in _entries(os.path.join(git_dir, "worktrees"))]
    return [os.path.join(git_dir, tool) for git_dir in dict.fromkeys(git_dirs) for tool in _TOOLS]


def user_folders() -> list[str]:
    """The cache folders of every project in the user's cache folder."""
    return [os.path.join(project, tool) for project in _entries(_user_cache()) for tool in _TOOLS]


def cache_files(folders: Iterable[str]) -> list[str]:
    return [path for folder in dict.fromkeys(folders) for path in _entries(folder) if path.endswith(".sqlite")]


def _user_cache() -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "foreknow")


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
