"""`forge preflight`, with a model's vote on clarity if a model is enabled."""

from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight, preflight


def reviewed_preflight(project: Project, task: str) -> Preflight:
    result = preflight(project, task)
    if not project.settings.uses_model:
        return result
    from foreknow.usecases.llm.review import ReviewCase, review

    case, audit = review(project, ReviewCase(result))
    return (case.preflight or result)._replace(llm=audit)
