"""C++, with no oracle. An include is in the repository if the path of a file ends with what it names."""

from pathlib import Path

from bench.shares import ending_with, share, written
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph


def resolved(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = graph.files()
    includes = written(clone, (path for path in files if language_of(path) == "c"), r'^\s*#\s*include\s*["<](.*?)[">]')
    return share(graph, ((path, match[0], ending_with(files, path, match[1])) for path, match in includes))
