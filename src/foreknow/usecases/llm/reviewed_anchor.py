"""`forge anchor`, with a model's votes on the off-goal files if a model is enabled."""

from foreknow.usecases.drift.anchor import AnchorReport, anchor
from foreknow.usecases.shared.project import Project


def reviewed_anchor(project: Project, goal: str | None) -> AnchorReport:
    result = anchor(project, goal)
    if not (project.settings.uses_model and result.off_goal):
        return result
    from foreknow.usecases.llm.review import ReviewCase, review

    case, audit = review(project, ReviewCase(anchor=result))
    return (case.anchor or result)._replace(llm=audit)
