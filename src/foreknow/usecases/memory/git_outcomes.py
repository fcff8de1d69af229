"""Catches up on what git shows since memory last looked. Loads nothing more unless there is something to learn."""

from contextlib import suppress

from foreknow.base.errors import ForeknowError, StoreError
from foreknow.base.git import outcomes
from foreknow.base.records import Degraded
from foreknow.base.store.state import open_state
from foreknow.domain.memory.places import SCANNED
from foreknow.usecases.commit import missed_files
from foreknow.usecases.shared.project import Project

_LOOK_BACK = 200  # commits
_MOST_REVERTS, _REMEMBERED = 10, 50
_SHARE_OF_A_HOOK = 0.1


def catch_up(project: Project) -> list[Degraded]:
    if not (repo := project.repo) or not repo.head:
        return []
    state = open_state(repo.root, repo.git_dir)
    try:
        if notes := missed_files.pending(repo):
            from foreknow.usecases.memory.git_lessons import learn_from_notes

            learn_from_notes(project, repo, notes)
        scanned = state.read(SCANNED) or {}
        if (since := str(scanned.get("head", ""))) == repo.head:
            return []
        done, time = scanned.get("reverts", []), project.deadline.share(_SHARE_OF_A_HOOK)
        for revert in outcomes.reverts(repo, since, _LOOK_BACK)[:_MOST_REVERTS]:
            if revert.sha not in done:
                from foreknow.usecases.memory.git_lessons import learn_from_revert

                learn_from_revert(project, repo, revert)
                done = [*done[-_REMEMBERED:], revert.sha]
                if time.passed():  # the next run goes on from here
                    break
        else:
            since = repo.head
        with suppress(StoreError):  # a lost bookmark only costs a second look
            state.write(SCANNED, {"head": since, "reverts": done})
    except ForeknowError as error:
        return [Degraded("no-memory", f"nothing was learnt: {error}")]
    return []
