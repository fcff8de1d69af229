"""`forge route`: the tier of model to start a task on."""

from typing import NamedTuple

from foreknow.base import paths, roles
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.task import intent, policy, tier
from foreknow.domain.task.policy import Policy, Request
from foreknow.domain.task.settings import Settings, Tier
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import REVERSE, Target
from foreknow.search import terms
from foreknow.usecases.impact.impact import Impact, impact_of
from foreknow.usecases.shared.audit import Audit
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight
from foreknow.usecases.task.preflight import Preflight

_MOST_WORK = 3500  # rows of the atlas: fewer than for `forge impact`, since this runs on every prompt


class Routing(NamedTuple):
    route: tier.Route  # what the task itself earns
    policy: Policy  # and the tier to use
    request: Request
    settings: Settings
    degraded: list[Degraded]
    llm: Audit


class RoutedTask(NamedTuple):
    preflight: Preflight
    routing: Routing


@reruns_on_cache_fault
def route(project: Project, text: str, request: Request) -> RoutedTask:
    """Checks the task, and chooses the tier that follows from that check."""
    with preflight.open_task(project, text) as (graph, _, checked):
        impact = impact_of_task(project, graph, checked, all_relations=False)
        return RoutedTask(checked, route_on(checked, impact, request))


def impact_of_task(project: Project, graph: CodeGraph, checked: Preflight, all_relations: bool) -> Impact:
    targets = [Target(*place) for place in checked.targets]
    return impact_of(graph, targets, all_relations, project.settings.impact_threshold, most_work=_MOST_WORK)


def route_on(checked: Preflight, impact: Impact, request: Request) -> Routing:
    edited = {place.path for place in checked.targets}
    users = {one.path for one in impact.files if one.relation == REVERSE and one.hops == 1 and not one.guessed}
    signals = tier.Signals(
        files=len(edited),
        folders=len(set(map(paths.folder, edited))),
        fanout=sum(not roles.is_test(path) for path in users - edited),
        words=len(checked.reading.words),
        ambiguity=round(1 - checked.verdict.completeness, 2),
    )
    earned = tier.choose(checked.verdict.intent, checked.reading, signals, checked.settings.route)
    return with_policy(checked, earned, request, [*checked.degraded, *impact.degraded])


def with_policy(
    checked: Preflight, earned: tier.Route, request: Request, degraded: list[Degraded], voted: Tier | None = None
) -> Routing:
    # `refundOrder` and billing/tax.py are as much about money as the plain words are.
    written = [name.mention.text for name in checked.grounding.names if not name.mention.pasted]
    text = " ".join([*checked.reading.words, *(word for name in written for word in terms.pieces(name))])
    chosen = policy.apply(
        earned.tier, checked.verdict.intent == intent.EDIT, text, checked.settings.route, request, voted
    )
    return Routing(earned, chosen, request, checked.settings, degraded, checked.llm)
