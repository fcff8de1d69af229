"""Advice for the prompt hook: what needs attention before an edit. It runs the cheaper checks of `forge substrate`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from foreknow.base import config, roles
from foreknow.base.errors import DeadlinePassed, SettingsError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.change_set.entries import RULES, ChangeEntry, ChangeSet
from foreknow.domain.change_set.selection import SURE
from foreknow.domain.drift import goal
from foreknow.domain.memory.recalled import Recalled, RecalledClaim
from foreknow.domain.task import clarity, edit_kind, names, vocabulary
from foreknow.domain.task.grounding import Grounding, Place
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import ModelTier
from foreknow.graph.index import CodeGraph
from foreknow.usecases.memory import task_memory
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, reach, route
from foreknow.usecases.task.change_set.find import find_change_set
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing

if TYPE_CHECKING:
    from foreknow.usecases.drift.anchor import AnchorReport

UNANCHORED, TOO_WIDE = "unanchored", "too-wide"

_DEFAULT_LIMITS = {"adviseAt": 2, "enforceAt": 25}
_WIDER_FOR_A_FILE = 5  # most edits of a file affect few of its users
_CHEAP_TIERS = 2
_PROBABLE = 0.5
_PROBABLE_FOR_A_GUESS = 2 / 3  # a wrong first file sends the agent astray, and takes the rest of the set with it


class WorkSoFar(NamedTuple):
    """How the session's edits compare with the stored goal."""

    anchor: "AnchorReport | None" = None
    excess: Sequence[tuple[str, str]] = ()  # the kind and the detail of each warning of `forge lean`
    degraded: Sequence[Degraded] = ()


class PromptAdvice(NamedTuple):
    """What the prompt hook may tell the agent about a task."""

    verdict: clarity.ClarityVerdict
    refusal: str  # why the enforce gate would refuse the task, if it would
    degraded: list[Degraded]
    change_set: Sequence[ChangeEntry] = ()  # empty unless it has news
    targets: Sequence[Place] = ()
    users: Sequence[str] = ()  # the files that use the targets directly; empty unless they need attention
    dependents: Sequence[str] = ()  # all that the walk reaches, if the enforce gate is on
    tier: ModelTier | None = None
    is_expensive: bool = False
    remembered: Sequence[RecalledClaim] = ()
    work: WorkSoFar = WorkSoFar()


class _Checks(NamedTuple):
    preflight: Preflight
    change_set: ChangeSet
    users: list[str]
    routing: Routing
    dependents: list[str]
    recalled: Recalled
    work: WorkSoFar


def advise(project: Project, task: str, session: str, enforces: bool) -> PromptAdvice:
    """Returns the advice for a prompt. If indexing runs out of time, a task that names code raises `DeadlinePassed`."""
    advise_at, enforce_at = _load_limits(project.settings)
    try:
        checked, change_set, users, routing, dependents, recalled, work = _run_checks(project, task, session, enforces)
    except DeadlinePassed as error:
        return _advise_without_graph(project, task, error)
    # Decided before the language model is asked, because a model may not refuse a task.
    refusal = UNANCHORED if checked.verdict.is_unanchored else TOO_WIDE if len(dependents) >= enforce_at else ""
    degraded = [*routing.degraded, *recalled.degraded, *work.degraded]
    if project.settings.uses_model:
        from foreknow.usecases.llm.review import ReviewCase, review

        case, audit = review(project, ReviewCase(checked, routing, anchor=work.anchor))
        work = work._replace(anchor=case.anchor)
        checked, routing = case.preflight or checked, case.routing or routing
        degraded += [audit.failure] if audit.failure else []
    tier = routing.policy.tier
    is_notable = _may_break_users(checked) and (checked.verdict.should_ask or _is_wide(checked, users, advise_at))
    return PromptAdvice(
        verdict=checked.verdict,
        refusal=refusal,
        degraded=degraded,
        change_set=change_set.entries if _has_news(checked, change_set) else (),
        targets=checked.targets,
        users=sorted(users, key=roles.is_test) if is_notable else [],
        dependents=dependents,
        tier=tier,
        is_expensive=tier in checked.settings.route.tiers[_CHEAP_TIERS:],
        remembered=recalled.items,
        work=work,
    )


