"""The commit check: reads the change, runs a model on it, and decides whether the commit is blocked.

A staged rename that leaves a caller behind goes this way:

1. `check_input.py` reads the staged hunks.
2. `findings.py` runs the rules of `domain/findings/` on them. `leftover` sees that a definition is gone and still used.
3. `ranked.py` scores the missing files. One with such a finding gets a confidence above the bar.
4. `check` lists that file as blocking, and `cli/commit/check.py` exits 1, so git aborts the commit.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ForeknowError
from foreknow.base.git import ancestry, diff
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.findings.finding import BLOCK, HINT, WARN
from foreknow.domain.ranking.suggestion import Suggestion, blocks, shortlist
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import (
    CheckInput,
    CheckScope,
    base_commit,
    read_input,
    read_staged,
    scope_of_running_commit,
)
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer

if TYPE_CHECKING:
    from foreknow.usecases.commit.findings import Found
    from foreknow.usecases.commit.reported_findings import ReportedFinding

MODELS = ("ranked", "classic")
GRACE = 0.25  # seconds past the deadline, so that an answer which is ready is not lost to its last detail


class CheckReport(NamedTuple):
    """The outcome of one commit check."""

    root: str
    model: str
    scope: CheckScope
    base: str | None  # the merge base, if the scope has a base
    staged: list[str]
    deleted: list[str]
    missing: list[Suggestion]
    states: dict[str, str]  # of the missing files; empty if time ran out first
    blocking: list[str]  # the missing files that fail the check
    commits_analyzed: int
    operation: str | None
    degraded: list[Degraded]
    unlisted: int = 0  # how many more files would be in `missing` but for `--top-k`
    findings: Sequence["ReportedFinding"] = ()  # one has the level `block` only if it does fail the check
    findings_total: int = 0

    @property
    def blocked(self) -> bool:
        return bool(self.blocking)


class CheckRequest(NamedTuple):
    """The change to check, with the repository and the history that a model needs."""

    repo: Repo  # its `head` is the commit that the change is measured from
    tip: str  # the commit that is checked out
    scope: CheckScope
    timeline: Timeline
    check_input: CheckInput
    degraded: list[Degraded]
    found: "Found | None" = None  # None for the classic model


def check(options: CheckOptions, scope: CheckScope, warn_only: bool, deadline: Deadline) -> CheckReport:
    """Runs the commit check. It never blocks during a merge or the like, and past the deadline only for a finding."""
    return judge(prepare_request(options, scope, deadline), options, warn_only)


def judge(request: CheckRequest, options: CheckOptions, warn_only: bool) -> CheckReport:
    """The report on a change that has been read."""
    repo, scope, check_input, found = request.repo, request.scope, request.check_input, request.found
    findings = found.report(options.top_k) if found else []
    answer = run_model(request, options)
    missing = answer.suggestions
    degraded = [*request.degraded, *check_input.degraded, *(found.degraded if found else ()), *answer.degraded]
    if findings and gave_up(degraded):  # a finding is as sure as ever, but a score from half of the evidence is not
        missing = [suggestion for suggestion in missing if suggestion.level]
        degraded = _as_capped(degraded)
    states, late = _file_states(request, missing)
    degraded += _as_capped(late) if findings else late
    may_block = not (warn_only or check_input.operation or gave_up(degraded))
    blocking = [suggestion.path for suggestion in missing if may_block and blocks([suggestion], answer.fail_under)]
    if not any(suggestion.level == BLOCK and suggestion.path in blocking for suggestion in missing):
        findings = [finding._replace(level=WARN) for finding in findings]
    if missing and scope.is_index and not check_input.operation:
        from foreknow.usecases.commit import missed_files

        missed_files.record_missed(
            repo.within(repo.deadline.at_least(GRACE)),
            [suggestion for suggestion in missing if suggestion.path not in check_input.changed],
        )
    return CheckReport(
        root=repo.root,
        model=options.model,
        scope=scope,
        base=None if scope.base is None else repo.head,
        staged=list(check_input.changed),
        deleted=check_input.deleted,
        missing=missing,
        states=states,
        blocking=blocking,
        commits_analyzed=answer.commits_analyzed,
        operation=check_input.operation,
        degraded=degraded,
        unlisted=len(answer.unlisted),
        findings=findings,
        findings_total=sum(finding.level != HINT for finding in found.findings) if found else 0,
    )


def prepare_request(options: CheckOptions, scope: CheckScope, deadline: Deadline) -> CheckRequest:
    """Opens the repository, and reads the change and the history before it."""
    repo = open_repo(options.folder, deadline)
    tip = repo.head
    scope, fixes = scope_of_running_commit(repo, scope)
    repo = repo.at(base_commit(repo, scope))  # so that a change's own commits are no evidence for it
    is_ranked = options.model != "classic"
    if scope.is_index:
        diff.prefetch_staged(repo, is_ranked)
    if not is_ranked:
        timeline, degraded = cache.load(repo, options.limits, options.use_cache)
        check_input = read_input(repo, timeline, scope, options.folder, tip, lines=False)._replace(fixes=fixes)
        return CheckRequest(repo, tip, scope, timeline, check_input, degraded)
    from foreknow.usecases.commit import findings

    ancestry.prefetch_author_email(repo)
    timeline, degraded = findings.quick_history(repo, options.limits, options.use_cache)
    check_input = read_input(repo, timeline, scope, options.folder, tip, lines=True)._replace(fixes=fixes)
    return with_findings(CheckRequest(repo, tip, scope, timeline, check_input, degraded), options)


def with_findings(request: CheckRequest, options: CheckOptions) -> CheckRequest:
    """Runs the rules, and then reads the rest of the history if there was no time for it before."""
    from foreknow.usecases.commit import findings

    repo, timeline = request.repo, request.timeline
    found = findings.find(repo, request.check_input, timeline, options.use_cache)
    if request.scope.amend and repo.head != request.tip:
        # The whole commit's diff lacks a name that came with the last commit and goes now.
        at_tip = repo.at(request.tip)
        found = found.with_blocking(findings.find(at_tip, read_staged(at_tip, lines=True), timeline, options.use_cache))
    if gave_up(request.degraded):
        try:
            timeline, degraded = cache.load(repo, options.limits, options.use_cache)
            request = request._replace(timeline=timeline, degraded=degraded)
        except DeadlinePassed:  # findings need no more of it
            if not found.report(options.top_k):
                raise
    return request._replace(found=found)


def run_model(request: CheckRequest, options: CheckOptions) -> ModelAnswer:
    """The model's answer, cut to `top_k`, with the bar that applies. `check` and `why` both use this."""
    if request.found is None:
        from foreknow.usecases.commit import classic

        answer = classic.suggest_files(request.repo, request.timeline, request.check_input, options)
    else:
        from foreknow.usecases.commit import ranked

        try:
            answer = ranked.suggest_files(request.repo, request.timeline, request.check_input, request.found, options)
        except DeadlinePassed as error:
            answer = ranked.from_findings_alone(request.check_input, request.found, Degraded(error.code, str(error)))
    fail_under = answer.fail_under if options.fail_under is None else options.fail_under
    shown, unlisted = shortlist([*answer.suggestions, *answer.unlisted], options.top_k, fail_under)
    return answer._replace(suggestions=shown, unlisted=unlisted, fail_under=fail_under)


