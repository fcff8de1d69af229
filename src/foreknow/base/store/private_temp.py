"""A folder of the user's own under the temporary folder, which a sandbox leaves writable."""

import os
import stat


def candidates(root: str) -> list[str]:
    """In order of preference. `/tmp` comes first, since a sandbox may set a `TMPDIR` that a hook does not know."""
    if os.name == "nt":  # where the temporary folder is the user's own already
        tops, name = [os.environ.get("TEMP", "")], "foreknow"
    else:
        tops, name = ["/tmp", os.environ.get("TMPDIR", "")], f"foreknow-{os.getuid()}"
    folders = dict.fromkeys(os.path.join(os.path.normpath(top), name) for top in tops if os.path.isabs(top))
    return [folder for folder in folders if not folder.startswith(os.path.join(root, ""))]


def is_private(folder: str) -> bool:
    """False for a folder that is absent, a link, another user's, or open to others: anyone may make that name first."""
    try:
        about = os.lstat(folder)
    except OSError:
        return False
    is_own = os.name == "nt" or (about.st_uid == os.getuid() and not about.st_mode & 0o077)
    return stat.S_ISDIR(about.st_mode) and is_own


def make(folder: str) -> bool:
    """Whether the folder is now there, private and writable."""
    try:
        os.mkdir(folder, 0o700)
    except OSError:
        return is_private(folder) and os.access(folder, os.W_OK)
    return is_private(folder)
