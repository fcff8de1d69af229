"""What in a prompt needs attention before the edit. It reads the same checks as `forge substrate`, less the costly."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from foreknow.base import config, roles
from foreknow.base.errors import DeadlinePassed, SettingsError
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.drift import goal
from foreknow.domain.memory.recalled import Item, Recalled
from foreknow.domain.task import clarity, names, vocabulary
from foreknow.domain.task.grounding import Grounding
from foreknow.domain.task.policy import Request
from foreknow.domain.task.settings import Tier
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import FORWARD, SIBLING, Reached, Target
from foreknow.usecases.impact.impact import Impact
from foreknow.usecases.memory import task_memory
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, route
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing

if TYPE_CHECKING:
    from foreknow.usecases.drift.anchor import Anchor

UNANCHORED, TOO_WIDE = "unanchored", "too-wide"

_DEFAULTS = {"adviseAt": 2, "enforceAt": 25}
_WIDER_FOR_A_FILE = 5  # most edits of a file leave most of its users alone
_BREAKING = frozenset({"rename", "remove", "delete", "drop", "move", "inline", "signature"})
_HARMLESS = vocabulary.ABOUT_PROSE | vocabulary.ABOUT_TESTS | {"comment", "comments", "docstring", "docstrings"}
_CHEAP_TIERS = 2


class SoFar(NamedTuple):
    """The session's work, against the stored goal."""

    anchor: "Anchor | None" = None
    excess: Sequence[tuple[str, str]] = ()  # the kind and the detail of each warning of `forge lean`
    degraded: Sequence[Degraded] = ()


class Advice(NamedTuple):
    verdict: clarity.ClarityVerdict
    refusal: str  # why the enforce gate would refuse the task, if it would
    degraded: list[Degraded]
    targets: Sequence[Target] = ()
    dependents: Sequence[Reached] = ()  # empty unless they need attention
    tests: Sequence[str] = ()
    tier: Tier | None = None
    is_pricey: bool = False
    remembered: Sequence[Item] = ()
    so_far: SoFar = SoFar()


def advise(project: Project, task: str, session: str) -> Advice:
    advise_at, enforce_at = _limits(project.settings)
    try:
        checked, routing, impact, recalled, so_far = _from_repository(project, task, session)
    except DeadlinePassed as error:
        return _by_words_alone(project, task, error)
    # Before any model has its say: only the repository may refuse a task.
    is_too_wide = len(_dependents(checked, impact)) >= enforce_at
    refusal = UNANCHORED if checked.verdict.is_unanchored else TOO_WIDE if is_too_wide else ""
    degraded = [*routing.degraded, *recalled.degraded, *so_far.degraded]
    if project.settings.uses_model:
        from foreknow.usecases.llm.review import Case, review

        case, audit = review(project, Case(checked, routing, impact, project.settings.impact_threshold, so_far.anchor))
        so_far = so_far._replace(anchor=case.anchor)
        checked, routing, impact = case.checked or checked, case.routing or routing, case.impact or impact
        degraded += [audit.failure] if audit.failure else []
    dependents, tier = _dependents(checked, impact), routing.policy.tier
    is_notable = checked.verdict.should_ask or is_too_wide or _is_wide(checked, dependents, advise_at)
    return Advice(
        verdict=checked.verdict,
        refusal=refusal,
        degraded=degraded,
        targets=impact.targets,
        dependents=dependents if is_notable else [],
        tests=impact.tests,
        tier=tier,
        is_pricey=tier in checked.settings.route.tiers[_CHEAP_TIERS:],
        remembered=recalled.items,
        so_far=so_far,
    )


@reruns_on_cache_fault
def _from_repository(project: Project, text: str, session: str) -> tuple[Preflight, Routing, Impact, Recalled, SoFar]:
    with preflight.open_task(project, text, project.settings.uses_model) as (graph, texts, checked):
        impact = route.impact_of_task(project, graph, checked, all_relations=False)
        routing = route.route_on(checked, impact, Request())
        recalled = task_memory.relevant(project, graph, checked)
        return checked, routing, impact, recalled, _so_far(project, graph, texts, checked, session)


def _so_far(project: Project, graph: CodeGraph, texts: FileTexts, checked: Preflight, session: str) -> SoFar:
    """The prompt itself is no measure: the work so far was done for the prompts before it."""
    if not os.path.exists(os.path.join(project.root, goal.PATH)):
        return SoFar()
    from foreknow.usecases.briefing.work_so_far import review

    anchor, lean = review(project, graph, texts, checked, session)
    if not anchor.is_stored:
        return SoFar(degraded=anchor.degraded)
    # Stray files are already named as drift.
    excess = [(warning.kind, warning.detail) for warning in lean.warnings if warning.kind != "files"]
    return SoFar(anchor, excess, [*anchor.degraded, *lean.degraded])


def _by_words_alone(project: Project, task: str, late: DeadlinePassed) -> Advice:
    """While the indexes are being built, a task that names nothing can still be judged."""
    if (reading := names.read(task)).mentions:
        raise late
    questions = preflight.settings_of(project).advice.questions
    verdict = clarity.judge(reading, Grounding([], [], set()), project.settings.ask_threshold, questions)
    return Advice(verdict, UNANCHORED if verdict.is_unanchored else "", [Degraded(late.code, str(late))])


def warm(project: Project) -> None:
    """Spends the time that is left on the indexes, so that the first prompt need not."""
    with suppress(DeadlinePassed):
        preflight.preflight(project, "Change the index of words")


def _dependents(checked: Preflight, impact: Impact) -> list[Reached]:
    """Only what is sure: a guessed target is wrong half of the time, and a new test or a comment breaks nobody."""
    said = checked.reading.words
    is_harmless = not _HARMLESS.isdisjoint(_subject(said)) and _BREAKING.isdisjoint(said[:1])
    if checked.targets_are_guessed or is_harmless:
        return []
    return [one for one in impact.files if one.relation not in (SIBLING, FORWARD) and one.hops and not one.guessed]


def _subject(said: list[str]) -> list[str]:
    """The words that say what is to be changed, before any that say how or what else."""
    ends = (at for at, word in enumerate(said) if word in vocabulary.MEANS or word in ("and", "then", "update"))
    return said[: min(next((at for at in ends if at), len(said)), 5)]


def _is_wide(checked: Preflight, dependents: list[Reached], advise_at: int) -> bool:
    named = {place.path for name in checked.grounding.names for place in name.places if not place.symbol}
    direct = {one.path for one in dependents if one.hops == 1} - named
    count = sum(not roles.is_test(path) for path in direct)
    if all(not place.symbol for place in checked.targets):
        return count >= advise_at * _WIDER_FOR_A_FILE
    return count >= (advise_at if _BREAKING.isdisjoint(checked.reading.words) else advise_at / 2)


def _limits(settings: config.Settings) -> tuple[int, int]:
    limits = dict(_DEFAULTS)
    for path, stored in settings.files:
        for key, value in config.section_of(path, stored, "hooks", limits).items():
            if type(value) is not int or value < 1:
                raise SettingsError(f"{path}: hooks.{key} must be a whole number of 1 or more, not {value!r}")
            limits[key] = value
    return limits["adviseAt"], limits["enforceAt"]
