"""The commit check: gathers the question, asks a model, and gives the verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foreknow.deadline import Deadline
from foreknow.errors import DeadlinePassed, ForeknowError
from foreknow.git import ancestry, diff
from foreknow.git.repo import Repo, open_repo
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.ranking.suggestion import Suggestion, best_first, blocks
from foreknow.records import Degraded
from foreknow.usecases.question import Question, Scope, about, merge_base
from foreknow.usecases.setup import Answer, Setup

_GRACE = 0.25  # seconds past the deadline, so that an answer which is ready is not lost to its last detail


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

    @property
    def blocked(self) -> bool:
        return bool(self.blocking)


def check(setup: Setup, scope: Scope, warn_only: bool, deadline: Deadline) -> Report:
    repo = open_repo(setup.folder, deadline)
    tip = repo.head
    base = None if scope.base is None else merge_base(repo, scope.base)
    repo.head = base or tip  # so that a branch's own commits are no evidence for it
    lines = setup.model != "classic"
    if scope.is_index:
        diff.expect_staged(repo, lines)
    if lines:
        ancestry.expect_author_email(repo)
    timeline, degraded = cache.load(repo, setup.limits, setup.use_cache)
    question = about(repo, timeline, scope, setup.folder, tip, lines)
    answer = MODELS[setup.model](repo, timeline, question, setup)
    missing = best_first(answer.suggestions[: setup.top_k])
    states, late = _states(repo, missing, tip if scope.paths or base else None)
    degraded = [*degraded, *question.degraded, *answer.degraded, *late]
    may_block = not (warn_only or question.operation or gave_up(degraded))
    if missing and scope.is_index and not question.operation:
        from foreknow.usecases import missed

        missed.note(repo, missing)
    fail_under = answer.fail_under if setup.fail_under is None else setup.fail_under
    return Report(
        root=repo.root,
        model=setup.model,
        scope=scope,
        base=base,
        staged=list(question.changed),
        deleted=question.deleted,
        missing=missing,
        states=states,
        blocking=[one.path for one in missing if may_block and blocks([one], fail_under)],
        commits_analyzed=answer.commits_analyzed,
        operation=question.operation,
        degraded=degraded,
    )


def unanswered(model: str, scope: Scope, reason: Degraded) -> Report:
    return Report("", model, scope, None, [], [], [], {}, [], 0, None, [reason])


def gave_up(degraded: Sequence[Degraded]) -> bool:
    return any(entry.code in (ForeknowError.code, DeadlinePassed.code) for entry in degraded)


def _states(repo: Repo, missing: list[Suggestion], head: str | None) -> tuple[dict[str, str], list[Degraded]]:
    if not missing:
        return {}, []
    from foreknow.usecases import states

    repo.deadline = repo.deadline.at_least(_GRACE)
    try:
        return states.of(repo, [one.path for one in missing], head), []
    except DeadlinePassed as error:
        return {}, [Degraded(error.code, str(error))]


def _ask_ranked(repo: Repo, timeline: Timeline, question: Question, setup: Setup) -> Answer:
    from foreknow.usecases import ranked

    return ranked.ask(repo, timeline, question, setup)


def _ask_classic(repo: Repo, timeline: Timeline, question: Question, setup: Setup) -> Answer:
    from foreknow.usecases import classic

    return classic.ask(repo, timeline, question, setup)


MODELS: dict[str, Callable[[Repo, Timeline, Question, Setup], Answer]] = {
    "ranked": _ask_ranked,
    "classic": _ask_classic,
}
