"""Lists every path in the work tree, ignored or not."""

from foreknow.base.git.repo import Repo, split_paths
from foreknow.base.named_tuple import NamedTuple


class AllPaths(NamedTuple):
    """The paths of a work tree, by what git knows of them."""

    tracked: list[str]
    others: list[str]  # files, whether ignored or not
    folders: list[str]  # submodules and folders without tracked files, which git has not looked into


def list_all_paths(repo: Repo) -> AllPaths:
    listing = AllPaths([], [], [])
    for entry in split_paths(repo.run("ls-files", "-z", "-t", "--stage", "--others", "--directory")):
        if entry.startswith("? "):
            (listing.folders if entry.endswith("/") else listing.others).append(entry[2:].rstrip("/"))
        else:
            (listing.folders if entry[2:8] == "160000" else listing.tracked).append(entry.partition("\t")[2])
    return listing
