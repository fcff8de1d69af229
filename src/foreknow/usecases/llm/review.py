"""Asks a model to review a finished answer, and applies the votes that pass the rails. Loaded only if it is enabled.

The model is called after the graph is closed, so no cache stays locked meanwhile. On any failure the answer is returned
unchanged, and its audit says why.
"""

import traceback
from typing import Any

from foreknow.base import config, roles
from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ForeknowError, SettingsError
from foreknow.base.named_tuple import NamedTuple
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
from foreknow.graph.traverse.reach import DECAY, REVERSE, WEIGHTS, Hop, ReachedFile, Target
from foreknow.usecases.drift.anchor import AnchorReport
from foreknow.usecases.impact.affected_files import Impact
from foreknow.usecases.llm import briefs
from foreknow.usecases.shared.llm_audit import LlmAudit, empty_audit
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import escalation
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing, apply_policy

_SHARE_OF_DEADLINE = 0.85  # leaves time to return the unreviewed answer


class ReviewCase(NamedTuple):
    """The parts of an answer that a model may review. Those that the command does not have are None."""

    preflight: Preflight | None = None
    routing: Routing | None = None
    impact: Impact | None = None
    cut_off: float = 0  # of the impact
    anchor: AnchorReport | None = None
    judges_clarity: bool = True


class _Material(NamedTuple):
    """What is read from the graph before the model is called."""

    brief: Brief
    state: str  # identifies the state of the code, for the cache of votes
    names: dict[str, Target]
    files: set[str]  # the repository's text files


def review(project: Project, case: ReviewCase) -> tuple[ReviewCase, LlmAudit]:
    """The case with the accepted votes applied, and an audit of all votes. It never raises."""
    audit = empty_audit(project.settings)
    try:
        llm_settings = settings.load(project.settings.files)
        backend = llm_settings.backend
        audit = audit._replace(backend=backend.name, model=backend.model, ignored=llm_settings.ignored)
        redact = Redactor(project.root, project.repo)
        material = _gather(project, case, redact)
        if not material.brief.asked:
            return case, audit
        seconds_left = project.deadline.share(_SHARE_OF_DEADLINE).remaining()
        deadline = Deadline(llm_settings.seconds if seconds_left is None else min(llm_settings.seconds, seconds_left))
        answer = consult(backend, material.brief, material.state, project.cache_folders, deadline, redact)
        return _VoteApplier(project, llm_settings.rails, material).apply(
            case, answer.votes, audit._replace(is_cached=answer.is_cached)
        )
    except Exception as error:
        return case, audit._replace(failure=_failure(error))


@reruns_on_cache_fault
def _gather(project: Project, case: ReviewCase, redact: Redactor) -> _Material:
    with project.open_graph() as graph:
        return _read_material(project, graph, case, redact)


def _read_material(project: Project, graph: CodeGraph, case: ReviewCase, redact: Redactor) -> _Material:
    preflight = case.preflight
    kind = preflight.verdict.intent if preflight else intent.EDIT
    asked: dict[str, dict[str, Any]] = {}
    if preflight and case.judges_clarity and kind == intent.EDIT:
        asked[votes.ASSUMPTION] = {}
    if case.routing and kind in (intent.EDIT, intent.QUESTION):
        asked[votes.ROUTE] = briefs.route_facts(case.routing.scored.signals)
    names = briefs.target_names(graph, case.impact.targets) if case.impact and kind == intent.EDIT else {}
    if case.impact and (candidates := briefs.impact_facts(project.root, graph, case.impact, names, redact)):
        asked[votes.IMPACT] = candidates
    if case.anchor and case.anchor.off_goal and project.settings.is_bidirectional:
        asked[votes.GOAL] = briefs.anchor_facts(case.anchor, redact)
    brief = Brief(preflight.task, briefs.task_facts(preflight, redact), asked) if preflight else Brief("", {}, asked)
    return _Material(
        brief, repr(graph.fingerprint()), names, set(graph.text_blobs()) if votes.IMPACT in asked else set()
    )


