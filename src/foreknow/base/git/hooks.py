"""What installing a git hook needs to know: where git looks for hooks, and which files it ignores."""

import os
from collections.abc import Sequence

from foreknow.base.git.repo import Repo, split_paths


def folder(repo: Repo) -> str:
    """The folder of git's hooks. It follows `core.hooksPath`, and is the same for linked work trees."""
    answer = os.fsdecode(repo.run("rev-parse", "--git-path", "hooks")).removesuffix("\n")
    return os.path.realpath(os.path.join(repo.root, answer))


def ignored(repo: Repo, paths: Sequence[str]) -> set[str]:
    feed = b"".join(os.fsencode(path) + b"\0" for path in paths)
    done = repo.start("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", feed=feed).finish()
    return set(split_paths(done.out))
