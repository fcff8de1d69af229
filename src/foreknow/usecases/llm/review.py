"""Puts a finished answer to a model, and keeps what survives the rails. Loaded only when the layer is on.

It runs after the atlas is closed, so no cache stays locked while the model thinks. On any fault the answer is the one
that came in, and only its audit says why.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from foreknow.base import config, roles
from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ForeknowError, SettingsError
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.llm import rails, settings, votes
from foreknow.domain.llm.consult import consult
from foreknow.domain.llm.prompt import Brief
from foreknow.domain.llm.votes import Ruling, Vote
from foreknow.domain.task import intent
from foreknow.domain.task.settings import UNATTENDED
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import DECAY, REVERSE, WEIGHTS, Hop, Reached, Target
from foreknow.usecases.drift.anchor import Anchor
from foreknow.usecases.impact.impact import Impact
from foreknow.usecases.llm import briefs
from foreknow.usecases.shared.audit import Audit, unasked
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import escalation
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing, with_policy

_SHARE_OF_A_HOOK = 0.85  # the rest is for giving the plain answer


class Case(NamedTuple):
    """The parts of one check. Those that it does not have are None."""

    checked: Preflight | None = None
    routing: Routing | None = None
    impact: Impact | None = None
    cut_off: float = 0  # of the impact
    anchor: Anchor | None = None
    judges_clarity: bool = True


class _Evidence(NamedTuple):
    brief: Brief
    state: str
    names: dict[str, Target]
    files: set[str]  # of the repository, with text that was read


def review(project: Project, case: Case) -> tuple[Case, Audit]:
    audit = unasked(project.settings)
    try:
        chosen = settings.load(project.settings.files)
        backend = chosen.backend
        audit = audit._replace(backend=backend.name, model=backend.model, ignored=chosen.ignored)
        redact = Redactor(project.root, project.repo)
        evidence = _gather(project, case, redact)
        if not evidence.brief.asked:
            return case, audit
        left = project.deadline.share(_SHARE_OF_A_HOOK).remaining()
        deadline = Deadline(chosen.seconds if left is None else min(chosen.seconds, left))
        answer = consult(backend, evidence.brief, evidence.state, project.cache_folders, deadline, redact)
        return _Judge(project, chosen.rails, evidence).apply(
            case, answer.votes, audit._replace(is_cached=answer.is_cached)
        )
    except Exception as error:
        return case, audit._replace(failure=_failure(error))


@reruns_on_cache_fault
def _gather(project: Project, case: Case, redact: Redactor) -> _Evidence:
    with project.open_graph() as graph:
        return _evidence(project, graph, case, redact)


def _evidence(project: Project, graph: CodeGraph, case: Case, redact: Redactor) -> _Evidence:
    checked = case.checked
    kind = checked.verdict.intent if checked else intent.EDIT
    asked: dict[str, dict[str, Any]] = {}
    if checked and case.judges_clarity and kind == intent.EDIT:
        asked[votes.ASSUMPTION] = {}
    if case.routing and kind in (intent.EDIT, intent.QUESTION):
        asked[votes.ROUTE] = briefs.of_route(case.routing.route.signals)
    names = briefs.names_of(graph, case.impact.targets) if case.impact and kind == intent.EDIT else {}
    if case.impact and (material := briefs.of_impact(project.root, graph, case.impact, names, redact)):
        asked[votes.IMPACT] = material
    if case.anchor and case.anchor.off_goal and project.settings.is_bidirectional:
        asked[votes.GOAL] = briefs.of_anchor(case.anchor, redact)
    brief = Brief(checked.task, briefs.of_task(checked, redact), asked) if checked else Brief("", {}, asked)
    return _Evidence(brief, repr(graph.label()), names, set(graph.text_blobs()) if votes.IMPACT in asked else set())


class _Judge:
    def __init__(self, project: Project, limits: settings.Rails, evidence: _Evidence) -> None:
        self._project = project
        self._rails = limits
        self._evidence = evidence
        self._escalate_to = ""

    def apply(self, case: Case, proposed: dict[str, list[Vote]], audit: Audit) -> tuple[Case, Audit]:
        steps: dict[str, Callable[[Case, list[Vote]], tuple[Case, list[Ruling]]]] = {
            votes.ASSUMPTION: self._gate,
            votes.ROUTE: self._band,
            votes.IMPACT: self._edges,
            votes.GOAL: self._rescues,
        }
        rulings = {}
        for faculty, step in steps.items():
            if faculty in proposed:
                case, rulings[faculty] = step(case, proposed[faculty])
        audit = audit._replace(rulings=rulings, escalate_to=self._escalate_to)
        if votes.ROUTE in rulings:
            try:
                escalation.record(self._project, self._evidence.brief.task, self._escalate_to)
            except ForeknowError as error:  # the rulings stand without their record
                audit = audit._replace(failure=Degraded("not-recorded", str(error)))
        return case, audit

    def _gate(self, case: Case, proposed: list[Vote]) -> tuple[Case, list[Ruling]]:
        checked = case.checked
        assert checked
        verdict, ruling = rails.gate(checked.verdict, checked.reading, checked.grounding, proposed[0], self._rails)
        return case._replace(checked=checked._replace(verdict=verdict)), [ruling]

    def _band(self, case: Case, proposed: list[Vote]) -> tuple[Case, list[Ruling]]:
        old = case.routing
        assert case.checked and old
        routed = rails.band(old.route, proposed[0], self._rails, old.settings.route, old.policy.mode == UNATTENDED)
        new = with_policy(case.checked, routed.route, old.request, old.degraded, routed.raised_to)
        # A floor may already have bought as much.
        if routed.escalate_to and routed.escalate_to.below > new.policy.tier.below:
            self._escalate_to = routed.escalate_to.name
        return case._replace(routing=new), [routed.ruling]

    def _edges(self, case: Case, proposed: list[Vote]) -> tuple[Case, list[Ruling]]:
        impact = case.impact
        assert impact
        names, known = self._evidence.names, briefs.dependents(impact)
        fresh = [vote for vote in proposed if vote.file not in known]
        real = self._evidence.files.intersection(vote.file for vote in fresh)
        texts = {path: text for path in real if (text := read_text(self._project.root, path)) is not None}
        edges, rulings = rails.edges(fresh, names, texts, case.cut_off / (WEIGHTS["reference"] * DECAY))
        added = sorted(
            (_reached(edge, names[edge.name]) for edge in edges), key=lambda one: (-one.confidence, one.path)
        )
        new = {one.path for one in added}
        first = [one for one in impact.files if one.relation == REVERSE]
        rest = [one for one in impact.files if one.relation != REVERSE and one.path not in new]
        tests = [*impact.tests, *(one.path for one in added if roles.has_test_name(one.path))]
        mentions = [one for one in impact.mentions if one.path not in new]
        amended = impact._replace(files=[*first, *added, *rest], tests=list(dict.fromkeys(tests)), mentions=mentions)
        return case._replace(impact=amended), rulings

    def _rescues(self, case: Case, proposed: list[Vote]) -> tuple[Case, list[Ruling]]:
        old = case.anchor
        assert old
        rulings = rails.rescues(proposed, old.off_goal, old.goal, self._rails)
        moved = {
            one.vote.file: f"a model says: {one.vote.reason}" for one in rulings if one.provenance == votes.VERIFIED
        }
        on_goal, off_goal = sorted([*old.on_goal, *moved]), [path for path in old.off_goal if path not in moved]
        new = old._replace(on_goal=on_goal, off_goal=off_goal, reasons=old.reasons | moved)
        return case._replace(anchor=new if moved else old), rulings


def _reached(edge: rails.Edge, target: Target) -> Reached:
    """At best as sure as a reference that the graph found itself."""
    chain = (Hop(target.path, target.qualname, "target", 0), Hop(edge.path, "", "reference", edge.line))
    return Reached(edge.path, votes.VERIFIED, edge.probability * WEIGHTS["reference"] * DECAY, 1, chain, False, ())


def _failure(error: Exception) -> Degraded:
    if config.debugging():
        import traceback

        traceback.print_exception(error)
    if isinstance(error, ForeknowError):
        codes = {DeadlinePassed: "timeout", SettingsError: "settings"}
        return Degraded(codes.get(type(error), error.code), str(error))
    return Degraded("error", f"unexpected {type(error).__name__} (FORGE_DEBUG=1 shows where)")
