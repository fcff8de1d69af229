"""`forge substrate`: runs all the checks before an edit, and opens the code graph only once for them."""

from foreknow.base.errors import CacheDamaged, ForeknowError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory.recalled import Recalled
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.domain.task import intent, packing
from foreknow.domain.task.policy import RouteRequest
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import REVERSE
from foreknow.usecases.briefing import context, work_so_far
from foreknow.usecases.briefing.context import TaskContext
from foreknow.usecases.drift.anchor import AnchorReport
from foreknow.usecases.drift.lean import LeanReport
from foreknow.usecases.impact.affected_files import Impact
from foreknow.usecases.memory import task_memory
from foreknow.usecases.shared.llm_audit import LlmAudit
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, route
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.route import Routing

_MOST_COMPANIONS = 5


class Substrate(NamedTuple):
    """The results of all the checks on one task."""

    preflight: Preflight
    routing: Routing
    impact: Impact
    companions: list[Suggestion]  # files that usually change with the targets, other than those in `impact`
    context: TaskContext
    checklist: list[str]
    anchor: AnchorReport
    lean: LeanReport
    memory: Recalled
    degraded: list[Degraded]

    @property
    def llm(self) -> LlmAudit:
        return self.preflight.llm


def substrate(project: Project, task: str, session: str | None = None) -> Substrate:
    """Returns the briefing for a task. If `session` is None, it is taken from the environment."""
    result = _run_checks(project, task, session)
    return _with_llm_review(project, result) if project.settings.uses_model else result


@reruns_on_cache_fault
def _run_checks(project: Project, text: str, session: str | None) -> Substrate:
    """Runs the checks that need only the repository, and no language model."""
    with preflight.open_task(project, text) as (graph, texts, checked):
        impact = route.impact_of_task(project, graph, checked, all_relations=True)
        routing = route.choose_route(checked, impact, RouteRequest())
        companions, history_degraded = _find_companions(project, graph, checked, impact)
        recalled = task_memory.relevant_claims(project, graph, checked)
        task_context = context.build_context(graph, texts, checked, impact, packing.DEFAULT_BUDGET, recalled.items)
        anchor, lean = work_so_far.review_work(project, graph, texts, checked, session)
        degraded = [*routing.degraded, *history_degraded, *anchor.degraded, *lean.degraded, *recalled.degraded]
        return Substrate(
            preflight=checked,
            routing=routing,
            impact=impact,
            companions=companions,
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
    impacted = {file.path for file in impact.files}
    return result._replace(
        preflight=checked._replace(llm=audit),
        routing=routing._replace(llm=audit),
        impact=impact,
        companions=[companion for companion in result.companions if companion.path not in impacted],
        context=result.context._replace(questions=[gap.question for gap in checked.verdict.gaps]),
        checklist=_checklist(checked, impact),
        anchor=anchor._replace(llm=audit),
    )


def _find_companions(
    project: Project, graph: CodeGraph, checked: Preflight, impact: Impact
) -> tuple[list[Suggestion], list[Degraded]]:
    """Returns the files that usually change with the targets, without those that the impact already lists."""
    edited = list(dict.fromkeys(target.path for target in impact.targets))
    if not edited or project.repo is None or not len(checked.history.timeline):
        return [], []
    from foreknow.usecases.commit.companions import companions  # spares loading the ranking model if there is no target

    known = {*edited, *(reached.path for reached in impact.files)}
    try:
        suggestions, degraded = companions(project.repo, graph, edited, _MOST_COMPANIONS + len(known))
    except CacheDamaged:
        raise
    except ForeknowError as error:  # the rest of the answer does not need the history
        return [], [Degraded("no-history", f"no companions are known: {error}")]
    return [suggestion for suggestion in suggestions if suggestion.path not in known][:_MOST_COMPANIONS], degraded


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
