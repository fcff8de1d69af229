"""What an agent still owes when it says that it is done: a forgotten file, or evidence that changed code works."""

import os
from collections.abc import Callable
from typing import NamedTuple

from foreknow.base import roles
from foreknow.base.errors import ForeknowError
from foreknow.base.git.content_ids import content_id
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff import code_changes
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.suggestion import Suggestion, blocks
from foreknow.domain.sessions import work
from foreknow.domain.verify.runs import current_pass
from foreknow.history import cache
from foreknow.history.timeline import Limits
from foreknow.usecases.commit import forgotignore, ranked, unstaged_work
from foreknow.usecases.commit.check import GRACE, gave_up
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.check_options import CheckOptions

_MOST_NAMED = 5


class CompletionGaps(NamedTuple):
    forgotten: list[Suggestion]
    untested: list[str]
    degraded: list[Degraded]


def owed(repo: Repo, session: str, is_new: Callable[[object], bool]) -> CompletionGaps:
    """`is_new` is asked about the state of the session's code, before any of the real work."""
    own = work.own(repo, session)
    changes = [change for change in own.changes if not change.path.startswith(".forge/")]
    if not changes or not is_new(_state(repo, changes)):
        return CompletionGaps([], [], own.degraded)
    untested = _untested(repo, changes)
    try:
        forgotten, degraded = _forgotten(repo, own.base, changes)
    except ForeknowError as error:  # the other half of the answer still stands
        forgotten, degraded = [], [Degraded(error.code, str(error))]
    return CompletionGaps(
        [one for one in forgotten if one.path not in own.set_aside], untested, [*own.degraded, *degraded]
    )


def _state(repo: Repo, changes: list[FileChange]) -> object:
    """Staging and committing keep it. So does a note in a document, beside changed code."""
    changed = sorted({path for change in changes for path in (change.path, change.old_path)})
    code = [path for path in changed if roles.role_of(path) not in (roles.DOC, roles.CHANGELOG)]
    return [(path, content_id(os.path.join(repo.root, path))) for path in code or changed]


def _untested(repo: Repo, changes: list[FileChange]) -> list[str]:
    diffs = work_tree_diffs(repo, changes)
    if any(map(code_changes.changes_a_test, diffs)):
        return []
    code = [diff.path for diff in diffs if code_changes.changes_code(diff)]
    return [] if code and current_pass(repo.root, repo) else code


def _forgotten(repo: Repo, base: str, changes: list[FileChange]) -> tuple[list[Suggestion], list[Degraded]]:
    """The files for which `forgot check` would block, were the session's work one commit."""
    if repo.operation_in_progress():
        return [], []
    at_base = repo.at(base)
    timeline, degraded = cache.load(at_base, Limits())
    rules = forgotignore.rules(repo.root)
    changed = {change.path: change.old_path for change in changes if change.status != "D"}
    deleted = [change.path for change in changes if change.status == "D"]
    question = CheckInput(
        policy.COMMIT, changed, deleted, changes, None, False, rules.is_ignored, rules.is_silenced, []
    )
    answer = ranked.ask(
        at_base, timeline, question, CheckOptions(repo.root, "ranked", Limits(), {}, _MOST_NAMED, None, True)
    )
    degraded = [*degraded, *answer.degraded]
    sure = [one for one in answer.suggestions if blocks([one], answer.fail_under) and not gave_up(degraded)]
    found = (
        unstaged_work.of(at_base.within(repo.deadline.at_least(GRACE)), [one.path for one in sure], repo.head)
        if sure
        else {}
    )
    # A file that the session edited may still call what it removed.
    return [one for one in sure if found[one.path] == unstaged_work.UNTOUCHED or one.path in changed], degraded
