"""The commit check: gathers the question, asks a model, and gives the verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ForeknowError
from foreknow.base.git import ancestry, diff
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.records import Degraded
from foreknow.domain.ranking.suggestion import Suggestion, blocks, shortlist
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import CheckInput, Scope, about, measured_from, of_this_commit
from foreknow.usecases.commit.check_options import Answer, CheckOptions

GRACE = 0.25  # seconds past the deadline, so that an answer which is ready is not lost to its last detail


class Report(NamedTuple):
    root: str
    model: str
    scope: Scope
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


class Asked(NamedTuple):
    """A question, and all that a model needs to answer it."""

    repo: Repo  # its `head` is the commit that the change is measured from
    tip: str  # the commit that is checked out
    scope: Scope
    timeline: Timeline
    question: CheckInput
    degraded: list[Degraded]


def check(setup: CheckOptions, scope: Scope, warn_only: bool, deadline: Deadline) -> Report:
    asked = gather(setup, scope, deadline)
    repo, scope, question = asked.repo, asked.scope, asked.question
    answer = answer_to(asked, setup)
    missing = answer.suggestions
    states, late = _states(asked, missing)
    degraded = [*asked.degraded, *question.degraded, *answer.degraded, *late]
    may_block = not (warn_only or question.operation or gave_up(degraded))
    if missing and scope.is_index and not question.operation:
        from foreknow.usecases.commit import missed_files

        missed_files.note(
            repo.within(repo.deadline.at_least(GRACE)), [one for one in missing if one.path not in question.changed]
        )
    return Report(
        root=repo.root,
        model=setup.model,
        scope=scope,
        base=None if scope.base is None else repo.head,
        staged=list(question.changed),
        deleted=question.deleted,
        missing=missing,
        states=states,
        blocking=[one.path for one in missing if may_block and blocks([one], answer.fail_under)],
        commits_analyzed=answer.commits_analyzed,
        operation=question.operation,
        degraded=degraded,
        unlisted=len(answer.unlisted),
    )


def gather(setup: CheckOptions, scope: Scope, deadline: Deadline) -> Asked:
    repo = open_repo(setup.folder, deadline)
    tip = repo.head
    scope, fixes = of_this_commit(repo, scope)
    repo = repo.at(measured_from(repo, scope))  # so that a change's own commits are no evidence for it
    lines = setup.model != "classic"
    if scope.is_index:
        diff.expect_staged(repo, lines)
    if lines:
        ancestry.expect_author_email(repo)
    timeline, degraded = cache.load(repo, setup.limits, setup.use_cache)
    question = about(repo, timeline, scope, setup.folder, tip, lines)._replace(fixes=fixes)
    return Asked(repo, tip, scope, timeline, question, degraded)


def answer_to(asked: Asked, setup: CheckOptions) -> Answer:
    """The model's answer, cut to `top_k`, with the bar that applies. `check` and `why` both rest on this."""
    answer = MODELS[setup.model](asked.repo, asked.timeline, asked.question, setup)
    if asked.repo.head != asked.tip and asked.scope.amend and setup.model == "ranked":
        from foreknow.usecases.commit import ranked

        answer = ranked.with_leftovers_since(asked.tip, asked.repo, asked.timeline, setup, answer)
    fail_under = answer.fail_under if setup.fail_under is None else setup.fail_under
    shown, unlisted = shortlist([*answer.suggestions, *answer.unlisted], setup.top_k, fail_under)
    return answer._replace(suggestions=shown, unlisted=unlisted, fail_under=fail_under)


def unanswered(model: str, scope: Scope, reason: Degraded) -> Report:
    return Report("", model, scope, None, [], [], [], {}, [], 0, None, [reason])


def gave_up(degraded: Sequence[Degraded]) -> bool:
    return any(entry.code in (ForeknowError.code, DeadlinePassed.code) for entry in degraded)


def _states(asked: Asked, missing: list[Suggestion]) -> tuple[dict[str, str], list[Degraded]]:
    if not missing:
        return {}, []
    from foreknow.usecases.commit import unstaged_work

    repo, scope = asked.repo.within(asked.repo.deadline.at_least(GRACE)), asked.scope
    try:
        found = unstaged_work.of(repo, [one.path for one in missing], None if scope.is_index else asked.tip)
    except DeadlinePassed as error:
        return {}, [Degraded(error.code, str(error))]
    has_every_edit = scope.worktree or bool(scope.paths)
    for path in found.keys() & asked.question.changed.keys():
        if has_every_edit or found[path] == unstaged_work.UNTOUCHED:
            found[path] = unstaged_work.CHANGED
    return found, []


def _ask_ranked(repo: Repo, timeline: Timeline, question: CheckInput, setup: CheckOptions) -> Answer:
    from foreknow.usecases.commit import ranked

    return ranked.ask(repo, timeline, question, setup)


def _ask_classic(repo: Repo, timeline: Timeline, question: CheckInput, setup: CheckOptions) -> Answer:
    from foreknow.usecases.commit import classic

    return classic.ask(repo, timeline, question, setup)


MODELS: dict[str, Callable[[Repo, Timeline, CheckInput, CheckOptions], Answer]] = {
    "ranked": _ask_ranked,
    "classic": _ask_classic,
}
