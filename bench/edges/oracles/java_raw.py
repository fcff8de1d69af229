"""`java` with nothing left out: every pair that jdeps reports, against every link of the graph."""

from pathlib import Path

from bench.edges.oracles import java
from foreknow.graph.index import CodeGraph


def expected_edges(clone: Path) -> tuple[set[str], set[java.Pair]]:
    graded, pairs = java.compiled(clone)
    return graded, set(pairs)


def graph_edges(graph: CodeGraph) -> set[java.Pair]:
    return {(path, link.path) for path in graph.files() for link in graph.dependencies(path)}
