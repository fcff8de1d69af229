"""Checksum of the indexing code and grammar versions. A new value starts a new cache."""

import os
import sys
from collections.abc import Iterator
from zlib import crc32

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# Only graph/traverse has no effect on what is stored (the term index is built from the queries of index.py).
# All else in graph/ counts, so a new folder needs no entry here.
_NOT_INDEXING = ("traverse", "__pycache__")
# The modules outside graph/ that decide what is stored.
_ELSEWHERE = (
    "search/words.py",
    *(f"base/{name}.py" for name in ("documents", "git/files", "globs", "paths", "roles", "textfile", "workspaces")),
    *(f"base/redact/{name}.py" for name in ("__init__", "files", "literals", "patterns", "values")),
)
BUILT_CHECKSUM = "graph/source_checksum.txt"  # hatch_build.py adds it to a wheel
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_CHUNK_BYTES = 1 << 16


def checksum() -> int:
    """The same value for a wheel and for the checkout that it was built from, so that they share a cache."""
    try:
        with open(f"{_PACKAGE}/{BUILT_CHECKSUM}", "rb") as file:
            of_sources = int(file.read())
    except FileNotFoundError:
        of_sources = source_checksum()
    return crc32(" ".join(sorted(_grammar_versions())).encode(), of_sources)


def source_checksum() -> int:
    """The checksum of the contents of `indexing_sources`."""
    total = 0
    for path in indexing_sources():
        handle = os.open(path, _READ_FLAGS)  # an editable install pays this on each run, and `open` is twice as slow
        try:
            while chunk := os.read(handle, _CHUNK_BYTES):
                total = crc32(chunk, total)
        finally:
            os.close(handle)
    return total


def indexing_sources() -> list[str]:
    """The paths of the modules and query files that the checksum covers, in a fixed order."""
    return [*_sources_in(f"{_PACKAGE}/graph", _NOT_INDEXING), *(f"{_PACKAGE}/{name}" for name in _ELSEWHERE)]


def _sources_in(folder: str, skipped: tuple[str, ...] = ("__pycache__",)) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name in skipped or name[0] == ".":
            continue
        if name.endswith((".py", ".scm")):
            yield f"{folder}/{name}"
        elif name.isidentifier() and os.path.isdir(f"{folder}/{name}"):
            yield from _sources_in(f"{folder}/{name}")


def _grammar_versions() -> set[str]:
    """The names of the tree-sitter wheels' metadata folders, which hold their versions.

    importlib.metadata would take 40 ms to say the same.
    """
    versions: set[str] = set()
    for folder in sys.path:
        if os.path.isdir(os.path.join(folder, "tree_sitter")):
            names = os.listdir(folder or ".")
            versions.update(name for name in names if name.startswith("tree_sitter") and name.endswith("-info"))
    return versions
