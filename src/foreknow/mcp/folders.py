"""Decides which folder a tool call is about."""

import os

from foreknow.base.errors import NoRepository, UsageError
from foreknow.base.git.repo import open_repo
from foreknow.base.git.work_trees import is_in_a_work_tree, work_tree_roots


def folder_for_call(served: str, requested: str) -> str:
    """`served`, or the folder that the call names. Raises UsageError unless that is in the served repository.

    Text in a repository can steer a model, so the argument must not open the rest of the disk.
    """
    _require_project_folder(served)
    folder = os.path.realpath(os.path.join(served, requested))
    if folder == os.path.realpath(served):
        return served
    try:
        repo = open_repo(served)
    except NoRepository:
        raise UsageError(f"repo must be {served}: this server's folder is in no git repository") from None
    if not is_in_a_work_tree(repo, folder):
        roots = ", ".join(work_tree_roots(repo))
        raise UsageError(
            f"repo must be a work tree of the served repository, and {requested} is none. They are: {roots}"
        )
    return folder


def _require_project_folder(folder: str) -> None:
    """Refuses the home and root folders, unless they are repositories: indexing them would never end.

    A host with one list of servers for all projects may start this one anywhere.
    """
    real = os.path.realpath(folder)
    is_home_or_root = real in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(real))
    if is_home_or_root and not os.path.exists(os.path.join(real, ".git")):
        raise UsageError(f"the server was started in {folder}, which is no project: set FORGE_ROOT, or give it --repo")
