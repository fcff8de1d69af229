"""`forge route`: chooses the model tier to start a task on."""

from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.change_set.entries import ChangeSet
from foreknow.domain.change_set.selection import SURE
from foreknow.domain.task import intent, policy, tier
from foreknow.domain.task.policy import PolicyDecision, RouteRequest
from foreknow.domain.task.settings import ModelTier, TaskSettings
from foreknow.usecases.shared.llm_audit import LlmAudit
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight
from foreknow.usecases.task.change_set.find import find_change_set
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.reach import direct_users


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
    with preflight.open_task(project, text) as (graph, texts, checked):
        change_set = find_change_set(project, graph, texts, checked, most_facts=1)
        return RoutedTask(checked, choose_route(checked, change_set, direct_users(graph, checked.targets), request))


def choose_route(checked: Preflight, change_set: ChangeSet, users: Sequence[str], request: RouteRequest) -> Routing:
    """Scores a checked task by its size and its topic, then applies the routing policy. `users` are the targets'."""
    probable = [entry.path for entry in change_set.entries if entry.confidence >= SURE]
    signals = tier.RouteSignals(
        files=len(probable),
        folders=len(set(map(paths.folder, probable))),
        fanout=sum(not roles.is_test(path) for path in users),
        words=len(checked.parsed.words),
        ambiguity=round(1 - checked.verdict.completeness, 2),
    )
    scored = tier.score_task(checked.verdict.intent, checked.parsed, signals, checked.settings.route)
    return apply_policy(checked, scored, request, [*checked.degraded, *change_set.degraded])


def apply_policy(
    checked: Preflight,
    scored: tier.ScoredRoute,
    request: RouteRequest,
    degraded: list[Degraded],
    voted: ModelTier | None = None,
) -> Routing:
    """Applies the routing policy to a scored task. `voted` is a higher tier that a language model voted for."""
    decision = policy.apply(
        scored.tier,
        checked.verdict.intent == intent.EDIT,
        policy.risk_text(checked.parsed),
        checked.settings.route,
        request,
        voted,
    )
    return Routing(scored, decision, request, checked.settings, degraded, checked.llm)
