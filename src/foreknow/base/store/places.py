"""Where caches live."""

import os
import zlib
from collections.abc import Iterable, Sequence

_TOOLS = ("forge", "forgot")


def cache_folders(tool: str, root: str, git_dir: str | None) -> list[str]:
    """In order of preference: the git folder, then the user's cache for when that is absent or read-only."""
    spelled = os.fsencode(root)
    name = f"{os.path.basename(root)[:40]}-{zlib.crc32(spelled):08x}{zlib.adler32(spelled):08x}"
    fallback = os.path.join(_user_cache(), name, tool)
    return [os.path.join(git_dir, tool), fallback] if git_dir else [fallback]


def related_folders(folders: Sequence[str]) -> list[str]:
    """For `cache_folders`: those of both tools, in every work tree of the same repository. They need not exist."""
    homes = [os.path.dirname(folder) for folder in folders if os.path.basename(folder) in _TOOLS]
    homes += [os.path.dirname(above) for above in map(os.path.dirname, homes) if os.path.basename(above) == "worktrees"]
    homes += [linked for home in homes for linked in _entries(os.path.join(home, "worktrees"))]
    return [os.path.join(home, tool) for home in dict.fromkeys(homes) for tool in _TOOLS]


def user_folders() -> list[str]:
    """Those of every project in the user's cache folder."""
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
