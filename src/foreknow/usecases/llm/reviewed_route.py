"""`forge route`, with a model's vote on the tier if a model is enabled."""

from foreknow.domain.task.policy import Request
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.route import Routing, route


def reviewed_route(project: Project, task: str, request: Request) -> Routing:
    preflight, routing = route(project, task, request)
    if not project.settings.uses_model:
        return routing
    from foreknow.usecases.llm.review import Case, review

    case, audit = review(project, Case(preflight, routing, judges_clarity=False))
    return (case.routing or routing)._replace(llm=audit)
