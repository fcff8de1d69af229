"""PHP, with no oracle. A `use` is in the repository if a file's text declares that namespace and that name."""

import re
from collections.abc import Iterator
from pathlib import Path

from bench.edges.resolved_imports import count_resolved, matches_in
from foreknow.graph.index import CodeGraph

_DECLARATION = r"^\s*(?:(?:final|abstract|readonly) )*(?:class|interface|trait|enum|function|const) (\w+)"


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = [path for path in graph.files() if path.endswith(".php")]
    namespaces = {path: f"{match[1]}\\" for path, match in matches_in(clone, files, r"^\s*namespace ([\w\\]+)")}
    declared_in: dict[str, set[str]] = {}
    for path, match in matches_in(clone, files, _DECLARATION):
        declared_in.setdefault(namespaces.get(path, "") + match[1], set()).add(path)
    uses = ((path, name) for path, match in matches_in(clone, files, r"^use ([^;]+);") for name in _names(match[1]))
    return count_resolved(graph, ((path, name, declared_in.get(name, set())) for path, name in uses))


def _names(clauses: str) -> Iterator[str]:
    prefix, _, listed = re.sub(r"\b(?:function|const) | as \w+|[\s}]", "", clauses).rpartition("{")
    return ((prefix + name).lstrip("\\") for name in listed.split(","))
