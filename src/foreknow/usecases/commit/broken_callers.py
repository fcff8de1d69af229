"""The edit hook's check: finds the uncommitted edits that may break callers, and then those callers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import diff as git_diff
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.graph.files.file_types import language_of
from foreknow.usecases.shared.project import Project

if TYPE_CHECKING:
    from foreknow.usecases.commit.caller_search import BrokenCaller

_SHARE_FOR_COMPARING = 0.4


def find_broken_callers(
    project: Project, repo: Repo, edited: Sequence[str], degraded: list[Degraded] | None = None
) -> list["BrokenCaller"]:
    """The callers that the edits of these files break. Most edits alter no name or signature, and need no graph.

    When time runs out it returns what it has found, and adds a note to `degraded`.
    """
    gaps = [] if degraded is None else degraded
    wanted = set(edited)
    changes = [
        # To the users of its old path, a moved file is deleted.
        change._replace(status="D", path=change.old_path) if change.status == "R" else change
        for change in git_diff.uncommitted(repo, among=files.limiting_paths(wanted))
        if change.old_blob and language_of(change.old_path) and not wanted.isdisjoint((change.path, change.old_path))
    ]
    changes.sort(key=lambda change: not _may_remove_a_definition(change))
    risky = []
    deadline = repo.deadline.share(_SHARE_FOR_COMPARING)
    for done, diff in enumerate(work_tree_diffs(repo, changes)):
        if done and deadline.passed():
            gaps.append(Degraded(DeadlinePassed.code, f"out of time after {done} of {len(changes)} edited files"))
            break
        if diff.old_text is None or diff.new_text is None or diff.parsed.breaks_syntax:
            continue
        if diff.status == "D" or diff.parsed.removed or diff.parsed.changed_signatures:
            risky.append(diff)
    if not risky:
        return []
    from foreknow.usecases.commit.caller_search import search_callers  # it loads SQLite and the graph

    return search_callers(project, repo, risky, gaps)


def _may_remove_a_definition(change: FileChange) -> bool:
    """A guess from the lines alone, which only decides what is parsed first."""
    return change.status == "D" or any(
        line_changes.is_definition(line) for hunk in change.hunks for line in hunk.removed
    )
