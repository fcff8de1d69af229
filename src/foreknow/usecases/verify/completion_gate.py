"""The completion gate: what is missing when an agent says that it is done, be it a file or a test run."""

import os
from collections.abc import Callable

from foreknow.base import roles
from foreknow.base.errors import ForeknowError
from foreknow.base.git.content_ids import content_id
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff import code_changes
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.suggestion import Suggestion, blocks
from foreknow.domain.sessions import work
from foreknow.domain.verify.runs import current_pass
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import forgotignore, ranked, unstaged_work
from foreknow.usecases.commit.check import GRACE, gave_up
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.check_options import CheckOptions

_MOST_NAMED = 5


class CompletionGaps(NamedTuple):
    """The files that the session forgot, and the changed code that no test edit or passing run covers."""

    forgotten: list[Suggestion]
    untested: list[str]
    degraded: list[Degraded]


def find_gaps(repo: Repo, session: str, is_new: Callable[[object], bool]) -> CompletionGaps:
    """The gaps in a session's work. It finds none, and does no more, unless `is_new` accepts the code's state."""
    session_work = work.session_changes(repo, session)
    changes = [change for change in session_work.changes if not change.path.startswith(".forge/")]
    if not changes or not is_new(_code_state(repo, changes)):
        return CompletionGaps([], [], session_work.degraded)
    untested = _untested_files(repo, changes)
    try:
        forgotten, degraded = _forgotten_files(repo, session_work.base, changes)
    except ForeknowError as error:  # the other half of the answer still stands
        forgotten, degraded = [], [Degraded(error.code, str(error))]
    return CompletionGaps(
        [suggestion for suggestion in forgotten if suggestion.path not in session_work.set_aside],
        untested,
        [*session_work.degraded, *degraded],
    )


def _code_state(repo: Repo, changes: list[FileChange]) -> object:
    """A value that changes when the code does. Staging, committing, or editing docs beside code leaves it alone."""
    changed = sorted({path for change in changes for path in (change.path, change.old_path)})
    code = [path for path in changed if roles.role_of(path) not in (roles.DOC, roles.CHANGELOG)]
    return [(path, content_id(os.path.join(repo.root, path))) for path in code or changed]


def _untested_files(repo: Repo, changes: list[FileChange]) -> list[str]:
    """The files whose code changed, unless a test changed too or a passing run covers the present code."""
    diffs = work_tree_diffs(repo, changes)
    if any(map(code_changes.changes_a_test, diffs)):
        return []
    code = [diff.path for diff in diffs if code_changes.changes_code(diff)]
    return [] if code and current_pass(repo.root, repo) else code


def _forgotten_files(repo: Repo, base: str, changes: list[FileChange]) -> tuple[list[Suggestion], list[Degraded]]:
    """The files for which `forgot check` would block, were the session's work one commit."""
    if repo.operation_in_progress():
        return [], []
    at_base = repo.at(base)
    timeline, degraded = cache.load(at_base, HistoryLimits())
    rules = forgotignore.load_rules(repo.root)
    changed = {change.path: change.old_path for change in changes if change.status != "D"}
    deleted = [change.path for change in changes if change.status == "D"]
    check_input = CheckInput(
        policy.COMMIT, changed, deleted, changes, None, False, rules.is_ignored, rules.is_silenced, []
    )
    answer = ranked.suggest_files(
        at_base, timeline, check_input, CheckOptions(repo.root, "ranked", HistoryLimits(), {}, _MOST_NAMED, None, True)
    )
    degraded = [*degraded, *answer.degraded]
    blocking = [
        suggestion
        for suggestion in answer.suggestions
        if blocks([suggestion], answer.fail_under) and not gave_up(degraded)
    ]
    states = (
        unstaged_work.file_states(
            at_base.within(repo.deadline.at_least(GRACE)), [suggestion.path for suggestion in blocking], repo.head
        )
        if blocking
        else {}
    )
    # A file that the session edited may still call what it removed.
    return [
        suggestion
        for suggestion in blocking
        if states[suggestion.path] == unstaged_work.UNTOUCHED or suggestion.path in changed
    ], degraded
