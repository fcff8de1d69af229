"""Which changes in the work tree are a session's own."""

from collections.abc import Callable
from typing import NamedTuple

from foreknow.base.errors import GitError, NewerFormat, StoreError
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.sessions import baseline, edit_log, folder, identity

SESSION, WORKTREE = "session", "worktree"

Differ = Callable[[Repo, str], tuple[list[FileChange], list[Degraded]]]  # the work tree against a commit


class Work(NamedTuple):
    changes: list[FileChange]
    scope: str
    base: str  # the commit that they are measured from; empty before the first
    set_aside: list[str]  # changed, but before the session began or by another one
    degraded: list[Degraded]


def own(repo: Repo, session: str | None, differ: Differ | None = None) -> Work:
    """With None the environment names the session. Without a session or its baseline, all uncommitted work counts."""
    differ = differ or _all_changes
    gaps = []
    try:
        for candidate in identity.candidates() if session is None else [session]:
            if found := baseline.read(repo, candidate):
                return _since(repo, candidate, found, differ)
    except (GitError, NewerFormat, StoreError) as error:
        gaps = [Degraded("session", f"all uncommitted work counts, since the session's own is not known: {error}")]
    changes, degraded = differ(repo, repo.head)
    return Work(changes, WORKTREE, repo.head, [], [*gaps, *degraded])


def _since(repo: Repo, session: str, found: baseline.Baseline, differ: Differ) -> Work:
    base = repo.head
    if base != found.head:
        from foreknow.base.git import reflog

        base = reflog.before_own_commits(repo, found.head)
    changes, degraded = differ(repo, base)
    theirs = edit_log.claimed_by_others(repo, session, found.started) if changes else set()
    mine = {change.path: None if change.path in theirs else _part(repo, change, found) for change in changes}
    set_aside = [path for path, change in mine.items() if change is None]
    return Work([change for change in mine.values() if change], SESSION, base, set_aside, degraded)


def _part(repo: Repo, change: FileChange, found: baseline.Baseline) -> FileChange | None:
    """What is new in a change since the baseline."""
    if (dirt := found.dirt.get(change.path)) is None:
        return change
    if dirt.stamp == folder.stamp(repo.root, change.path):
        return None
    from foreknow.domain.sessions import lines

    # A stash, or a save that changed nothing, moves the stamp alone.
    return None if dirt.lines and dirt.lines == lines.checksums(change) else lines.without(change, dirt.lines)


def _all_changes(repo: Repo, base: str) -> tuple[list[FileChange], list[Degraded]]:
    from foreknow.base.git import work

    return work.changes(repo, base)
