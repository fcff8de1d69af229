"""Looks in git for new reverts and for forgotten files that were added. Loads `git_lessons` only if there are any."""

from contextlib import suppress

from foreknow.base.errors import ForeknowError, StoreError
from foreknow.base.git import later_commits
from foreknow.base.records import Degraded
from foreknow.base.store.state import open_state
from foreknow.domain.memory.places import SCANNED
from foreknow.usecases.commit import missed_files
from foreknow.usecases.shared.project import Project

_LOOK_BACK = 200  # commits
_MOST_REVERTS, _REMEMBERED_REVERTS = 10, 50
_SHARE_OF_DEADLINE = 0.1


def catch_up(project: Project) -> list[Degraded]:
    """Learns from what happened in git since the last call. Returns a warning if that failed."""
    if not (repo := project.repo) or not repo.head:
        return []
    state = open_state(repo.root, repo.git_dir)
    try:
        if notes := missed_files.read_missed(repo):
            from foreknow.usecases.memory.git_lessons import learn_from_notes

            learn_from_notes(project, repo, notes)
        scanned = state.read(SCANNED) or {}
        if (since := str(scanned.get("head", ""))) == repo.head:
            return []
        done, deadline = scanned.get("reverts", []), project.deadline.share(_SHARE_OF_DEADLINE)
        for revert in later_commits.reverts(repo, since, _LOOK_BACK)[:_MOST_REVERTS]:
            if revert.sha not in done:
                from foreknow.usecases.memory.git_lessons import learn_from_revert

                learn_from_revert(project, repo, revert)
                done = [*done[-_REMEMBERED_REVERTS:], revert.sha]
                if deadline.passed():  # the next run goes on from here
                    break
        else:
            since = repo.head
        with suppress(StoreError):  # if this is lost, the same commits are only scanned again
            state.write(SCANNED, {"head": since, "reverts": done})
    except ForeknowError as error:
        return [Degraded("no-memory", f"nothing was learnt: {error}")]
    return []
