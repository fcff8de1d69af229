"""`forge scope`: groups files by imports and co-change, to show which can be worked on independently."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from math import prod

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import DECAY, FORWARD, REVERSE, WEIGHTS, Target
from foreknow.usecases.commit.companions import companions_of_each
from foreknow.usecases.impact import name_targets
from foreknow.usecases.impact.affected_files import MOST_WORK, find_impact
from foreknow.usecases.impact.resolved_targets import UnknownTarget
from foreknow.usecases.shared.project import Project, graph_notices

CO_CHANGE = "co-change"
_JOINING_CONFIDENCE = 0.3  # the least at which a chain through one other file joins two named files
_LEAST_COMMON_COMMITS = 3
_MOST_HISTORIES = 50
_FULL_WALKS = 20  # more files than this share the work of that many walks


class Coupling(NamedTuple):
    """A link between a file that the user named and another file."""

    named: str
    other: str
    relation: str  # of `other` to `named`: reverse, forward or co-change
    confidence: float
    detail: str


class CoupledFile(NamedTuple):
    path: str
    confidence: float
    couplings: list[Coupling]  # the strongest of each relation


class ScopeGroup(NamedTuple):
    """Named files that must be worked on together."""

    touched: list[str]
    couplings: list[Coupling]  # the fewest that connect the group
    coupled: list[CoupledFile]  # files that the user did not name, best first


class ScopeResult(NamedTuple):
    groups: list[ScopeGroup]  # none if any file is unknown
    shared: list[str]  # files coupled to several groups, where parallel work may conflict
    unknown: list[UnknownTarget]
    degraded: list[Degraded]


@reruns_on_cache_fault
def scope(project: Project, given: Sequence[str]) -> ScopeResult:
    """Returns the independent groups among the given files and folders."""
    with project.open_graph() as graph:
        resolved = name_targets.resolve(project, graph, given, files_only=True)
        named = [] if resolved.unknown else sorted({path for path, _ in resolved.present + resolved.removed})
        with graph.at(project.work_tree(resolved.overlay)) if resolved.removed else nullcontext():
            from_graph, degraded = _graph_couplings(graph, named)
            degraded += graph_notices(graph, [(path, "") for path in named])
        from_history, history_degraded = _history_couplings(project, graph, named)
    groups = group_files(named, from_graph + from_history)
    counts = Counter(file.path for group in groups for file in group.coupled)
    return ScopeResult(
        groups,
        [path for path, count in counts.most_common() if count > 1],
        resolved.unknown,
        degraded + history_degraded,
    )


def group_files(named: Sequence[str], couplings: Sequence[Coupling]) -> list[ScopeGroup]:
    """Returns the connected groups of the named files, largest first.

    Only a coupling between two named files joins them. Sharing a library, a caller or a changelog does not.
    """
    couplings = sorted(couplings, key=lambda coupling: (-coupling.confidence, coupling))
    members = {path: [path] for path in named}
    joins = []
    for coupling in couplings:
        if coupling.other in members and members[coupling.named] is not members[coupling.other]:
            smaller, larger = sorted((members[coupling.named], members[coupling.other]), key=len)
            larger += smaller
            members.update(dict.fromkeys(smaller, larger))
            joins.append(coupling)
    groups = {paths[0]: ScopeGroup(sorted(paths), [], []) for path, paths in members.items() if path == paths[0]}
    for coupling in joins:
        groups[members[coupling.named][0]].couplings.append(coupling)
    outside: dict[tuple[str, str], dict[str, Coupling]] = {}
    for coupling in couplings:
        if coupling.other not in members:
            outside.setdefault((members[coupling.named][0], coupling.other), {}).setdefault(coupling.relation, coupling)
    for (first, path), by_relation in outside.items():
        groups[first].coupled.append(_coupled_file(path, list(by_relation.values())))
    for group in groups.values():
        group.coupled.sort(key=lambda file: (-file.confidence, file.path))
    return sorted(groups.values(), key=lambda group: (-len(group.touched), group.touched))


def _coupled_file(path: str, couplings: list[Coupling]) -> CoupledFile:
    return CoupledFile(path, 1 - prod(1 - coupling.confidence for coupling in couplings), couplings)


def _graph_couplings(graph: CodeGraph, named: list[str]) -> tuple[list[Coupling], list[Degraded]]:
    """Returns the direct links of the named files, and the chains between two of them through one other file."""
    couplings = [coupling for path in named for coupling in _direct_couplings(graph, path)]
    degraded: list[Degraded] = []
    # The longer chains matter only between named files that nothing joins yet.
    groups = group_files(named, couplings)
    wanted = set(named)
    work = MOST_WORK * _FULL_WALKS // max(_FULL_WALKS, len(named))
    for path in named if len(groups) > 1 else ():
        impact = find_impact(graph, [Target(path)], cut_off=_JOINING_CONFIDENCE, guesses=False, most_work=work)
        degraded = degraded or impact.degraded
        for file in impact.files:
            if file.path in wanted and file.hops == 2:
                between = next(hop.path for hop in file.chain if hop.path != path)
                detail = f"{file.path} uses {path} through {between}"
                couplings.append(Coupling(path, file.path, REVERSE, file.confidence, detail))
    return couplings, [Degraded("capped", "not every chain between the files was followed")] if degraded else []


def _direct_couplings(graph: CodeGraph, path: str) -> Iterator[Coupling]:
    for link in graph.dependents(path):
        confidence = DECAY * WEIGHTS["call" if link.names else "contains"]
        yield Coupling(
            path, link.path, REVERSE, confidence, f"{link.path} {'uses' if link.names else 'imports'} {path}"
        )
    for link in graph.dependencies(path):
        confidence = DECAY * WEIGHTS[FORWARD] * (1 if link.names else WEIGHTS["contains"])
        yield Coupling(
            path, link.path, FORWARD, confidence, f"{path} {'uses' if link.names else 'imports'} {link.path}"
        )


def _history_couplings(project: Project, graph: CodeGraph, named: list[str]) -> tuple[list[Coupling], list[Degraded]]:
    """Returns the files that often change together with each named file."""
    if project.repo is None:
        return [], [Degraded("no-history", "this folder is not in a git repository, so only the graph was used")]
    couplings = []
    companions_by_file, degraded = companions_of_each(
        project.repo, graph, [[path] for path in named[:_MOST_HISTORIES]], limit=10
    )
    for path, companions in zip(named, companions_by_file, strict=False):
        # Links in the graph are counted separately, so only files with enough shared commits count here.
        for other in (other for other in companions if other.co_commits >= _LEAST_COMMON_COMMITS):
            detail = f"{other.path} changed in {other.co_commits} of the {other.total_commits} commits of {path}"
            couplings.append(Coupling(path, other.path, CO_CHANGE, other.confidence, detail))
    if len(named) > _MOST_HISTORIES:
        degraded = [*degraded, Degraded("capped", f"history was read for the first {_MOST_HISTORIES} files only")]
    return couplings, degraded
