"""Finds the options of the `git commit` that runs this hook. Git does not tell a pre-commit hook."""

import os
import time
from collections.abc import Iterator, Sequence

from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple

_GLOBAL_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_LONG_WITH_VALUE = (
    *("--message", "--file", "--author", "--date", "--reuse-message", "--reedit-message", "--fixup", "--squash"),
    *("--template", "--trailer", "--cleanup", "--pathspec-from-file"),
)
_SHORT_WITH_VALUE, _SHORT_WITH_OPTIONAL_VALUE = "mFCct", "Su"
_JUST_NOW = 2  # seconds


class CommitInvocation(NamedTuple):
    """The options of `git commit` that matter to the check."""

    amends: bool = False
    fixup_target: str = ""  # the revision given to --fixup or --squash


def current_invocation(repo: Repo) -> CommitInvocation:
    """The options, from git's arguments in /proc, or else inferred from the author date. Defaults outside a hook."""
    if not (date := os.environ.get("GIT_AUTHOR_DATE")) or not repo.head:
        return CommitInvocation()
    for process, words in _ancestors():
        if words and os.path.basename(words[0]) == "git" and (arguments := _commit_arguments(words[1:])) is not None:
            # A hook may ask about another repository.
            return parse(arguments) if os.path.realpath(f"{process}/cwd") == repo.root else CommitInvocation()
    return CommitInvocation(amends=_keeps_the_date_of_head(repo, date))


def parse(arguments: Sequence[str]) -> CommitInvocation:
    """Reads the arguments of `git commit`, which accepts any unambiguous prefix of a long option."""
    amends, fixes = False, ""
    words = iter(arguments)
    for word in words:
        name, has_value, value = word.partition("=")
        if word in ("--", "--end-of-options"):
            break
        if not word.startswith("--"):
            letters = word[1:] if word.startswith("-") else ""
            first = next(
                (letter for letter in letters if letter in _SHORT_WITH_VALUE + _SHORT_WITH_OPTIONAL_VALUE), None
            )
            if first and first in _SHORT_WITH_VALUE and letters.index(first) == len(letters) - 1:
                next(words, "")
        elif "--amend".startswith(name) or "--no-amend".startswith(name):
            amends = "--amend".startswith(name)
        elif option := next((flag for flag in _LONG_WITH_VALUE if flag.startswith(name)), None):
            value = value if has_value else next(words, "")
            if option in ("--fixup", "--squash"):
                fixes = value.removeprefix("amend:").removeprefix("reword:")
    return CommitInvocation(amends, fixes)


def _commit_arguments(arguments: Sequence[str]) -> list[str] | None:
    """The arguments after `commit`, or None for another command. Git runs an alias as a new process, spelled out."""
    words = iter(arguments)
    for word in words:
        if word in _GLOBAL_WITH_VALUE:
            next(words, "")
        elif not word.startswith("-"):
            return list(words) if word == "commit" else None
    return None


def _ancestors() -> Iterator[tuple[str, list[str]]]:
    """The /proc folder and the arguments of each ancestor process, nearest first. Nothing without /proc."""
    pid = os.getppid()
    while pid > 0:
        process = f"/proc/{pid}"
        try:
            with open(f"{process}/cmdline", "rb") as arguments, open(f"{process}/stat", "rb") as status:
                words = os.fsdecode(arguments.read()).split("\0")[:-1]
                pid = int(status.read().rpartition(b")")[2].split()[1])
        except (OSError, ValueError, IndexError):
            return
        yield process, words


def _keeps_the_date_of_head(repo: Repo, date: str) -> bool:
    """Whether the new commit's date, which git exports as `@SECONDS ZONE`, is HEAD's, as in an amend.

    A script can make two commits in one second, so a date of just now proves nothing.
    """
    seconds = date.removeprefix("@").partition(" ")[0]
    if not (date.startswith("@") and seconds.isdecimal()) or abs(time.time() - int(seconds)) < _JUST_NOW:
        return False
    return repo.run("log", "--max-count=1", "--format=%at", repo.head, "--").strip() == seconds.encode()
