"""`forge route`, with a model's vote on the tier if a model is enabled."""

from foreknow.domain.task.policy import RouteRequest
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.route import Routing, route


def reviewed_route(project: Project, task: str, request: RouteRequest) -> Routing:
    preflight, routing = route(project, task, request)
    if not project.settings.uses_model:
        return routing
    from foreknow.usecases.llm.review import ReviewCase, review

    case, audit = review(project, ReviewCase(preflight, routing, judges_clarity=False))
    return (case.routing or routing)._replace(llm=audit)