class _VoteApplier:
    def __init__(self, project: Project, limits: settings.Rails, material: _Material) -> None:
        self._project = project
        self._rails = limits
        self._material = material
        self._escalate_to = ""

    def apply(self, case: ReviewCase, proposed: dict[str, list[Vote]], audit: LlmAudit) -> tuple[ReviewCase, LlmAudit]:
        rulings = {}
        if votes.ASSUMPTION in proposed:
            case, rulings[votes.ASSUMPTION] = self._apply_to_clarity(case, proposed[votes.ASSUMPTION])
        if votes.ROUTE in proposed:
            case, rulings[votes.ROUTE] = self._apply_to_route(case, proposed[votes.ROUTE])
        if votes.IMPACT in proposed:
            case, rulings[votes.IMPACT] = self._apply_to_impact(case, proposed[votes.IMPACT])
        if votes.GOAL in proposed:
            case, rulings[votes.GOAL] = self._apply_to_anchor(case, proposed[votes.GOAL])
        audit = audit._replace(rulings=rulings, escalate_to=self._escalate_to)
        if votes.ROUTE in rulings:
            try:
                escalation.record_tier(self._project, self._material.brief.task, self._escalate_to)
            except ForeknowError as error:  # the rulings still apply
                audit = audit._replace(failure=Degraded("not-recorded", str(error)))
        return case, audit

    def _apply_to_clarity(self, case: ReviewCase, proposed: list[Vote]) -> tuple[ReviewCase, list[Ruling]]:
        preflight = case.preflight
        assert preflight
        verdict, ruling = rails.rule_on_clarity(
            preflight.verdict, preflight.parsed, preflight.grounding, proposed[0], self._rails
        )
        return case._replace(preflight=preflight._replace(verdict=verdict)), [ruling]

    def _apply_to_route(self, case: ReviewCase, proposed: list[Vote]) -> tuple[ReviewCase, list[Ruling]]:
        old = case.routing
        assert case.preflight and old
        routed = rails.rule_on_route(
            old.scored, proposed[0], self._rails, old.settings.route, old.policy.mode == UNATTENDED
        )
        new = apply_policy(case.preflight, routed.route, old.request, old.degraded, routed.raised_to)
        # The policy's minimum tier may already be as high.
        if routed.escalate_to and routed.escalate_to.below > new.policy.tier.below:
            self._escalate_to = routed.escalate_to.name
        return case._replace(routing=new), [routed.ruling]

    def _apply_to_impact(self, case: ReviewCase, proposed: list[Vote]) -> tuple[ReviewCase, list[Ruling]]:
        impact = case.impact
        assert impact
        names, known = self._material.names, briefs.dependents(impact)
        unknown = [vote for vote in proposed if vote.file not in known]
        existing = self._material.files.intersection(vote.file for vote in unknown)
        texts = {path: text for path in existing if (text := read_text(self._project.root, path)) is not None}
        edges, rulings = rails.rule_on_edges(unknown, names, texts, case.cut_off / (WEIGHTS["reference"] * DECAY))
        added = sorted(
            (_reached(edge, names[edge.name]) for edge in edges), key=lambda file: (-file.confidence, file.path)
        )
        new = {file.path for file in added}
        dependents = [file for file in impact.files if file.relation == REVERSE]
        rest = [file for file in impact.files if file.relation != REVERSE and file.path not in new]
        tests = [*impact.tests, *(file.path for file in added if roles.has_test_name(file.path))]
        mentions = [mention for mention in impact.mentions if mention.path not in new]
        amended = impact._replace(
            files=[*dependents, *added, *rest], tests=list(dict.fromkeys(tests)), mentions=mentions
        )
        return case._replace(impact=amended), rulings

    def _apply_to_anchor(self, case: ReviewCase, proposed: list[Vote]) -> tuple[ReviewCase, list[Ruling]]:
        old = case.anchor
        assert old
        rulings = rails.rule_on_off_goal(proposed, old.off_goal, old.goal, self._rails)
        moved = {
            ruling.vote.file: f"a model says: {ruling.vote.reason}"
            for ruling in rulings
            if ruling.provenance == votes.VERIFIED
        }
        on_goal, off_goal = sorted([*old.on_goal, *moved]), [path for path in old.off_goal if path not in moved]
        new = old._replace(on_goal=on_goal, off_goal=off_goal, reasons=old.reasons | moved)
        return case._replace(anchor=new if moved else old), rulings


def _reached(edge: rails.ProposedEdge, target: Target) -> ReachedFile:
    """A proposed edge as an impact entry. Its confidence is at most that of a reference found by the graph."""
    chain = (Hop(target.path, target.qualname, "target", 0), Hop(edge.path, "", "reference", edge.line))
    return ReachedFile(edge.path, votes.VERIFIED, edge.probability * WEIGHTS["reference"] * DECAY, 1, chain, False, ())


def _failure(error: Exception) -> Degraded:
    if config.debugging():
        traceback.print_exception(error)
    if isinstance(error, ForeknowError):
        codes = {DeadlinePassed: "timeout", SettingsError: "settings"}
        return Degraded(codes.get(type(error), error.code), str(error))
    return Degraded("error", f"unexpected {type(error).__name__} (FORGE_DEBUG=1 shows where)")
