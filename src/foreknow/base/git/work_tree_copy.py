"""Git operations for a temporary copy of the work tree. The user's repository is only read."""

import os
import shutil
from collections.abc import Sequence

from foreknow.base import process
from foreknow.base.errors import GitError
from foreknow.base.git.diff import without_filters
from foreknow.base.git.repo import Repo, error_message, open_repo, split_paths
from foreknow.base.git.state import CodeState

_CHECKOUT_SETTINGS = r"^core\.(autocrlf|eol|symlinks|filemode)$"


def differences(repo: Repo, state: CodeState, commit: str) -> dict[str, str]:
    """Each path whose content differs from a commit's, with its `MODE ID` in that commit, or "" if it is new."""
    suspects, at_commit = set(state.changed), {}
    if commit != repo.head:
        suspects.update(
            split_paths(repo.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, repo.head))
        )
    for entry in split_paths(repo.run("ls-tree", "-r", "-z", "--full-tree", commit)) if commit and suspects else ():
        header, _, path = entry.partition("\t")
        if path in suspects:
            mode, _, blob = header.split(" ")
            at_commit[path] = f"{mode} {blob}"
    return {
        path: at_commit.get(path, "") for path in sorted(suspects) if at_commit.get(path) != state.entries.get(path)
    }


def make_repository(repo: Repo, folder: str, commit: str) -> None:
    """Makes `folder` a repository at `commit`, since tests may run git. It shares only the original's objects."""
    # The refs are written as files below, whichever format is the default or the original's.
    formats = {"GIT_DEFAULT_REF_FORMAT": "files", "GIT_DEFAULT_HASH": "sha256" if len(commit) == 64 else "sha1"}
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | formats
    if (done := process.run(["git", "init", "--quiet", "--template=", folder], env)).status:
        raise GitError(error_message(done.err))
    if not commit:
        return
    git_dir = os.path.join(folder, ".git")
    written = {
        "objects/info/alternates": os.fsencode(os.path.join(repo.common_dir, "objects")) + b"\n",
        "packed-refs": repo.run(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"
        ),
        "HEAD": f"{commit}\n".encode(),
    }
    for name, data in written.items():
        with open(os.path.join(git_dir, name), "wb") as file:
            file.write(data)
    os.makedirs(os.path.join(git_dir, "info"), exist_ok=True)
    for name in ("shallow", "info/exclude", "info/attributes"):
        if os.path.isfile(source := os.path.join(repo.common_dir, name)):
            shutil.copyfile(source, os.path.join(git_dir, name))
    copy = _open_copy(folder)
    for entry in repo.config("--get-regexp", _CHECKOUT_SETTINGS):
        key, _, value = entry.partition("\n")
        copy.run("config", key, value or "true")
    copy.run("-c", f"core.hooksPath={os.devnull}", "read-tree", commit)


def check_out(folder: str, paths: Sequence[str]) -> None:
    """Writes files of a copy as its commit has them, with the line ends of a checkout. No filter is run."""
    copy = _open_copy(folder)
    unfiltered = [word.replace(".clean=", ".smudge=") for word in without_filters(copy)]
    copy.run(
        *unfiltered,
        "checkout-index",
        "--force",
        "-z",
        "--stdin",
        feed=b"".join(os.fsencode(path) + b"\0" for path in paths),
    )


def _open_copy(folder: str) -> Repo:
    copy = open_repo(folder)
    if copy.git_dir != os.path.realpath(os.path.join(folder, ".git")):
        raise GitError(f"git does not take {folder} for a repository")
    return copy
