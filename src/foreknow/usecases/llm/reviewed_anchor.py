"""`forge anchor`, with the model's votes on the off-goal files if that layer is on."""

from foreknow.usecases.drift.anchor import Anchor, anchor
from foreknow.usecases.shared.project import Project


def reviewed_anchor(project: Project, goal: str | None) -> Anchor:
    found = anchor(project, goal)
    if not (project.settings.uses_model and found.off_goal):
        return found
    from foreknow.usecases.llm.review import Case, review

    case, audit = review(project, Case(anchor=found))
    return (case.anchor or found)._replace(llm=audit)
