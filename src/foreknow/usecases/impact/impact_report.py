"""`forge impact`: resolves names or a diff, walks from them, and finds where they are mentioned."""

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
    all_relations: bool = False
    cut_off: float = CUT_OFF
    guesses: bool = True
    most_work: int | None = MOST_WORK


class Report(NamedTuple):
    asked: str
    resolved: Resolved
    impact: Impact  # empty if any target is unknown
    cut_off: float
    degraded: list[Degraded]  # all of it
    llm: Audit
    amended: Impact | None = None  # with the files that a model proposed; pictures draw the graph's alone


@reruns_on_cache_fault
def of_names(project: Project, given: Sequence[str], options: Options) -> Report:
    with project.open_graph() as graph:
        return _report(project, graph, " ".join(given), targets.resolve(project, graph, given), options)


@reruns_on_cache_fault
def of_diff(project: Project, revision: str, options: Options) -> Report:
    from foreknow.usecases.impact import diff_targets

    with project.open_graph() as graph:
        return _report(project, graph, f"--diff {revision}", diff_targets.of_diff(project, graph, revision), options)


def _report(project: Project, graph: CodeGraph, asked: str, resolved: Resolved, options: Options) -> Report:
    audit, degraded = unasked(project.settings), gaps(graph)
    if resolved.unknown:
        return Report(asked, resolved, Impact([], [], [], [], []), options.cut_off, degraded, audit)
    impact = impact_of(graph, resolved.present, *options)
    named, unsearched = mentions(project.root, graph, resolved.gone + resolved.present)
    degraded = _not_code(graph, resolved.present) + unsearched + degraded
    if resolved.gone:
        with graph.at(project.work_tree(resolved.overlay)):
            impact = _joined(impact_of(graph, resolved.gone, *options), impact)
    return Report(asked, resolved, impact._replace(mentions=named), options.cut_off, impact.degraded + degraded, audit)


def _joined(gone: Impact, present: Impact) -> Impact:
    deleted = {target.path for target in gone.targets if not target.qualname}
    whole = deleted.union(target.path for target in present.targets if not target.qualname)
    files: dict[str, Reached] = {}
    for file in sorted(gone.files + present.files, key=best_first):
        files.setdefault(file.path, file)
    in_turn = (path for pair in zip_longest(gone.tests, present.tests) for path in pair if path)
    return Impact(
        gone.targets + present.targets,
        [file for file in files.values() if file.path not in whole],
        [path for path in dict.fromkeys(in_turn) if path not in deleted],
        [],
        gone.degraded or present.degraded,
    )


def _not_code(graph: CodeGraph, given: Sequence[Target]) -> list[Degraded]:
    """That nothing imports a template or a data file does not make it safe to change."""
    others = [path for path, _ in given if not language_of(path) and not graph.dependents(path)]
    shown = ", ".join(others[:3]) + (", ..." if len(others) > 3 else "")
    detail = f"not in a language that the graph reads, so code that opens it is not found: {shown}"
    return [Degraded("not-code", detail)] if others else []
