"""The work trees of a repository."""

import os

from foreknow.base.errors import NoRepository
from foreknow.base.git.repo import Repo, open_repo


def work_tree_roots(repo: Repo) -> list[str]:
    """The real path of each work tree that exists, starting with the repository's own."""
    lines = os.fsdecode(repo.run("worktree", "list", "--porcelain")).split("\n")
    listed = (os.path.realpath(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree "))
    return list(dict.fromkeys([repo.root, *(root for root in listed if os.path.exists(os.path.join(root, ".git")))]))


def is_in_a_work_tree(repo: Repo, folder: str) -> bool:
    """Whether a folder belongs to one of the repository's work trees, and not to another repository inside it."""
    roots, real = work_tree_roots(repo), os.path.join(os.path.realpath(folder), "")
    if not real.startswith(tuple(os.path.join(root, "") for root in roots)):  # so git runs in no stranger's folder
        return False
    try:
        found = open_repo(folder, repo.deadline)
    except NoRepository:
        return False
    return found.root in roots and found.common_dir == repo.common_dir
