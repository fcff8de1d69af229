"""Finds a repository and runs git in it, unaffected by the user's display settings."""

import os
from collections.abc import Iterator
from typing import Final

from foreknow.base import process
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import GitError, NoRepository, ProcessError

# A query runs no program that a repository names, fetches nothing and takes no lock.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "protocol.allow=never",
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_NEVER_INHERITED = ("GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
# Git sets these for a hook. They describe the hook's own repository and would damage any other.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # no files where there is a reftable


class Repo:
    """A repository, with the commit that counts as its HEAD. It is read-only: `at` and `within` give copies."""

    def __init__(self, root: str, git_dir: str, common_dir: str, head: str, env: dict[str, str], deadline: Deadline):
        self.root: Final = root
        self.git_dir: Final = git_dir  # this work tree's own
        self.common_dir: Final = common_dir  # shared by linked work trees
        self.head: Final = head  # empty before the first commit
        self.deadline: Final = deadline
        self._env = env
        self._started_early: dict[tuple[str, ...], process.Child] = {}
        self._config: dict[tuple[str, ...], list[str]] = {}

    def at(self, head: str) -> "Repo":
        """This repository with another commit as HEAD, such as the base of a branch."""
        return self._copy(head, self.deadline)

    def within(self, deadline: Deadline) -> "Repo":
        """This repository with another deadline for the git commands that it starts."""
        return self._copy(self.head, deadline)

    def _copy(self, head: str, deadline: Deadline) -> "Repo":
        copy = Repo(self.root, self.git_dir, self.common_dir, head, self._env, deadline)
        copy._started_early, copy._config = self._started_early, self._config
        return copy

    def start_early(self, *args: str) -> None:
        """Starts a command now. A later `start` or `run` with the same arguments takes it over."""
        self._started_early[args] = self.start(*args)

    def start(self, *args: str, feed: bytes = b"", deadline: Deadline | None = None) -> process.Child:
        """Starts git without waiting, so that the caller can work meanwhile. Pass the child to `collect`."""
        if early := self._started_early.pop(args, None):
            return early
        return process.Child(_command(self.root, args), self._env, feed, deadline or self.deadline)

    def run(self, *args: str, feed: bytes = b"") -> bytes:
        """Git's standard output. Raises GitError if it fails."""
        return collect(self.start(*args, feed=feed))

    def stream(self, *args: str, feed: bytes = b"", deadline: Deadline | None = None) -> Iterator[bytes]:
        """As `run`, but yields the output as it arrives."""
        child = self.start(*args, feed=feed, deadline=deadline)
        yield from child.chunks()
        if child.status:
            raise GitError(error_message(child.err))

    def config(self, *args: str) -> list[str]:
        """The entries that `git config -z` lists for these arguments. Git is asked once for each opened repository."""
        if args not in self._config:
            self._config[args] = split_paths(self.start("config", "-z", *args).finish().out)
        return self._config[args]

    def commit_of(self, revision: str) -> str:
        """The id of the commit that a revision names. Raises GitError if it names none."""
        done = self.start("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}").finish()
        if done.status:
            raise GitError(f"{revision!r} is not a commit of this repository")
        return done.out.decode().strip()

    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def operation_in_progress(self) -> str | None:
        """The unfinished "merge", "rebase", "cherry-pick" or "revert", if there is one."""
        for marker, operation in (_OPERATIONS | _OPERATION_REFS).items():
            if os.path.exists(os.path.join(self.git_dir, marker)):
                return operation
        if not self.has_reftable():
            return None
        queries = "".join(f"{ref} {operation}\n" for ref, operation in _OPERATION_REFS.items())
        answers = self.run("cat-file", "--batch-check=%(rest)", feed=queries.encode()).decode().splitlines()
        return next((answer for answer in answers if not answer.endswith(" missing")), None)

    def has_reftable(self) -> bool:
        """Whether refs are stored in a reftable, in which case only git can read HEAD, refs and reflogs."""
        return os.path.isdir(os.path.join(self.common_dir, "reftable"))


def collect(child: process.Child) -> bytes:
    """Waits for a command from `Repo.start`, and returns its output. Raises GitError if it fails."""
    done = child.finish()
    if done.status:
        raise GitError(error_message(done.err))
    return done.out


def split_paths(output: bytes) -> list[str]:
    """Splits NUL-terminated paths. Bytes that are not UTF-8 survive as surrogates, as in `os`."""
    return output.decode("utf-8", "surrogateescape").split("\0")[:-1]


def open_repo(folder: str = ".", deadline: Deadline = NEVER) -> Repo:
    """The repository that contains `folder`. Raises NoRepository if there is none.

    The variables that git sets for a hook, such as GIT_INDEX_FILE, apply only if they are about this repository.
    """
    if not os.path.isdir(folder):
        raise NoRepository(f"{folder} is not a folder")
    env = {name: value for name, value in os.environ.items() if name not in _NEVER_INHERITED} | _ENVIRONMENT
    inherited = {name: os.path.abspath(env.pop(name)) for name in _REPOSITORY_VARIABLES if env.get(name)}
    if not inherited:
        return _locate(folder, env, deadline)
    here = os.path.realpath(".")
    if "GIT_DIR" in inherited and "GIT_WORK_TREE" not in inherited:
        # With GIT_DIR alone, git takes the current folder for the top. A hook's script may have left the top.
        inherited["GIT_WORK_TREE"] = _nearest_top(here) or here
    if os.path.realpath(folder) == here and not _index_is_elsewhere(inherited):
        return _locate(folder, env | inherited, deadline)
    return _open_from_hook(folder, env, inherited, deadline)


def _open_from_hook(folder: str, env: dict[str, str], inherited: dict[str, str], deadline: Deadline) -> Repo:
    """Opens the repository of `folder`, with the inherited variables only if they belong to it."""
    try:
        repo = _locate(folder, env, deadline)
    except NoRepository:
        if "GIT_DIR" not in inherited or not _is_within(folder, inherited["GIT_WORK_TREE"]):
            raise
        return _locate(folder, env | inherited, deadline)
    index = os.environ.get("GIT_INDEX_FILE", "")
    if index:
        # Git gives a hook a path that is relative to the top of the work tree.
        inherited["GIT_INDEX_FILE"] = index = os.path.join(_nearest_top(os.path.realpath(".")) or ".", index)
    owner = inherited.get("GIT_DIR") or os.path.dirname(index)
    if not os.path.exists(os.path.join(owner, "HEAD")):  # an index kept outside any git folder
        is_same_repository = _nearest_top(os.path.realpath(".")) == repo.root
    else:
        is_same_repository = os.path.realpath(owner) == repo.git_dir
    if is_same_repository:
        inherited.pop("GIT_WORK_TREE", None)
        inherited.pop("GIT_DIR", None)
        return Repo(repo.root, repo.git_dir, repo.common_dir, repo.head, env | inherited, deadline)
    return repo


def _index_is_elsewhere(inherited: dict[str, str]) -> bool:
    """Whether a hook's script may have moved to another folder, or another repository, before calling us."""
    index = inherited.get("GIT_INDEX_FILE")
    home = inherited.get("GIT_DIR") or os.path.abspath(".git")
    return index is not None and os.path.dirname(index) != home


def _nearest_top(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder


def _is_within(folder: str, top: str) -> bool:
    return os.path.join(os.path.realpath(folder), "").startswith(os.path.join(os.path.realpath(top), ""))


def _locate(folder: str, env: dict[str, str], deadline: Deadline) -> Repo:
    def rev_parse(*flags: str) -> str:
        try:
            done = process.run(_command(folder, ("rev-parse", *flags)), env, deadline=deadline)
        except ProcessError as error:
            raise NoRepository(str(error)) from error
        if done.status > 1:  # 1 only says that HEAD is unborn
            error_type = NoRepository if b"not a git repository" in done.err else GitError
            raise error_type(error_message(done.err))
        return os.fsdecode(done.out) + ("\n" if done.status else "")

    flags = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
    *folders, head, _ = rev_parse(*flags, "--verify", "--quiet", "HEAD").split("\n")
    if len(folders) != len(flags):  # a folder's name holds a newline
        folders = [rev_parse(flag)[:-1] for flag in flags]
    root, git_dir, common_dir = (os.path.realpath(os.path.join(folder, found_folder)) for found_folder in folders)
    return Repo(root, git_dir, common_dir, head, env, deadline)


def _command(folder: str, args: tuple[str, ...]) -> list[str]:
    return ["git", "-C", folder, *(word for setting in _SETTINGS for word in ("-c", setting)), *args]


def error_message(stderr: bytes) -> str:
    """The line of git's standard error that says what went wrong."""
    lines = stderr.decode("utf-8", "replace").strip().splitlines() or ["failed"]
    fatal = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
    return f"git: {fatal.removeprefix('fatal: ')}"
