"""The user's private folder under the system's temporary folder, which a sandbox leaves writable."""

import os
import stat


def candidates(root: str) -> list[str]:
    """The possible folders, best first. `/tmp` leads, since a sandbox may set a `TMPDIR` that a hook does not see."""
    if os.name == "nt":  # where the temporary folder is the user's own already
        parents, name = [os.environ.get("TEMP", "")], "foreknow"
    else:
        parents, name = ["/tmp", os.environ.get("TMPDIR", "")], f"foreknow-{os.getuid()}"
    folders = dict.fromkeys(os.path.join(os.path.normpath(parent), name) for parent in parents if os.path.isabs(parent))
    return [folder for folder in folders if not folder.startswith(os.path.join(root, ""))]


def is_private(folder: str) -> bool:
    """Whether the folder exists, is no link, and is open to this user alone. Anyone could have made it first."""
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    is_own = os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    return stat.S_ISDIR(status.st_mode) and is_own


def make(folder: str) -> bool:
    """Creates the folder if needed, and returns whether it is private and writable."""
    try:
        os.mkdir(folder, 0o700)
    except OSError:
        return is_private(folder) and os.access(folder, os.W_OK)
    return is_private(folder)
