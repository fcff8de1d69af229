"""`forge route`: chooses the model tier to start a task on."""

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.task import intent, policy, tier
from foreknow.domain.task.policy import PolicyDecision, RouteRequest
from foreknow.domain.task.settings import ModelTier, TaskSettings
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import REVERSE, Target
from foreknow.search import terms
from foreknow.usecases.impact.affected_files import Impact, find_impact
from foreknow.usecases.shared.llm_audit import LlmAudit
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight
from foreknow.usecases.task.preflight import Preflight

_MOST_WORK = 3500  # rows of the graph; fewer than for `forge impact`, because this runs on every prompt


class Routing(NamedTuple):
    """The tier for a task, with all that went into choosing it."""

    scored: tier.ScoredRoute  # the task's score, and the tier for that score
    policy: PolicyDecision  # the tier to use, after floors and escalation
    request: RouteRequest
    settings: TaskSettings
    degraded: list[Degraded]
    llm: LlmAudit


class RoutedTask(NamedTuple):
    preflight: Preflight
    routing: Routing


@reruns_on_cache_fault
def route(project: Project, text: str, request: RouteRequest) -> RoutedTask:
    """Checks the task, and chooses the tier that follows from that check."""
    with preflight.open_task(project, text) as (graph, _, checked):
        impact = impact_of_task(project, graph, checked, all_relations=False)
        return RoutedTask(checked, choose_route(checked, impact, request))


def impact_of_task(project: Project, graph: CodeGraph, checked: Preflight, all_relations: bool) -> Impact:
    """Returns the impact of editing the task's targets, from a shorter walk than that of `forge impact`."""
    targets = [Target(*place) for place in checked.targets]
    return find_impact(graph, targets, all_relations, project.settings.impact_threshold, most_work=_MOST_WORK)


def choose_route(checked: Preflight, impact: Impact, request: RouteRequest) -> Routing:
    """Scores a checked task by its size, fan-out and topic, then applies the routing policy."""
    edited = {place.path for place in checked.targets}
    users = {file.path for file in impact.files if file.relation == REVERSE and file.hops == 1 and not file.guessed}
    signals = tier.RouteSignals(
        files=len(edited),
        folders=len(set(map(paths.folder, edited))),
        fanout=sum(not roles.is_test(path) for path in users - edited),
        words=len(checked.parsed.words),
        ambiguity=round(1 - checked.verdict.completeness, 2),
    )
    scored = tier.score_task(checked.verdict.intent, checked.parsed, signals, checked.settings.route)
    return apply_policy(checked, scored, request, [*checked.degraded, *impact.degraded])


def apply_policy(
    checked: Preflight,
    scored: tier.ScoredRoute,
    request: RouteRequest,
    degraded: list[Degraded],
    voted: ModelTier | None = None,
) -> Routing:
    """Applies the routing policy to a scored task. `voted` is a higher tier that a language model voted for."""
    # Names count too: `refundOrder` and billing/tax.py are in the risk category "money".
    typed_names = [name.mention.text for name in checked.grounding.names if not name.mention.is_pasted]
    text = " ".join([*checked.parsed.words, *(word for name in typed_names for word in terms.pieces(name))])
    decision = policy.apply(
        scored.tier, checked.verdict.intent == intent.EDIT, text, checked.settings.route, request, voted
    )
    return Routing(scored, decision, request, checked.settings, degraded, checked.llm)
