"""Finds files that a change does not break but that often change with it: its dependencies, and their other users."""

from collections.abc import Collection, Iterator, Sequence
from math import sqrt

from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import FORWARD, SIBLING, WEIGHTS, ReachedFile
from foreknow.graph.traverse.walk import Trail

_MAX_DEPENDENTS = 100  # a file with more dependents than this says nothing about any two of them
_FEW_DEPENDENTS = 5
_OTHER_DEFINITION = 0.6  # for a sibling that shares the file, but no definition in it
_MOST_FOLLOWED = 30


def find_neighbours(
    graph: CodeGraph, cached: CachedGraph, seeds: dict[str, Collection[str] | None], cut_off: float
) -> list[ReachedFile]:
    """The forward and sibling files of a change. `seeds` has each file's changed definitions, or None for all."""
    direct: list[tuple[Trail, set[str]]] = []
    for path, names in seeds.items():
        for uses in _uses_by_file(graph.uses_from(path), names).values():
            start = Trail(1.0, 0, False, path, _owner(uses[0], names), "target", 0, None)
            direct.append((_follow_use(start, uses[0]), {use.name for use in uses}))
    direct.sort(key=lambda entry: -len(entry[1]))
    neighbours: dict[str, ReachedFile] = {}
    candidates = [(FORWARD, trail) for trail, _ in direct]
    for trail, used in direct[:_MOST_FOLLOWED]:
        if not graph.has_more_dependents(trail.path, _MAX_DEPENDENTS):
            candidates += [(SIBLING, sibling) for sibling in _siblings(cached, trail, used - {""})]
        further = _uses_by_file(graph.uses_from(trail.path), used).values()
        candidates += [(FORWARD, _follow_use(trail._replace(name=_owner(uses[0], used)), uses[0])) for uses in further]
    for relation, trail in sorted(candidates, key=lambda entry: (entry[0] == FORWARD, -entry[1].confidence)):
        if trail.confidence >= cut_off and trail.path not in neighbours and trail.path not in seeds:
            symbols = (trail.name,) if trail.name else ()
            neighbours[trail.path] = ReachedFile(
                trail.path, relation, trail.confidence, trail.hops, trail.chain(), False, symbols
            )
    return list(neighbours.values())


def _uses_by_file(uses: Sequence[Use], names: Collection[str] | None) -> dict[str, list[Use]]:
    """The named definitions' uses of other files, by file. Uses of a definition come before those of a whole file."""
    by_file: dict[str, list[Use]] = {}
    for use in sorted(uses, key=lambda use: not use.name):
        if use.target not in ("", use.source) and (names is None or any(owner in names for owner in use.owners)):
            by_file.setdefault(use.target, []).append(use)
    return by_file


def _owner(use: Use, names: Collection[str] | None) -> str:
    return next((owner for owner in use.owners if names is None or owner in names), "")


def _follow_use(trail: Trail, use: Use) -> Trail:
    return trail.then(WEIGHTS[FORWARD], use.target, use.name, FORWARD)


def _siblings(cached: CachedGraph, shared: Trail, used: set[str]) -> Iterator[Trail]:
    """The trails to the files that also use a shared dependency."""
    links = cached.dependents(shared.path)
    weight = WEIGHTS[SIBLING] / WEIGHTS[FORWARD] * min(1, sqrt(_FEW_DEPENDENTS / len(links)))
    for name in sorted(used):
        for use in cached.users(shared.path, name):
            if use.source != shared.path:
                yield shared._replace(name=name).then(weight, use.source, _owner(use, None), SIBLING, use.line)
    for link in links:
        yield shared._replace(name="").then(weight * _OTHER_DEFINITION, link.path, "", SIBLING)
