"""Compares files with the time stamps in git's index, to find with one quick command which may have changed."""

import os
from collections.abc import Iterable, Sequence

from foreknow.base.git.repo import Repo

_NANOSECONDS = 10**9


def possibly_changed(repo: Repo, paths: Iterable[str], among: Sequence[str]) -> list[str]:
    """The paths that are not in the index, or were touched since. If git changes its listing's format, all are."""
    listing = b"\n" + repo.run("ls-files", "-z", "--debug", "--", *among)
    return [path for path in paths if not _matches_index(listing, repo.root, path)]


def _matches_index(listing: bytes, root: str, path: str) -> bool:
    try:
        stat = os.lstat(os.path.join(root, path))
    except OSError:
        return False
    times = (*divmod(stat.st_ctime_ns, _NANOSECONDS), *divmod(stat.st_mtime_ns, _NANOSECONDS))
    position = listing.find(b"\n%s\0  ctime: %d:%d\n  mtime: %d:%d\n" % (os.fsencode(path), *times))
    return position >= 0 and listing.startswith(
        b"size: %d\t" % stat.st_size, listing.find(b"size: ", listing.index(0, position))
    )
