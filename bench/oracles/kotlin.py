"""No oracle. An import is the repository's if a Kotlin or Java file declares the package that it starts with."""

import re
from pathlib import Path

from foreknow.graph.index import CodeGraph

_PACKAGE = re.compile(r"^package +([\w.]+)", re.MULTILINE)
_IMPORT = re.compile(r"^import +([\w.*`-]+)", re.MULTILINE)


def resolved(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    """It resolves if the file links to a definition of its last name in that package, or for `*` to any file there."""
    sources = [path for path in graph.files() if path.endswith((".kt", ".kts", ".java"))]
    texts = {path: (clone / path).read_text(encoding="utf-8-sig", errors="replace") for path in sources}
    packages = {path: found[1] for path, text in texts.items() if (found := _PACKAGE.search(text))}
    declared = set(packages.values())
    verdicts = []
    for path in (path for path in sources if not path.endswith(".java")):
        linked = {(packages.get(use.target), use.name.rpartition(".")[2] or "*") for use in graph.used_by(path)}
        for name in _IMPORT.findall(texts[path]):
            above = [name[:at] for at, letter in enumerate(name) if letter == "." and name[:at] in declared]
            if above:
                verdicts.append((above[-1], name.rpartition(".")[2]) in linked)
    return sum(verdicts), len(verdicts)
