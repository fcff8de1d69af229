"""Finds the files that a change to some definitions or files may break, and the tests to run first."""

from collections.abc import Collection, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import CUT_OFF, TOP_LEVEL, ReachedFile, Target, TextMention, best_first
from foreknow.graph.traverse.selection import predicted_tests
from foreknow.graph.traverse.walk import DependentsWalk
from foreknow.graph.traverse.widening import Widening, widenings

MOST_WORK = 10_000  # rows of the graph


class Impact(NamedTuple):
    """The files and tests that are reached from some targets."""

    targets: list[Target]
    files: list[ReachedFile]  # best first, dependents leading; has a target symbol's file, but no whole-file target
    tests: list[str]  # best first
    mentions: list[TextMention]  # filled in by `find_mentions`, which reads the files
    degraded: list[Degraded]  # about the walk only; `graph_notices` gives those about the graph
    widened: Sequence[Widening] = ()  # why `tests` also has, at its end, tests that no chain reaches
    are_tests_nearby: bool = False  # no chain reaches a test, and `tests` only use other code of the same files


def find_impact(
    graph: CodeGraph,
    targets: Sequence[Target],
    all_relations: bool = False,
    cut_off: float = CUT_OFF,
    guesses: bool = True,
    most_work: int | None = MOST_WORK,
) -> Impact:
    """Walks the graph from the targets to their dependents. `all_relations` adds siblings and dependencies.

    Direct users are always all found. `most_work` limits the walk beyond them, and `cut_off` is the least confidence.
    """
    cached_graph = CachedGraph(graph)
    walk = DependentsWalk(cached_graph, cut_off, guesses)
    members_by_target = _members_by_target(graph, targets)
    for target, members in members_by_target.items():
        walk.start(target, members)
    stopped_at = walk.run(most_work)
    reached = sorted(walk.reached(), key=best_first)
    faint = list(walk.faintly_reached())
    tests = predicted_tests(cached_graph, targets, reached, walk.definitions, faint)
    are_nearby = bool(tests) and {file.path for file in (*reached, *faint)}.isdisjoint(tests)
    widened = widenings(graph, cached_graph, targets, walk.hooks)
    tests = list(dict.fromkeys([*tests, *(test for widening in widened for test in widening.tests)]))
    whole_files = {target.path for target in targets if not target.qualname}
    files = [file for file in reached if file.path not in whole_files]
    if all_relations:
        from foreknow.graph.traverse.neighbours import find_neighbours

        known = {file.path for file in reached}
        others = find_neighbours(graph, cached_graph, _names_by_file(members_by_target), cut_off)
        files += sorted((file for file in others if file.path not in known), key=best_first)
    return Impact(
        list(targets), files, tests, [], [] if stopped_at is None else [_capped_notice(stopped_at)], widened, are_nearby
    )


def _members_by_target(graph: CodeGraph, targets: Sequence[Target]) -> dict[Target, list[str]]:
    """Returns the definitions inside each target. Targets are sorted, so that the order of the input has no effect."""
    names = {
        path: [symbol.qualname for symbol in graph.symbols_in(path)] for path in {target.path for target in targets}
    }
    return {
        target: [name for name in names[target.path] if not target.qualname or name.startswith(f"{target.qualname}.")]
        for target in sorted(targets)
    }


def _names_by_file(members_by_target: dict[Target, list[str]]) -> dict[str, Collection[str] | None]:
    """Returns the changed names in each file, or None where the whole file is a target."""
    seeds: dict[str, Collection[str] | None] = {}
    for (path, name), members in members_by_target.items():
        known = seeds.get(path, ())
        seeds[path] = {*known, "" if name == TOP_LEVEL else name, *members} if name and known is not None else None
    return seeds


def _capped_notice(confidence: float) -> Degraded:
    detail = f"the walk stopped at confidence {confidence:.2f}: all direct users are there, weaker chains may not be"
    return Degraded("capped", f"{detail} (`forge impact --exhaustive` follows them)")
