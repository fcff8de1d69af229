"""`anchor` and `lean` as parts of `substrate`: the work so far, against the stored goal or else the task."""

from foreknow.base.errors import CacheDamaged, ForeknowError, StoreError
from foreknow.base.records import Degraded
from foreknow.domain.sessions.work import WORKTREE, Work
from foreknow.domain.task import intent
from foreknow.graph.index import CodeGraph
from foreknow.usecases.drift import own_work
from foreknow.usecases.drift.anchor import Anchor, anchor_on, begin_session, stored
from foreknow.usecases.drift.lean import Footprint, Lean, lean_on
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight

_MOST_FILES = 200


def review(
    project: Project, graph: CodeGraph, texts: FileTexts, checked: Preflight, session: str | None
) -> tuple[Anchor, Lean]:
    """A fault here is a gap in the answer, whose other parts still stand."""
    goal, gaps, work = "", [], Work([], WORKTREE, "", [], [])
    try:
        goal = stored(project).text
        if session is None:
            begin_session(project)
    except StoreError as error:
        gaps.append(Degraded("skipped", str(error)))
    try:
        work = own_work.of(project, graph, session) if project.repo else work
        if len(work.changes) > _MOST_FILES:
            detail = (
                f"{len(work.changes)} changed files are too many to judge here: run `forge anchor` and `forge lean`"
            )
            gaps.append(Degraded("capped", detail))
        elif work.changes and all(gap.code != own_work.IN_PROGRESS for gap in work.degraded):
            anchor, lean = _judged(project, graph, texts, checked, goal, work)
            return anchor._replace(degraded=[*gaps, *work.degraded, *anchor.degraded]), lean
    except CacheDamaged:
        raise
    except ForeknowError as error:
        gaps.append(Degraded(error.code, f"the work so far was not judged: {error}"))
    anchor = Anchor(goal or checked.task, bool(goal), [], [], [], {}, work, [*gaps, *work.degraded])
    return anchor, Lean([], Footprint(len(work.changes)), work, [])


def _judged(
    project: Project, graph: CodeGraph, texts: FileTexts, checked: Preflight, goal: str, work: Work
) -> tuple[Anchor, Lean]:
    from foreknow.domain.drift import edited
    from foreknow.domain.drift import parsed_goal as aims

    files, is_task = edited.look_up(graph, work.changes, texts.lines), checked.verdict.intent == intent.EDIT
    aim = aims.read(goal) if goal else aims.read(checked.task, checked.reading)
    if not goal and not is_task:  # "continue" is no measure of any change
        lean = lean_on(graph, texts, aim, files, work, [])
        return Anchor(checked.task, False, [], [], [], {}, work, []), lean._replace(warnings=[])
    anchor = anchor_on(project, graph, aim, files, work, checked.history.timeline)
    lean = lean_on(graph, texts, aim, files, work, anchor.off_goal)
    return anchor._replace(goal=goal or checked.task, is_stored=bool(goal)), lean
