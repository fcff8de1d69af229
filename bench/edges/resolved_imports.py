"""For languages without an oracle: counts the imports that resolve. They are found in the text, not by the graph."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from foreknow.base import paths, textfile
from foreknow.graph.index import CodeGraph


def matches_in(clone: Path, files: Iterable[str], pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each match of a pattern in the files, where `^` is the start of a line."""
    for path in files:
        text = textfile.decode((clone / path).read_bytes()) if (clone / path).is_file() else None
        yield from ((path, match) for match in re.finditer(pattern, text or "", re.MULTILINE))


def possible_targets(files: Iterable[str], path: str, spec: str) -> set[str]:
    """The files that a spec may name: from the importer's folder, or from any other."""
    return {file for file in files if f"/{file}".endswith(f"/{spec}") or file == paths.join(paths.folder(path), spec)}


def count_resolved(graph: CodeGraph, imports: Iterable[tuple[str, str, set[str]]]) -> tuple[int, int]:
    """How many imports have an edge to one of their targets, and of how many. Each is a file, a text and targets."""
    resolved = total = 0
    for path, text, targets in imports:
        if targets - {path}:
            is_resolved = any(link.imported and link.path in targets for link in graph.dependencies(path))
            resolved, total = resolved + is_resolved, total + 1
            if not is_resolved:
                print(f"unresolved: {path}: {text.strip()}")
    return resolved, total
