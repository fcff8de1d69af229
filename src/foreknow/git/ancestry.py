"""Where commits stand: their parents, whether HEAD was pushed, and who makes the next one."""

import os

from foreknow.git.repo import Repo


def parents(repo: Repo) -> dict[str, list[str]]:
    """Of every commit of HEAD, merges included. Parents come before their children."""
    output = repo.run("--no-replace-objects", "rev-list", "--parents", "--topo-order", "--reverse", repo.head, "--")
    return {sha: rest for sha, *rest in map(str.split, output.decode().splitlines())}


def head_is_pushed(repo: Repo) -> bool:
    return not repo.run("rev-list", "--max-count=1", repo.head, "--not", "--remotes", "--")


def expect_author_email(repo: Repo) -> None:
    if not os.environ.get("GIT_AUTHOR_EMAIL"):
        repo.start_early("config", "user.email")


def author_email(repo: Repo) -> str:
    """Git sets the variable for a commit hook."""
    if given := os.environ.get("GIT_AUTHOR_EMAIL"):
        return given
    return repo.start("config", "user.email").finish().out.decode("utf-8", "surrogateescape").strip()
