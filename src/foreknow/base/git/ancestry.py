"""Facts about commits: their parents, whether HEAD was pushed, and the author of the next one."""

import os

from foreknow.base.git.repo import Repo, split_paths


def parents(repo: Repo) -> dict[str, list[str]]:
    """The parents of every commit of HEAD, merges included. Parents come before their children."""
    output = repo.run("--no-replace-objects", "rev-list", "--parents", "--topo-order", "--reverse", repo.head, "--")
    return {sha: rest for sha, *rest in map(str.split, output.decode().splitlines())}


def parents_of_head(repo: Repo) -> list[str]:
    """The parents that HEAD's commit object names, including those that a shallow clone lacks."""
    header = repo.run("cat-file", "commit", repo.head).partition(b"\n\n")[0]
    return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]


def paths_changed_by(repo: Repo, commit: str) -> list[str]:
    return split_paths(repo.run("diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit))


def head_is_pushed(repo: Repo) -> bool:
    return not repo.run("rev-list", "--max-count=1", repo.head, "--not", "--remotes", "--")


def prefetch_author_email(repo: Repo) -> None:
    """Starts the command of `author_email` now, so that git works while the caller does."""
    if not os.environ.get("GIT_AUTHOR_EMAIL"):
        repo.start_early("config", "user.email")


def author_email(repo: Repo) -> str:
    """The next commit's author: from the variable that git sets for a commit hook, or else from `user.email`."""
    if given := os.environ.get("GIT_AUTHOR_EMAIL"):
        return given
    return repo.start("config", "user.email").finish().out.decode("utf-8", "surrogateescape").strip()
