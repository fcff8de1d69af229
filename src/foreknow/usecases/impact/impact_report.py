"""`forge impact`: resolves names or a diff to targets, and finds their impact and their mentions in docs and config."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import CUT_OFF, Reached, Target, best_first
from foreknow.usecases.impact import targets
from foreknow.usecases.impact.impact import MOST_WORK, Impact, impact_of
from foreknow.usecases.impact.mentions import mentions
from foreknow.usecases.impact.resolved import Resolved
from foreknow.usecases.shared.audit import Audit, unasked
from foreknow.usecases.shared.project import Project, gaps


class Options(NamedTuple):
    """The options of `find_impact`, in the order of its parameters."""

    all_relations: bool = False
    cut_off: float = CUT_OFF
    guesses: bool = True
    most_work: int | None = MOST_WORK


class Report(NamedTuple):
    """The answer of `forge impact`."""

    asked: str
    resolved: Resolved
    impact: Impact  # empty if any target is unknown
    cut_off: float
    degraded: list[Degraded]  # the walk's notices and all others
    llm: Audit
    amended: Impact | None = None  # `impact` with the files that a language model added; pictures do not draw those


@reruns_on_cache_fault
def of_names(project: Project, given: Sequence[str], options: Options) -> Report:
    """Returns the impact of the files, folders and definitions that the user named."""
    with project.open_graph() as graph:
        return _build_report(project, graph, " ".join(given), targets.resolve(project, graph, given), options)


@reruns_on_cache_fault
def of_diff(project: Project, revision: str, options: Options) -> Report:
    """Returns the impact of the definitions and files that changed since a revision."""
    from foreknow.usecases.impact import diff_targets

    with project.open_graph() as graph:
        return _build_report(
            project, graph, f"--diff {revision}", diff_targets.of_diff(project, graph, revision), options
        )


def _build_report(project: Project, graph: CodeGraph, asked: str, resolved: Resolved, options: Options) -> Report:
    audit, degraded = unasked(project.settings), gaps(graph)
    if resolved.unknown:
        return Report(asked, resolved, Impact([], [], [], [], []), options.cut_off, degraded, audit)
    impact = impact_of(graph, resolved.present, *options)
    text_mentions, unsearched = mentions(project.root, graph, resolved.gone + resolved.present)
    degraded = _not_code_notice(graph, resolved.present) + unsearched + degraded
    if resolved.gone:
        with graph.at(project.work_tree(resolved.overlay)):
            impact = _merge_impacts(impact_of(graph, resolved.gone, *options), impact)
    return Report(
        asked, resolved, impact._replace(mentions=text_mentions), options.cut_off, impact.degraded + degraded, audit
    )


def _merge_impacts(gone: Impact, present: Impact) -> Impact:
    """Merges the impact of removed targets with that of existing ones, and keeps the best chain to each file."""
    deleted = {target.path for target in gone.targets if not target.qualname}
    whole_files = deleted.union(target.path for target in present.targets if not target.qualname)
    files: dict[str, Reached] = {}
    for file in sorted(gone.files + present.files, key=best_first):
        files.setdefault(file.path, file)
    interleaved = (path for pair in zip_longest(gone.tests, present.tests) for path in pair if path)
    return Impact(
        gone.targets + present.targets,
        [file for file in files.values() if file.path not in whole_files],
        [path for path in dict.fromkeys(interleaved) if path not in deleted],
        [],
        gone.degraded or present.degraded,
    )


def _not_code_notice(graph: CodeGraph, given: Sequence[Target]) -> list[Degraded]:
    """Warns about targets that are not code. A template or a data file may be in use although nothing imports it."""
    others = [path for path, _ in given if not language_of(path) and not graph.dependents(path)]
    shown = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
    detail = f"not in a language that the graph reads, so code that opens it is not found: {shown}"
    return [Degraded("not-code", detail)] if others else []
