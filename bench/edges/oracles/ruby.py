"""Ruby, with no oracle. A require or autoload is in the repository if the path of a file ends with what it names."""

from pathlib import Path

from bench.edges.resolved_imports import count_resolved, matches_in, possible_targets
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph

_REQUIRE = r"""^[^#\n]*\b(?:require|require_relative|autoload[ (]+:\w+,)[ (]+["'](.*?)(?:\.rb)?["']"""


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = [path for path in graph.files() if language_of(path) == "ruby"]
    requires = matches_in(clone, files, _REQUIRE)
    return count_resolved(
        graph, ((path, match[0], possible_targets(files, path, f"{match[1]}.rb")) for path, match in requires)
    )
