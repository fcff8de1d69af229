"""What became of changes: the commits that followed one, and those that revert another."""

import os
import re
from typing import NamedTuple

from foreknow.base.git.repo import Repo


class Revert(NamedTuple):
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
    """False also for a commit that this clone lacks."""
    return not repo.start("merge-base", "--is-ancestor", "--end-of-options", commit, of).finish().status


def after(repo: Repo, commit: str) -> list[str]:
    """HEAD's own line since a commit, oldest first."""
    return repo.run("rev-list", "--first-parent", "--reverse", repo.head, f"^{commit}", "--").decode().split()


def reverts(repo: Repo, since: str, among: int) -> list[Revert]:
    """Newest first, among that many commits of HEAD that `since` lacks. To revert a revert is to reapply."""
    limits = (f"--max-count={among}", "--no-merges", "--ignore-missing", repo.head, *[f"^{since}"] * bool(since))
    output = repo.run("rev-list", "--format=%x00%H%x00%P%x00%s%x00%b%x00", *limits, "--")
    fields = output.decode("utf-8", "replace").split("\0")
    found = []
    for sha, parent, subject, body in zip(*(fields[at::5] for at in range(1, 5)), strict=True):
        reason, stamps = re.subn(r"This reverts commit \w{7,64}(?:, reversing\s+changes made to \w+)?\.?", "", body)
        is_revert = stamps or subject.startswith('Revert "')
        if parent and is_revert and not subject.startswith(('Revert "Revert "', 'Reapply "')):
            found.append(Revert(sha, parent, subject, re.sub(r"(?m)^[\w-]+-by: .*", "", reason).strip()))
    return found
