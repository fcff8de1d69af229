"""Grades a language's direct import edges on a clone that you supply, and have built if its oracle needs that.

python -m bench.edges LANGUAGE CLONE [--show N]
"""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

from bench.edges import oracles
from bench.shared import arguments
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.usecases.shared.project import open_project

Edges = set[tuple[str, str]]


def direct_imports(graph: CodeGraph) -> Edges:
    return {(path, link.path) for path in graph.files() for link in graph.dependencies(path) if link.imported}


def among(graded: set[str], edges: Edges) -> Edges:
    return {(source, target) for source, target in edges if source != target and {source, target} <= graded}


def against_oracle(oracle: ModuleType, clone: Path, graph: CodeGraph, show: int) -> bool:
    """Prints precision and recall, and returns whether both reach the oracle's target."""
    graded, edges = oracle.expected_edges(clone)
    expected = among(graded, edges)
    if not expected:
        raise SystemExit(f"the oracle found no edges in {clone}: is it built, and in this language?")
    found = among(graded, getattr(oracle, "graph_edges", direct_imports)(graph))
    for label, wrong in (("missed", expected - found), ("extra", found - expected)):
        for source, target in sorted(wrong)[:show]:
            print(f"{label}: {source} -> {target}")
    agreed = len(found & expected)
    precision, recall = agreed / max(len(found), 1), agreed / len(expected)
    print(f"{len(graded)} graded, {len(expected)} edges expected, {len(found)} found, {agreed} in common")
    print(f"precision {precision:.4f}, recall {recall:.4f}")
    target = getattr(oracle, "TARGET", 0)
    if min(precision, recall) < target:
        print(f"below the target of {target}")
    return min(precision, recall) >= target


def without_oracle(oracle: ModuleType, clone: Path, graph: CodeGraph) -> bool:
    """Prints the share of imports that resolve. It has no target, and always passes."""
    resolved, total = oracle.resolved_imports(clone, graph)
    if not total:
        raise SystemExit(f"{clone} has no in-repository imports in this language")
    print(f"{resolved} of {total} in-repository imports resolve: {resolved / total:.4f}")
    return True


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("language", choices=[module.name for module in pkgutil.iter_modules(oracles.__path__)])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--show", type=int, default=20, metavar="N", help="missed and extra edges to list (20)")
    args = parser.parse_args()
    if not args.clone.is_dir():
        parser.error(f"{args.clone} is not a folder")
    oracle = importlib.import_module(f"{oracles.__name__}.{args.language}")
    project = open_project(str(args.clone))
    clone = Path(project.root)
    # Built in memory, so that no cache can answer and the clone stays as it is.
    with open_graph([], project.work_tree(), project.settings.exclude) as graph:
        if hasattr(oracle, "expected_edges"):
            return 0 if against_oracle(oracle, clone, graph, args.show) else 1
        return 0 if without_oracle(oracle, clone, graph) else 1
