"""`forge impact`: resolves names or a diff to targets, and finds their impact and their mentions in docs and config."""

from collections.abc import Sequence
from itertools import zip_longest

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import CUT_OFF, ReachedFile, Target, best_first
from foreknow.usecases.impact import name_targets
from foreknow.usecases.impact.affected_files import MOST_WORK, Impact, find_impact
from foreknow.usecases.impact.mentions import find_mentions
from foreknow.usecases.impact.resolved_targets import ResolvedTargets
from foreknow.usecases.shared.llm_audit import LlmAudit, empty_audit
from foreknow.usecases.shared.project import Project, graph_notices


class ImpactOptions(NamedTuple):
    """The options of `find_impact`, in the order of its parameters."""

    all_relations: bool = False
    cut_off: float = CUT_OFF
    guesses: bool = True
    most_work: int | None = MOST_WORK


class ImpactReport(NamedTuple):
    """The answer of `forge impact`."""

    asked: str
    resolved: ResolvedTargets
    impact: Impact  # empty if any target is unknown
    cut_off: float
    degraded: list[Degraded]  # the walk's notices and all others
    llm: LlmAudit
    amended: Impact | None = None  # `impact` with the files that a language model added; pictures do not draw those


@reruns_on_cache_fault
def report_for_names(project: Project, given: Sequence[str], options: ImpactOptions) -> ImpactReport:
    """Returns the impact of the files, folders and definitions that the user named."""
    with project.open_graph() as graph:
        return _build_report(project, graph, " ".join(given), name_targets.resolve(project, graph, given), options)


@reruns_on_cache_fault
def report_for_diff(project: Project, revision: str, options: ImpactOptions) -> ImpactReport:
    """Returns the impact of the definitions and files that changed since a revision."""
    from foreknow.usecases.impact import diff_targets

    with project.open_graph() as graph:
        return _build_report(
            project, graph, f"--diff {revision}", diff_targets.resolve_diff(project, graph, revision), options
        )


def _build_report(
    project: Project, graph: CodeGraph, asked: str, resolved: ResolvedTargets, options: ImpactOptions
) -> ImpactReport:
    audit = empty_audit(project.settings)
    degraded = graph_notices(graph, None if resolved.unknown else resolved.present + resolved.removed)
    if resolved.unknown:
        return ImpactReport(asked, resolved, Impact([], [], [], [], []), options.cut_off, degraded, audit)
    impact = find_impact(graph, resolved.present, *options)
    text_mentions, unsearched = find_mentions(project.root, graph, resolved.removed + resolved.present)
    degraded = _not_code_notice(graph, resolved.present) + unsearched + degraded
    if resolved.removed:
        with graph.at(project.work_tree(resolved.overlay)):
            impact = _merge_impacts(find_impact(graph, resolved.removed, *options), impact)
    impacted = {file.path for file in impact.files}
    text_mentions = [mention for mention in text_mentions if mention.path not in impacted]
    return ImpactReport(
        asked, resolved, impact._replace(mentions=text_mentions), options.cut_off, impact.degraded + degraded, audit
    )


def _merge_impacts(gone: Impact, present: Impact) -> Impact:
    """Merges the impact of removed targets with that of existing ones, and keeps the best chain to each file."""
    deleted = {target.path for target in gone.targets if not target.qualname}
    whole_files = deleted.union(target.path for target in present.targets if not target.qualname)
    files: dict[str, ReachedFile] = {}
    for file in sorted(gone.files + present.files, key=best_first):
        files.setdefault(file.path, file)
    interleaved = (path for pair in zip_longest(gone.tests, present.tests) for path in pair if path)
    return Impact(
        gone.targets + present.targets,
        [file for file in files.values() if file.path not in whole_files],
        [path for path in dict.fromkeys(interleaved) if path not in deleted],
        [],
        gone.degraded or present.degraded,
        list({widening[:2]: widening for widening in (*gone.widened, *present.widened)}.values()),
        all(impact.are_tests_nearby for impact in (gone, present) if impact.tests),
    )


def _not_code_notice(graph: CodeGraph, given: Sequence[Target]) -> list[Degraded]:
    """Warns about targets that are not code. A template or a data file may be in use although no string names it."""
    others = [path for path, name in given if not (name or language_of(path) or graph.dependents(path))]
    shown = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
    detail = f"not source code, and no string names it; code that builds its path is not found: {shown}"
    return [Degraded("not-code", detail)] if others else []