@reruns_on_cache_fault
def _run_checks(project: Project, text: str, session: str, enforces: bool) -> _Checks:
    """Runs the checks that need only the repository, and no language model."""
    with preflight.open_task(project, text) as (graph, texts, checked):
        change_set = find_change_set(project, graph, texts, checked, most_facts=1)
        users = reach.direct_users(graph, checked.targets)
        routing = route.choose_route(checked, change_set, users, RouteRequest())
        dependents = _dependents(project, graph, checked) if enforces and _may_break_users(checked) else []
        recalled = task_memory.relevant_claims(project, graph, checked)
        work = _review_work(project, graph, texts, checked, session)
        return _Checks(checked, change_set, users, routing, dependents, recalled, work)


def _review_work(project: Project, graph: CodeGraph, texts: FileTexts, checked: Preflight, session: str) -> WorkSoFar:
    """Compares the edits so far with the stored goal, if any. They were made for earlier prompts, not for this one."""
    if not os.path.exists(os.path.join(project.root, goal.PATH)):
        return WorkSoFar()
    from foreknow.usecases.briefing.work_so_far import review_work

    anchor, lean = review_work(project, graph, texts, checked, session)
    if not anchor.is_stored:
        return WorkSoFar(degraded=anchor.degraded)
    # Off-goal files are already reported as drift.
    excess = [(warning.kind, warning.detail) for warning in lean.warnings if warning.kind != "files"]
    return WorkSoFar(anchor, excess, [*anchor.degraded, *lean.degraded])


def _advise_without_graph(project: Project, task: str, timeout: DeadlinePassed) -> PromptAdvice:
    """Judges a task by its wording while the indexes are being built. Raises `timeout` if the task names any code."""
    if (parsed := names.parse_task(task)).mentions:
        raise timeout
    questions = preflight.load_task_settings(project).substrate.questions
    verdict = clarity.check_clarity(parsed, Grounding([], [], set()), project.settings.ask_threshold, questions)
    return PromptAdvice(verdict, UNANCHORED if verdict.is_unanchored else "", [Degraded(timeout.code, str(timeout))])


def warm_indexes(project: Project) -> None:
    """Builds the indexes until the deadline, so that the first prompt does not have to."""
    with suppress(DeadlinePassed):
        preflight.preflight(project, "Change the index of words")


def _has_news(checked: Preflight, change_set: ChangeSet) -> bool:
    """Whether the change set has a file that the task does not state, and that is probable or has a rule's fact."""
    news = (entry for entry in change_set.entries if not entry.is_stated)
    probable = _PROBABLE if any(entry.is_stated for entry in change_set.entries) else _PROBABLE_FOR_A_GUESS
    is_worth_it = any(entry.confidence >= (SURE if entry.evidence[0].kind in RULES else probable) for entry in news)
    return is_worth_it and not edit_kind.is_harmless(checked.parsed)


def _may_break_users(checked: Preflight) -> bool:
    """False if the targets are guessed, which is wrong half of the time, or if the task only changes tests or prose."""
    return not checked.targets_are_guessed and not edit_kind.is_harmless(checked.parsed)


def _dependents(project: Project, graph: CodeGraph, checked: Preflight) -> list[str]:
    """Returns the files that depend on the targets, without guessed links."""
    impact = reach.impact_of_task(project, graph, checked, all_relations=False)
    return [file.path for file in impact.files if file.hops and not file.guessed]


def _is_wide(checked: Preflight, users: Sequence[str], advise_at: int) -> bool:
    """Whether the targets have enough direct users, tests aside, to be worth a warning."""
    named_files = {place.path for name in checked.grounding.names for place in name.places if not place.symbol}
    count = sum(not roles.is_test(path) for path in users if path not in named_files)
    if all(not place.symbol for place in checked.targets):
        return count >= advise_at * _WIDER_FOR_A_FILE
    return count >= (advise_at if vocabulary.BREAKING.isdisjoint(checked.parsed.words) else advise_at / 2)


def _load_limits(settings: config.Settings) -> tuple[int, int]:
    """Returns the settings `hooks.adviseAt` and `hooks.enforceAt`."""
    limits = dict(_DEFAULT_LIMITS)
    for path, stored in settings.files:
        for key, value in config.section_of(path, stored, "hooks", limits).items():
            if type(value) is not int or value < 1:
                raise SettingsError(f"{path}: hooks.{key} must be a whole number of 1 or more, not {value!r}")
            limits[key] = value
    return limits["adviseAt"], limits["enforceAt"]
