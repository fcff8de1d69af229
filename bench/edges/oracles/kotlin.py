"""Kotlin, with no oracle. An import is in the repository if a Kotlin or Java file declares a package above it."""

import re
from pathlib import Path

from foreknow.graph.index import CodeGraph

_PACKAGE = re.compile(r"^package +([\w.]+)", re.MULTILINE)
_IMPORT = re.compile(r"^import +([\w.*`-]+)", re.MULTILINE)


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    """An import resolves if its file links to its last name in that package, or for `*` to any file there."""
    sources = [path for path in graph.files() if path.endswith((".kt", ".kts", ".java"))]
    texts = {path: (clone / path).read_text(encoding="utf-8-sig", errors="replace") for path in sources}
    packages = {path: match[1] for path, text in texts.items() if (match := _PACKAGE.search(text))}
    declared = set(packages.values())
    verdicts = []
    for path in (path for path in sources if not path.endswith(".java")):
        linked = {(packages.get(use.target), use.name.rpartition(".")[2] or "*") for use in graph.uses_from(path)}
        for name in _IMPORT.findall(texts[path]):
            above = [name[:end] for end, letter in enumerate(name) if letter == "." and name[:end] in declared]
            if above:
                verdicts.append((above[-1], name.rpartition(".")[2]) in linked)
    return sum(verdicts), len(verdicts)
