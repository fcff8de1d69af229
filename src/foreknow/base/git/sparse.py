"""Tracked files that a sparse checkout, or the skip-worktree bit, keeps out of the work tree."""

from collections.abc import Sequence

from foreknow.base.git.files import REGULAR
from foreknow.base.git.repo import Repo, split_paths


def skipped_blobs(repo: Repo, among: Sequence[str] = ()) -> dict[str, str]:
    """The blob of each regular file for which git does not look at the work tree. The file may be there even so."""
    blobs = {}
    for entry in split_paths(repo.run("ls-files", "-z", "-t", "--stage", "--", *among)):
        if entry.startswith("S "):
            header, _, path = entry.partition("\t")
            _, mode, blob, _ = header.split(" ")
            if mode in REGULAR:
                blobs[path] = blob
    return blobs
