"""The files that a change to some definitions or files may break, and the tests to run first."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import CUT_OFF, TOP_LEVEL, Mention, Reached, Target, best_first
from foreknow.graph.traverse.selection import predicted_tests
from foreknow.graph.traverse.walk import Walk

MOST_WORK = 10_000  # rows of the atlas


class Impact(NamedTuple):
    targets: list[Target]
    files: list[Reached]  # best first, dependents before the rest; with a symbol's own file, without a target file
    tests: list[str]  # best first
    mentions: list[Mention]  # filled in by `usecases.mentions`, which reads the files
    degraded: list[Degraded]  # of the walk alone; `project.gaps` has those of the atlas


def impact_of(
    graph: CodeGraph,
    targets: Sequence[Target],
    all_relations: bool = False,
    cut_off: float = CUT_OFF,
    guesses: bool = True,
    most_work: int | None = MOST_WORK,
) -> Impact:
    """Direct users are always all found. `most_work` bounds the walk beyond them."""
    reader = CachedGraph(graph)
    walk = Walk(reader, cut_off, guesses)
    inside = _definitions(graph, targets)
    for target, members in inside.items():
        walk.start(target, members)
    left_at = walk.run(most_work)
    reached = sorted(walk.reached(), key=best_first)
    tests = predicted_tests(reader, targets, reached, walk.definitions)
    whole = {target.path for target in targets if not target.qualname}
    files = [file for file in reached if file.path not in whole]
    if all_relations:
        from foreknow.graph.traverse.neighbours import around

        known = {file.path for file in reached}
        others = around(graph, reader, _seeds(inside), cut_off)
        files += sorted((file for file in others if file.path not in known), key=best_first)
    return Impact(list(targets), files, tests, [], [] if left_at is None else [_cut_short(left_at)])


def _definitions(graph: CodeGraph, targets: Sequence[Target]) -> dict[Target, list[str]]:
    """The definitions inside each target. The order in which targets were given must not matter."""
    names = {path: [one.qualname for one in graph.symbols_in(path)] for path in {target.path for target in targets}}
    return {
        target: [name for name in names[target.path] if not target.qualname or name.startswith(f"{target.qualname}.")]
        for target in sorted(targets)
    }


def _seeds(inside: dict[Target, list[str]]) -> dict[str, Collection[str] | None]:
    seeds: dict[str, Collection[str] | None] = {}
    for (path, name), members in inside.items():
        known = seeds.get(path, ())
        seeds[path] = {*known, "" if name == TOP_LEVEL else name, *members} if name and known is not None else None
    return seeds


def _cut_short(confidence: float) -> Degraded:
    detail = f"the walk stopped at confidence {confidence:.2f}: all direct users are there, weaker chains may not be"
    return Degraded("capped", f"{detail} (`forge impact --exhaustive` follows them)")