def empty_report(model: str, scope: CheckScope, reason: Degraded) -> CheckReport:
    """The report of a check that could not run, or was skipped."""
    return CheckReport("", model, scope, None, [], [], [], {}, [], 0, None, [reason])


def gave_up(degraded: Sequence[Degraded]) -> bool:
    """Whether a fault or the deadline cut the check short."""
    return any(entry.code in (ForeknowError.code, DeadlinePassed.code) for entry in degraded)


def _as_capped(degraded: Sequence[Degraded]) -> list[Degraded]:
    """The notes of a check that has an answer all the same."""
    return [entry._replace(code="capped") if gave_up([entry]) else entry for entry in degraded]


def _file_states(request: CheckRequest, missing: list[Suggestion]) -> tuple[dict[str, str], list[Degraded]]:
    """The state of each missing file, such as unstaged or untouched."""
    if not missing:
        return {}, []
    from foreknow.usecases.commit import unstaged_work

    repo, scope = request.repo.within(request.repo.deadline.at_least(GRACE)), request.scope
    try:
        states = unstaged_work.file_states(
            repo, [suggestion.path for suggestion in missing], None if scope.is_index else request.tip
        )
    except DeadlinePassed as error:
        return {}, [Degraded(error.code, str(error))]
    has_every_edit = scope.worktree or bool(scope.paths)
    for path in states.keys() & request.check_input.changed.keys():
        if has_every_edit or states[path] == unstaged_work.UNTOUCHED:
            states[path] = unstaged_work.CHANGED
    return states, []
