"""`forge substrate`: runs all the checks before an edit, and opens the code graph only once for them."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.change_set.entries import ChangeEntry
from foreknow.domain.memory.recalled import Recalled
from foreknow.domain.task import intent, packing
from foreknow.domain.task.evidence import FileEvidence
from foreknow.domain.task.policy import RouteRequest
from foreknow.graph.traverse.reach import REVERSE
from foreknow.usecases.briefing import context, work_so_far
from foreknow.usecases.briefing.context import TaskContext
from foreknow.usecases.drift.anchor import AnchorReport
from foreknow.usecases.drift.lean import LeanReport
from foreknow.usecases.impact.affected_files import Impact
from foreknow.usecases.memory import task_memory
from foreknow.usecases.shared.llm_audit import LlmAudit
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, reach, route
from foreknow.usecases.task.change_set.find import find_change_set
from foreknow.usecases.task.likely_files import explain
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing

_HABITS = ("co-change", "habit")  # kinds of evidence


class Substrate(NamedTuple):
    """The results of all the checks on one task."""

    preflight: Preflight
    change_set: Sequence[ChangeEntry]
    likely_evidence: Mapping[str, Sequence[FileEvidence]]  # for each likely file
    routing: Routing
    impact: Impact
    context: TaskContext
    checklist: list[str]
    anchor: AnchorReport
    lean: LeanReport
    memory: Recalled
    degraded: list[Degraded]

    @property
    def llm(self) -> LlmAudit:
        return self.preflight.llm

    @property
    def companions(self) -> list[ChangeEntry]:
        """The files of the change set that usually change with the targets, other than those in `impact`."""
        known = {target.path for target in self.impact.targets} | {file.path for file in self.impact.files}
        by_habit = (entry for entry in self.change_set if any(fact.kind in _HABITS for fact in entry.evidence))
        return [entry for entry in by_habit if entry.path not in known]


def substrate(project: Project, task: str, session: str | None = None) -> Substrate:
    """Returns the briefing for a task. If `session` is None, it is taken from the environment."""
    result = _run_checks(project, task, session)
    return _with_llm_review(project, result) if project.settings.uses_model else result


@reruns_on_cache_fault
def _run_checks(project: Project, text: str, session: str | None) -> Substrate:
    """Runs the checks that need only the repository, and no language model."""
    with preflight.open_task(project, text) as (graph, texts, checked):
        change_set = find_change_set(project, graph, texts, checked)
        impact = reach.impact_of_task(project, graph, checked, all_relations=True)
        routing = route.choose_route(checked, change_set, reach.direct_users(graph, checked.targets), RouteRequest())
        recalled = task_memory.relevant_claims(project, graph, checked)
        needs = context.TaskNeeds(checked, change_set, impact, recalled.items)
        task_context = context.build_context(graph, texts, needs, packing.DEFAULT_BUDGET)
        anchor, lean = work_so_far.review_work(project, graph, texts, checked, session)
        degraded = [*routing.degraded, *impact.degraded, *anchor.degraded, *lean.degraded, *recalled.degraded]
        found = checked.search
        return Substrate(
            preflight=checked,
            change_set=change_set.entries,
            likely_evidence={file.path: explain(file.path, found, texts) for file in checked.likely_files if found},
            routing=routing,
            impact=impact,
            context=task_context,
            checklist=_checklist(checked, impact),
            anchor=anchor,
            lean=lean,
            memory=recalled,
            degraded=list(dict.fromkeys(degraded)),
        )


def _with_llm_review(project: Project, result: Substrate) -> Substrate:
    """Returns the result as amended by the language model's votes."""
    from foreknow.usecases.llm.review import ReviewCase, review

    cut_off = project.settings.impact_threshold
    case, audit = review(project, ReviewCase(result.preflight, result.routing, result.impact, cut_off, result.anchor))
    checked, routing, impact, _, anchor, _ = case
    assert checked and routing and impact and anchor
    return result._replace(
        preflight=checked._replace(llm=audit),
        routing=routing._replace(llm=audit),
        impact=impact,
        context=result.context._replace(questions=[gap.question for gap in checked.verdict.gaps]),
        checklist=_checklist(checked, impact),
        anchor=anchor._replace(llm=audit),
    )


def _checklist(checked: Preflight, impact: Impact) -> list[str]:
    """Returns the steps to verify an edit: those in the settings, or else steps that suit the impact."""
    if checked.verdict.intent != intent.EDIT:
        return []
    if (configured := checked.settings.substrate.checklist) is not None:
        return list(configured)
    steps = []
    if any(reached.relation == REVERSE and reached.hops for reached in impact.files):
        steps.append("read the dependent files before editing")
    first = "the predicted tests" if impact.tests else "the narrowest affected test"
    return [*steps, f"run {first} first, then the whole suite"]
