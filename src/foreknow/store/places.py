"""Where caches live."""

import os
import zlib


def cache_folders(tool: str, root: str, git_dir: str | None) -> list[str]:
    """In order of preference: the git folder, then the user's cache for when that is absent or read-only."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    spelled = os.fsencode(root)
    name = f"{os.path.basename(root)[:40]}-{zlib.crc32(spelled):08x}{zlib.adler32(spelled):08x}"
    fallback = os.path.join(home, "foreknow", name, tool)
    return [os.path.join(git_dir, tool), fallback] if git_dir else [fallback]
