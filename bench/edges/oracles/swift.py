"""Swift, with no oracle. An import is in the repository if a Package.swift has a target of that name.

It resolves if the file has an import edge to a file of that target, so an unused one counts as unresolved.
"""

from pathlib import Path

from bench.edges.resolved_imports import count_resolved, matches_in
from foreknow.base import paths
from foreknow.graph.index import CodeGraph

_TARGET = r'\.(?:target|executableTarget|macro)\(\s*name:\s*"([^"]+)"(?:(?!\w*[tT]arget\()[\s\S])*?path:\s*"([^"]+)"'
_NAME = r'\.(?:target|executableTarget|macro)\(\s*name:\s*"([^"]+)"'
_IMPORT = r"^\s*(?:@\w+\s+)*(?:\w+ )?import\s+(?:(?:class|struct|enum|protocol|func|var|let|typealias)\s+)?(\w+)"


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = [path for path in graph.files() if path.endswith(".swift")]
    manifests = [path for path in files if paths.basename(path) == "Package.swift"]
    folders = {match[1]: f"{path}/../Sources/{match[1]}" for path, match in matches_in(clone, manifests, _NAME)}
    folders |= {match[1]: f"{path}/../{match[2]}" for path, match in matches_in(clone, manifests, _TARGET)}
    modules = {
        name.replace("-", "_"): {file for file in files if file.startswith(f"{paths.join(folder)}/")}
        for name, folder in folders.items()
    }
    imports = matches_in(clone, files, _IMPORT)
    return count_resolved(graph, ((path, match[0], modules.get(match[1], set())) for path, match in imports))
