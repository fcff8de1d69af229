"""Finds which changes in the work tree belong to one session."""

from collections.abc import Callable

from foreknow.base.errors import GitError, NewerFormat, StoreError
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.sessions import baseline, edit_log, folder, identity

SESSION, WORKTREE = "session", "worktree"

Differ = Callable[[Repo, str], tuple[list[FileChange], list[Degraded]]]  # the work tree against a commit


class SessionWork(NamedTuple):
    """The changes that count as a session's own."""

    changes: list[FileChange]
    scope: str  # SESSION, or WORKTREE if all uncommitted work counts
    base: str  # the commit that they are measured from; empty before the first
    set_aside: list[str]  # changed, but before the session began or by another one
    degraded: list[Degraded]


def session_changes(repo: Repo, session: str | None, differ: Differ | None = None) -> SessionWork:
    """The session's own changes. If `session` is None, it is taken from the environment.

    Without a session or its baseline, all uncommitted work counts.
    """
    differ = differ or _all_changes
    notes = []
    try:
        for candidate in identity.candidates() if session is None else [session]:
            if start := baseline.read(repo, candidate):
                return _since_baseline(repo, candidate, start, differ)
    except (GitError, NewerFormat, StoreError) as error:
        notes = [Degraded("session", f"all uncommitted work counts, since the session's own is not known: {error}")]
    changes, degraded = differ(repo, repo.head)
    return SessionWork(changes, WORKTREE, repo.head, [], [*notes, *degraded])


def _since_baseline(repo: Repo, session: str, start: baseline.Baseline, differ: Differ) -> SessionWork:
    base = repo.head
    if base != start.head:
        from foreknow.base.git import reflog

        base = reflog.before_own_commits(repo, start.head)
    changes, degraded = differ(repo, base)
    by_others = edit_log.changed_by_others(repo, session, start.started) if changes else set()
    own_parts = {
        change.path: None if change.path in by_others else _new_part(repo, change, start) for change in changes
    }
    set_aside = [path for path, change in own_parts.items() if change is None]
    return SessionWork([change for change in own_parts.values() if change], SESSION, base, set_aside, degraded)


def _new_part(repo: Repo, change: FileChange, start: baseline.Baseline) -> FileChange | None:
    """The part of a change that was made since the baseline, or None if there is none."""
    if (before := start.uncommitted.get(change.path)) is None:
        return change
    if before.stamp == folder.file_stamp(repo.root, change.path):
        return None
    from foreknow.domain.sessions import changed_lines

    # A stash, or a save that changed nothing, alters only the stamp.
    if before.checksums and before.checksums == changed_lines.checksums(change):
        return None
    return changed_lines.without(change, before.checksums)


def _all_changes(repo: Repo, base: str) -> tuple[list[FileChange], list[Degraded]]:
    from foreknow.base.git import work_tree_diff

    return work_tree_diff.changes(repo, base)
