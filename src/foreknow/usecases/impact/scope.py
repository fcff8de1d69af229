"""`forge scope`: which of some files can be worked on apart, by the graph and by history together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from math import prod
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import DECAY, FORWARD, REVERSE, WEIGHTS, Target
from foreknow.usecases.commit.companions import companions_of_each
from foreknow.usecases.impact import targets
from foreknow.usecases.impact.impact import MOST_WORK, impact_of
from foreknow.usecases.impact.resolved import Unknown
from foreknow.usecases.shared.project import Project, gaps

CO_CHANGE = "co-change"
_JOINS = 0.3  # the confidence at which a chain through one other file ties two named files together
_LEAST_COMMON_COMMITS = 3
_MOST_HISTORIES = 50
_FULL_WALKS = 20  # more files than this share the work of that many walks


class Tie(NamedTuple):
    named: str
    other: str
    relation: str  # of `other` to `named`: reverse, forward or co-change
    confidence: float
    detail: str


class Coupled(NamedTuple):
    path: str
    confidence: float
    ties: list[Tie]  # the strongest of each relation


class Group(NamedTuple):
    touched: list[str]
    ties: list[Tie]  # just enough of them to hold the group together
    coupled: list[Coupled]  # not named, best first


class Scope(NamedTuple):
    groups: list[Group]  # none if any file is unknown
    shared: list[str]  # coupled to several groups, so that work on them may meet there
    unknown: list[Unknown]
    degraded: list[Degraded]


@reruns_on_cache_fault
def scope(project: Project, given: Sequence[str]) -> Scope:
    with project.open_graph() as graph:
        resolved = targets.resolve(project, graph, given, files_only=True)
        named = [] if resolved.unknown else sorted({path for path, _ in resolved.present + resolved.gone})
        with graph.at(project.work_tree(resolved.overlay)) if resolved.gone else nullcontext():
            ties, degraded = _graph_ties(graph, named)
            degraded += gaps(graph)
        history, missing = _history_ties(project, graph, named)
    groups = grouped(named, ties + history)
    counts = Counter(file.path for group in groups for file in group.coupled)
    return Scope(
        groups, [path for path, count in counts.most_common() if count > 1], resolved.unknown, degraded + missing
    )


def grouped(named: Sequence[str], ties: Sequence[Tie]) -> list[Group]:
    """Only a tie between two named files joins them. Sharing a library, a caller or a changelog does not."""
    ties = sorted(ties, key=lambda tie: (-tie.confidence, tie))
    members = {path: [path] for path in named}
    joins = []
    for tie in ties:
        if tie.other in members and members[tie.named] is not members[tie.other]:
            smaller, larger = sorted((members[tie.named], members[tie.other]), key=len)
            larger += smaller
            members.update(dict.fromkeys(smaller, larger))
            joins.append(tie)
    groups = {paths[0]: Group(sorted(paths), [], []) for path, paths in members.items() if path == paths[0]}
    for tie in joins:
        groups[members[tie.named][0]].ties.append(tie)
    outside: dict[tuple[str, str], dict[str, Tie]] = {}
    for tie in ties:
        if tie.other not in members:
            outside.setdefault((members[tie.named][0], tie.other), {}).setdefault(tie.relation, tie)
    for (first, path), by_relation in outside.items():
        groups[first].coupled.append(_coupled(path, list(by_relation.values())))
    for group in groups.values():
        group.coupled.sort(key=lambda file: (-file.confidence, file.path))
    return sorted(groups.values(), key=lambda group: (-len(group.touched), group.touched))


def _coupled(path: str, ties: list[Tie]) -> Coupled:
    return Coupled(path, 1 - prod(1 - tie.confidence for tie in ties), ties)


def _graph_ties(graph: CodeGraph, named: list[str]) -> tuple[list[Tie], list[Degraded]]:
    ties = [tie for path in named for tie in _direct_ties(graph, path)]
    degraded: list[Degraded] = []
    # The longer chains matter only between named files that nothing joins yet.
    groups = grouped(named, ties)
    wanted = set(named)
    work = MOST_WORK * _FULL_WALKS // max(_FULL_WALKS, len(named))
    for path in named if len(groups) > 1 else ():
        impact = impact_of(graph, [Target(path)], cut_off=_JOINS, guesses=False, most_work=work)
        degraded = degraded or impact.degraded
        for file in impact.files:
            if file.path in wanted and file.hops == 2:
                between = next(hop.path for hop in file.chain if hop.path != path)
                detail = f"{file.path} uses {path} through {between}"
                ties.append(Tie(path, file.path, REVERSE, file.confidence, detail))
    return ties, [Degraded("capped", "not every chain between the files was followed")] if degraded else []


def _direct_ties(graph: CodeGraph, path: str) -> Iterator[Tie]:
    for link in graph.dependents(path):
        confidence = DECAY * WEIGHTS["call" if link.names else "contains"]
        yield Tie(path, link.path, REVERSE, confidence, f"{link.path} {'uses' if link.names else 'imports'} {path}")
    for link in graph.dependencies(path):
        confidence = DECAY * WEIGHTS[FORWARD] * (1 if link.names else WEIGHTS["contains"])
        yield Tie(path, link.path, FORWARD, confidence, f"{path} {'uses' if link.names else 'imports'} {link.path}")


def _history_ties(project: Project, graph: CodeGraph, named: list[str]) -> tuple[list[Tie], list[Degraded]]:
    if project.repo is None:
        return [], [Degraded("no-history", "this folder is not in a git repository, so only the graph was used")]
    ties = []
    each, degraded = companions_of_each(project.repo, graph, [[path] for path in named[:_MOST_HISTORIES]], limit=10)
    for path, found in zip(named, each, strict=False):
        # The graph's own ties are counted apart, so only a companion with a record counts here.
        for one in (one for one in found if one.co_commits >= _LEAST_COMMON_COMMITS):
            detail = f"{one.path} changed in {one.co_commits} of the {one.total_commits} commits of {path}"
            ties.append(Tie(path, one.path, CO_CHANGE, one.confidence, detail))
    if len(named) > _MOST_HISTORIES:
        degraded = [*degraded, Degraded("capped", f"history was read for the first {_MOST_HISTORIES} files only")]
    return ties, degraded
