"""Finds what happened after a commit: whether it is still on the branch, what followed it, and reverts."""

import os
import re

from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple


class Revert(NamedTuple):
    """A commit that reverts another."""

    sha: str
    parent: str
    subject: str
    reason: str  # whatever its author added to git's own message


def branch(repo: Repo) -> str:
    """What HEAD points at, as its file spells it: `ref: NAME`, or a commit."""
    if repo.has_reftable():
        name = os.fsdecode(repo.start("symbolic-ref", "--quiet", "HEAD").finish().out.strip())
        return f"ref: {name}" if name else repo.head
    try:
        with open(os.path.join(repo.git_dir, "HEAD"), "rb") as file:
            return os.fsdecode(file.read().strip())
    except OSError:
        return ""


def is_ancestor(repo: Repo, commit: str, of: str) -> bool:
    """Whether `commit` is an ancestor of `of`. False also for a commit that this clone lacks."""
    return not repo.start("merge-base", "--is-ancestor", "--end-of-options", commit, of).finish().status


def commits_after(repo: Repo, commit: str) -> list[str]:
    """The ids of HEAD's first-parent commits since `commit`, oldest first."""
    return repo.run("rev-list", "--first-parent", "--reverse", repo.head, f"^{commit}", "--").decode().split()


def reverts(repo: Repo, since: str, among: int) -> list[Revert]:
    """The reverts in the newest `among` commits that `since` lacks, newest first. A revert of a revert is not one."""
    limits = (f"--max-count={among}", "--no-merges", "--ignore-missing", repo.head, *[f"^{since}"] * bool(since))
    output = repo.run("rev-list", "--format=%x00%H%x00%P%x00%s%x00%b%x00", *limits, "--")
    fields = output.decode("utf-8", "replace").split("\0")
    revert_commits = []
    for sha, parent, subject, body in zip(*(fields[column::5] for column in range(1, 5)), strict=True):
        reason, revert_lines = re.subn(
            r"This reverts commit \w{7,64}(?:, reversing\s+changes made to \w+)?\.?", "", body
        )
        is_revert = revert_lines or subject.startswith('Revert "')
        if parent and is_revert and not subject.startswith(('Revert "Revert "', 'Reapply "')):
            revert_commits.append(Revert(sha, parent, subject, re.sub(r"(?m)^[\w-]+-by: .*", "", reason).strip()))
    return revert_commits
