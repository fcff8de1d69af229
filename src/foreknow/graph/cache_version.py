"""Names the code that writes the atlas, so that a cache never outlives a query file, a resolver or a grammar."""

import os
import sys
from collections.abc import Iterator
from zlib import crc32

_HERE = os.path.dirname(__file__)
_ELSEWHERE = ("search/words.py", *(f"base/{name}.py" for name in ("git/files", "globs", "paths", "roles", "textfile")))
_MASKING = tuple(f"base/redact/{name}.py" for name in ("files", "literals", "patterns", "values"))


def checksum() -> int:
    """Of contents, not of times, so that two installations of one release share a cache. It takes a millisecond."""
    total = crc32(" ".join(sorted(_parsers())).encode())
    for path in (*_sources(_HERE), *(os.path.join(_HERE, "..", name) for name in _ELSEWHERE + _MASKING)):
        with open(path, "rb", buffering=0) as file:
            total = crc32(file.read(), total)
    return total


def _sources(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name.endswith((".py", ".scm")) and name[0] != ".":
            yield f"{folder}/{name}"
        elif name.isalpha() and os.path.isdir(f"{folder}/{name}"):
            yield from _sources(f"{folder}/{name}")


def _parsers() -> set[str]:
    """An installed wheel has its version in a folder's name. importlib.metadata would cost 40 ms to say so."""
    found: set[str] = set()
    for folder in sys.path:
        if os.path.isdir(os.path.join(folder, "tree_sitter")):
            names = os.listdir(folder or ".")
            found.update(name for name in names if name.startswith("tree_sitter") and name.endswith("-info"))
    return found
