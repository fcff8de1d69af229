"""Runs `anchor` and `lean` for `substrate`, on the work so far, against the stored goal or else the task."""

from foreknow.base.errors import CacheDamaged, ForeknowError, StoreError
from foreknow.base.records import Degraded
from foreknow.domain.sessions.work import WORKTREE, SessionWork
from foreknow.domain.task import intent
from foreknow.graph.index import CodeGraph
from foreknow.usecases.drift import own_work
from foreknow.usecases.drift.anchor import AnchorReport, begin_session, check_against_goal, read_goal
from foreknow.usecases.drift.lean import Footprint, LeanReport, measure_excess
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight

_MOST_FILES = 200


def review_work(
    project: Project, graph: CodeGraph, texts: FileTexts, preflight: Preflight, session: str | None
) -> tuple[AnchorReport, LeanReport]:
    """Both reports. A fault here is only noted as degraded, since the other parts of the answer still stand."""
    goal, gaps, work = "", [], SessionWork([], WORKTREE, "", [], [])
    try:
        goal = read_goal(project).text
        if session is None:
            begin_session(project)
    except StoreError as error:
        gaps.append(Degraded("skipped", str(error)))
    try:
        work = own_work.work_to_check(project, graph, session) if project.repo else work
        if len(work.changes) > _MOST_FILES:
            detail = (
                f"{len(work.changes)} changed files are too many to judge here: run `forge anchor` and `forge lean`"
            )
            gaps.append(Degraded("capped", detail))
        elif work.changes and all(gap.code != own_work.IN_PROGRESS for gap in work.degraded):
            anchor, lean = _anchor_and_lean(project, graph, texts, preflight, goal, work)
            return anchor._replace(degraded=[*gaps, *work.degraded, *anchor.degraded]), lean
    except CacheDamaged:
        raise
    except ForeknowError as error:
        gaps.append(Degraded(error.code, f"the work so far was not judged: {error}"))
    anchor = AnchorReport(goal or preflight.task, bool(goal), [], [], [], {}, work, [*gaps, *work.degraded])
    return anchor, LeanReport([], Footprint(len(work.changes)), work, [])


def _anchor_and_lean(
    project: Project, graph: CodeGraph, texts: FileTexts, preflight: Preflight, goal: str, work: SessionWork
) -> tuple[AnchorReport, LeanReport]:
    from foreknow.domain.drift import drift_file, parsed_goal

    files, is_task = drift_file.look_up_files(graph, work.changes, texts.lines), preflight.verdict.intent == intent.EDIT
    parsed = parsed_goal.parse_goal(goal) if goal else parsed_goal.parse_goal(preflight.task, preflight.parsed)
    if not goal and not is_task:  # "continue" is no measure of any change
        lean = measure_excess(graph, texts, parsed, files, work, [])
        return AnchorReport(preflight.task, False, [], [], [], {}, work, []), lean._replace(warnings=[])
    anchor = check_against_goal(project, graph, parsed, files, work, preflight.history.timeline)
    lean = measure_excess(graph, texts, parsed, files, work, anchor.off_goal)
    return anchor._replace(goal=goal or preflight.task, is_stored=bool(goal)), lean
