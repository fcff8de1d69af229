"""`forge impact`, with the dependents that a model proposes if a model is enabled."""

from foreknow.usecases.impact.impact_report import ImpactOptions, ImpactReport
from foreknow.usecases.shared.project import Project


def reviewed_impact(project: Project, report: ImpactReport, options: ImpactOptions) -> ImpactReport:
    if not (project.settings.uses_model and options.guesses and report.impact.targets):
        return report
    from foreknow.usecases.llm.review import ReviewCase, review

    case, audit = review(project, ReviewCase(impact=report.impact, cut_off=options.cut_off))
    return report._replace(amended=case.impact, llm=audit)
