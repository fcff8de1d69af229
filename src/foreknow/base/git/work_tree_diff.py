"""Reads all uncommitted work as changes: to tracked files, staged or not, and untracked files."""

from collections.abc import Sequence

from foreknow.base.git import diff, files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange

_MOST_FILES_READ = 500
_MOST_LINES_READ = 200_000


def changes(repo: Repo, base: str, among: Sequence[str] = ()) -> tuple[list[FileChange], list[Degraded]]:
    """The changes against `base` in path order, and a notice if some untracked files were too many to read.

    An empty `base` stands for the state before the first commit.
    """
    all_changes = diff.uncommitted(repo, base or repo.empty_tree(), among)
    listed = {change.path for change in all_changes}  # after `git rm --cached`, a file is both deleted and untracked
    untracked = [] if among and listed.issuperset(among) else files.untracked(repo, among)
    read = lines = unread = 0
    for path in untracked:
        if path in listed:
            continue
        if read < _MOST_FILES_READ and lines < _MOST_LINES_READ:
            all_changes.append(change := diff.as_added(repo, path))
            read, lines = read + 1, lines + sum(len(hunk.added) for hunk in change.hunks)
        else:
            all_changes.append(FileChange("A", path, path, "", "", []))
            unread += 1
        repo.deadline.check("reading untracked files")
    detail = f"{unread} of {read + unread} untracked files count by their names alone"
    return sorted(all_changes, key=lambda change: change.path), [Degraded("skipped", detail)] * bool(unread)
