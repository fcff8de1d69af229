"""C++, with no oracle. An include is in the repository if the path of a file ends with what it names."""

from pathlib import Path

from bench.edges.resolved_imports import count_resolved, matches_in, possible_targets
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = graph.files()
    includes = matches_in(
        clone, (path for path in files if language_of(path) == "c"), r'^\s*#\s*include\s*["<](.*?)[">]'
    )
    return count_resolved(
        graph, ((path, match[0], possible_targets(files, path, match[1])) for path, match in includes)
    )
