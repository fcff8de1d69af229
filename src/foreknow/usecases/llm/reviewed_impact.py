"""`forge impact`, with the dependents that a model proposes if a model is enabled."""

from foreknow.usecases.impact.impact_report import Options, Report
from foreknow.usecases.shared.project import Project


def reviewed_impact(project: Project, report: Report, options: Options) -> Report:
    if not (project.settings.uses_model and options.guesses and report.impact.targets):
        return report
    from foreknow.usecases.llm.review import Case, review

    case, audit = review(project, Case(impact=report.impact, cut_off=options.cut_off))
    return report._replace(amended=case.impact, llm=audit)
