"""The commit check: reads the change, runs a model on it, and decides whether the commit is blocked.

A staged rename that leaves a caller behind goes this way:

1. `check_input.py` reads the staged hunks, and `ranked.py` opens the graph of the code before them.
2. `lookups.py` makes a `FileDiff` of each file, which sees that a definition is gone, and looks up its users.
3. `leftovers.py` runs `domain/findings/rules/leftovers.py`, which keeps the uses that nothing else supplies.
4. `domain/ranking/ranked.py` gives their files a confidence above the bar, and `check` lists those as blocking.
5. `cli/commit/check.py` exits 1, so git aborts the commit.
"""

from collections.abc import Callable, Sequence

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ForeknowError
from foreknow.base.git import ancestry, diff
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.ranking.suggestion import Suggestion, blocks, shortlist
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import (
    CheckInput,
    CheckScope,
    base_commit,
    read_input,
    scope_of_running_commit,
)
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer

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


def check(options: CheckOptions, scope: CheckScope, warn_only: bool, deadline: Deadline) -> CheckReport:
    """Runs the commit check. It never blocks during a merge or the like, or after a fault or a missed deadline."""
    request = prepare_request(options, scope, deadline)
    repo, scope, check_input = request.repo, request.scope, request.check_input
    answer = run_model(request, options)
    missing = answer.suggestions
    states, late = _file_states(request, missing)
    degraded = [*request.degraded, *check_input.degraded, *answer.degraded, *late]
    may_block = not (warn_only or check_input.operation or gave_up(degraded))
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
        blocking=[suggestion.path for suggestion in missing if may_block and blocks([suggestion], answer.fail_under)],
        commits_analyzed=answer.commits_analyzed,
        operation=check_input.operation,
        degraded=degraded,
        unlisted=len(answer.unlisted),
    )


def prepare_request(options: CheckOptions, scope: CheckScope, deadline: Deadline) -> CheckRequest:
    """Opens the repository, and reads the change and the history before it."""
    repo = open_repo(options.folder, deadline)
    tip = repo.head
    scope, fixes = scope_of_running_commit(repo, scope)
    repo = repo.at(base_commit(repo, scope))  # so that a change's own commits are no evidence for it
    needs_hunks = options.model != "classic"
    if scope.is_index:
        diff.prefetch_staged(repo, needs_hunks)
    if needs_hunks:
        ancestry.prefetch_author_email(repo)
    timeline, degraded = cache.load(repo, options.limits, options.use_cache)
    check_input = read_input(repo, timeline, scope, options.folder, tip, needs_hunks)._replace(fixes=fixes)
    return CheckRequest(repo, tip, scope, timeline, check_input, degraded)


def run_model(request: CheckRequest, options: CheckOptions) -> ModelAnswer:
    """The model's answer, cut to `top_k`, with the bar that applies. `check` and `why` both use this."""
    answer = MODELS[options.model](request.repo, request.timeline, request.check_input, options)
    if request.repo.head != request.tip and request.scope.amend and options.model == "ranked":
        from foreknow.usecases.commit import ranked

        answer = ranked.with_leftovers_since(request.tip, request.repo, request.timeline, options, answer)
    fail_under = answer.fail_under if options.fail_under is None else options.fail_under
    shown, unlisted = shortlist([*answer.suggestions, *answer.unlisted], options.top_k, fail_under)
    return answer._replace(suggestions=shown, unlisted=unlisted, fail_under=fail_under)


def empty_report(model: str, scope: CheckScope, reason: Degraded) -> CheckReport:
    """The report of a check that could not run, or was skipped."""
    return CheckReport("", model, scope, None, [], [], [], {}, [], 0, None, [reason])


def gave_up(degraded: Sequence[Degraded]) -> bool:
    """Whether a fault or the deadline cut the check short."""
    return any(entry.code in (ForeknowError.code, DeadlinePassed.code) for entry in degraded)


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


def _run_ranked(repo: Repo, timeline: Timeline, check_input: CheckInput, options: CheckOptions) -> ModelAnswer:
    from foreknow.usecases.commit import ranked

    return ranked.suggest_files(repo, timeline, check_input, options)


def _run_classic(repo: Repo, timeline: Timeline, check_input: CheckInput, options: CheckOptions) -> ModelAnswer:
    from foreknow.usecases.commit import classic

    return classic.suggest_files(repo, timeline, check_input, options)


MODELS: dict[str, Callable[[Repo, Timeline, CheckInput, CheckOptions], ModelAnswer]] = {
    "ranked": _run_ranked,
    "classic": _run_classic,
}
