"""The completion gate: what is missing when an agent says that it is done, be it a file or a test run."""

import os
from collections.abc import Callable

from foreknow.base import paths, roles
from foreknow.base.errors import ForeknowError
from foreknow.base.git.content_ids import content_id
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff import code_changes
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.domain.findings.finding import BLOCK
from foreknow.domain.hosts.tool_files import is_tool_config
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.domain.sessions import edit_log, work
from foreknow.domain.verify.runs import current_pass
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import check, unstaged_work
from foreknow.usecases.commit.check_input import CheckScope, commit_input
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.commit.findings import quick_history
from foreknow.usecases.commit.reported_findings import ReportedFinding

_MOST_NAMED = 5


class CompletionGaps(NamedTuple):
    """What the session leaves behind or forgot, and the changed code that no test edit or passing run covers."""

    findings: list[ReportedFinding]
    forgotten: list[Suggestion]
    untested: list[str]
    degraded: list[Degraded]


def find_gaps(repo: Repo, session: str, is_new: Callable[[object], bool], subagent: str = "") -> CompletionGaps:
    """The gaps in a session's work. It finds none, and does no more, unless `is_new` accepts the code's state.

    `is_new` is also asked about each finding that does not block, so that the agent is sent back for it only once.
    A subagent answers only for the files that it has changed, but what the others have done counts in its favour.
    """
    session_work = work.session_changes(repo, session)
    changes = of_session = [change for change in session_work.changes if not change.path.startswith(".forge/")]
    if subagent:
        own = edit_log.changed_by_subagent(repo, session, subagent)
        changes = [
            change for change in of_session if own & {change.path, change.old_path, *paths.ancestors(change.path)}
        ]
    of_others = {*session_work.set_aside, *(change.path for change in of_session)} - {change.path for change in changes}
    if not changes or not is_new(_code_state(repo, changes)):
        return CompletionGaps([], [], [], session_work.degraded)
    untested = [path for path in _untested_files(repo, of_session) if path not in of_others]
    try:
        report = _check(repo, session_work.base, changes)
    except ForeknowError as error:  # the other half of the answer still stands
        return CompletionGaps([], [], untested, [*session_work.degraded, Degraded(error.code, str(error))])

    def is_left_behind(path: str) -> bool:
        # A file that the session edited may still call what it removed.
        is_untouched = report.states.get(path) in (None, unstaged_work.UNTOUCHED) or path in report.staged
        return is_untouched and path not in of_others

    findings = []
    for finding in report.findings if not report.operation else ():
        places = [place for place in finding.places if is_left_behind(place.file)]
        files = sorted({place.file for place in places})
        if places and (finding.level == BLOCK or is_new((finding.rule, finding.fix, files))):
            total = finding.total_places - len(finding.places) + len(places)
            findings.append(finding._replace(places=places, total_places=total))
    forgotten = [file for file in report.missing if file.path in report.blocking and is_left_behind(file.path)]
    return CompletionGaps(findings, forgotten, untested, [*session_work.degraded, *report.degraded])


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
    code = [diff.path for diff in diffs if code_changes.changes_code(diff) and not is_tool_config(diff.path)]
    return [] if code and current_pass(repo.root, repo) else code


def _check(repo: Repo, base: str, changes: list[FileChange]) -> check.CheckReport:
    """The report of `forgot check`, were the session's work one commit."""
    at_base, options = repo.at(base), CheckOptions(repo.root, "ranked", HistoryLimits(), {}, _MOST_NAMED, None, True)
    timeline, degraded = quick_history(at_base)
    scope = CheckScope(worktree=True)
    request = check.CheckRequest(at_base, repo.head, scope, timeline, commit_input(at_base, changes), degraded)
    return check.judge(check.with_findings(request, options), options, warn_only=False)
