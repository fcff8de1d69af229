"""C#, with no oracle. A using is in the repository if a file declares its namespace, or that of its type."""

import re
from pathlib import Path

from foreknow.graph.index import CodeGraph

_NAMESPACE = re.compile(r"^\s*namespace +([\w.]+)", re.MULTILINE)
_USING = re.compile(r"^\s*(?:global +)?using +(static +|\w+ *= *)?(?:global::)?([\w.]+);", re.MULTILINE)


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    """A using resolves if its file imports a file that declares the namespace."""
    sources = [path for path in graph.files() if path.endswith(".cs")]
    texts = {path: (clone / path).read_text(encoding="utf-8-sig", errors="replace") for path in sources}
    namespaces = {path: set(_NAMESPACE.findall(text)) for path, text in texts.items()}
    declared = {name for names in namespaces.values() for name in names}
    verdicts = []
    for path, text in texts.items():
        reached = {name for link in graph.dependencies(path) if link.imported for name in namespaces[link.path]}
        for may_be_type, name in _USING.findall(text):
            namespace = name.rpartition(".")[0] if may_be_type and name not in declared else name
            if namespace in declared:
                verdicts.append(namespace in reached)
    return sum(verdicts), len(verdicts)
