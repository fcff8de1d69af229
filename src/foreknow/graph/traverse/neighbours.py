"""Files that a change does not break but that often change with it: what it uses, and who else uses that."""

from collections.abc import Collection, Iterator, Sequence
from math import sqrt

from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import FORWARD, SIBLING, WEIGHTS, Reached
from foreknow.graph.traverse.walk import Trail

_MOST_SHARERS = 100  # a file with more dependents than this says nothing about any two of them
_FEW_SHARERS = 5
_OTHER_DEFINITION = 0.6  # for a sibling that shares the file, but no definition in it
_MOST_FOLLOWED = 30


def around(
    graph: CodeGraph, reader: CachedGraph, seeds: dict[str, Collection[str] | None], cut_off: float
) -> list[Reached]:
    """`seeds` has the definitions that change in each file, or None for all of it."""
    first: list[tuple[Trail, set[str]]] = []
    for path, names in seeds.items():
        for uses in _by_file(graph.used_by(path), names).values():
            start = Trail(1.0, 0, False, path, _owner(uses[0], names), "target", 0, None)
            first.append((_onward(start, uses[0]), {use.name for use in uses}))
    first.sort(key=lambda entry: -len(entry[1]))
    found: dict[str, Reached] = {}
    candidates = [(FORWARD, trail) for trail, _ in first]
    for trail, used in first[:_MOST_FOLLOWED]:
        candidates += [(SIBLING, sibling) for sibling in _siblings(reader, trail, used - {""})]
        further = _by_file(graph.used_by(trail.path), used).values()
        candidates += [(FORWARD, _onward(trail._replace(name=_owner(uses[0], used)), uses[0])) for uses in further]
    for relation, trail in sorted(candidates, key=lambda entry: (entry[0] == FORWARD, -entry[1].confidence)):
        if trail.confidence >= cut_off and trail.path not in found and trail.path not in seeds:
            symbols = (trail.name,) if trail.name else ()
            found[trail.path] = Reached(
                trail.path, relation, trail.confidence, trail.hops, trail.chain(), False, symbols
            )
    return list(found.values())


def _by_file(uses: Sequence[Use], names: Collection[str] | None) -> dict[str, list[Use]]:
    """What the named definitions use in other files. A definition comes before the file as a whole."""
    found: dict[str, list[Use]] = {}
    for use in sorted(uses, key=lambda use: not use.name):
        if use.target not in ("", use.source) and (names is None or any(owner in names for owner in use.owners)):
            found.setdefault(use.target, []).append(use)
    return found


def _owner(use: Use, names: Collection[str] | None) -> str:
    return next((owner for owner in use.owners if names is None or owner in names), "")


def _onward(trail: Trail, use: Use) -> Trail:
    return trail.then(WEIGHTS[FORWARD], use.target, use.name, FORWARD)


def _siblings(reader: CachedGraph, shared: Trail, used: set[str]) -> Iterator[Trail]:
    links = reader.dependents(shared.path)
    if len(links) > _MOST_SHARERS:
        return
    weight = WEIGHTS[SIBLING] / WEIGHTS[FORWARD] * min(1, sqrt(_FEW_SHARERS / len(links)))
    for name in sorted(used):
        for use in reader.users(shared.path, name):
            if use.source != shared.path:
                yield shared._replace(name=name).then(weight, use.source, _owner(use, None), SIBLING, use.line)
    for link in links:
        yield shared._replace(name="").then(weight * _OTHER_DEFINITION, link.path, "", SIBLING)
