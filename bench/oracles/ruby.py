"""Ruby, with no oracle. A require or autoload is in the repository if the path of a file ends with what it names."""

from pathlib import Path

from bench.shares import ending_with, share, written
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph

_REQUIRE = r"""^[^#\n]*\b(?:require|require_relative|autoload[ (]+:\w+,)[ (]+["'](.*?)(?:\.rb)?["']"""


def resolved(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = [path for path in graph.files() if language_of(path) == "ruby"]
    requires = written(clone, files, _REQUIRE)
    return share(graph, ((path, match[0], ending_with(files, path, f"{match[1]}.rb")) for path, match in requires))
