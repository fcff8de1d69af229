"""`java` with nothing left out: every pair that jdeps reports, against every link of the atlas."""

from pathlib import Path

from bench.oracles import java
from foreknow.graph.index import CodeGraph


def expected(clone: Path) -> tuple[set[str], set[java.Pair]]:
    graded, pairs = java.compiled(clone)
    return graded, set(pairs)


def found(graph: CodeGraph) -> set[java.Pair]:
    return {(path, link.path) for path in graph.files() for link in graph.dependencies(path)}
