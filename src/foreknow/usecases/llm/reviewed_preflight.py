"""`forge preflight`, with the model's vote on clarity if that layer is on."""

from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight, preflight


def reviewed_preflight(project: Project, task: str) -> Preflight:
    checked = preflight(project, task)
    if not project.settings.uses_model:
        return checked
    from foreknow.usecases.llm.review import Case, review

    case, audit = review(project, Case(checked))
    return (case.checked or checked)._replace(llm=audit)
