"""C, against depth-one `gcc -H` on each file of the clone's compile_commands.json (at its root, or one folder below).

`-H` leaves out a header whose guard is already defined. So `-dI` first lists the file's directives that are active on
this platform, and `-H` then places each of them alone. The graph's edges from inactive branches count as extra.
"""

import json
import re
import shlex
import subprocess
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from foreknow.graph.index import CodeGraph

TARGET = 0.95
_MARKER = re.compile(r'# \d+ "(.*)"')
_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ")
_compiled: set[str] = set()


def expected_edges(clone: Path) -> tuple[set[str], set[tuple[str, str]]]:
    databases = [*clone.glob("compile_commands.json"), *sorted(clone.glob("*/compile_commands.json"))]
    if not databases:
        raise SystemExit(f"no compile_commands.json in {clone} or in a folder directly below it")
    files = {file.resolve(): file.relative_to(clone).as_posix() for file in clone.rglob("*")}
    edges = set()
    _compiled.clear()
    for entry in json.loads(databases[0].read_bytes()):
        folder = Path(entry["directory"])
        source = (folder / entry["file"]).resolve()
        if source in files:
            _compiled.add(files[source])
            flags = tuple(_flags(entry.get("arguments") or shlex.split(entry["command"]), entry["file"]))
            headers = (
                _resolve_include(line, flags, folder, source.parent) for line in _active_includes(source, flags, folder)
            )
            edges |= {(files[source], files[header]) for header in headers if header in files}
    print(f"{len(_compiled)} files are compiled; their edges to any file count")
    return set(files.values()), edges


def graph_edges(graph: CodeGraph) -> set[tuple[str, str]]:
    return {(path, link.path) for path in _compiled for link in graph.dependencies(path) if link.imported}


def _flags(command: list[str], file: str) -> Iterator[str]:
    """The options of a command, without its input and outputs."""
    for before, word in pairwise(command):
        if before not in _WITH_VALUE and word not in (*_WITH_VALUE, "-c", "-MD", "-MMD", file):
            yield word


def _active_includes(source: Path, flags: tuple[str, ...], folder: Path) -> Iterator[str]:
    """The file's own `#include` lines that the preprocessor reaches."""
    current = ""
    for line in _gcc([*flags, "-E", "-dI", str(source)], folder).stdout.splitlines():
        if marker := _MARKER.match(line):
            current = marker[1]
        elif line.startswith("#include ") and current == str(source):
            yield line


@cache
def _resolve_include(directive: str, flags: tuple[str, ...], folder: Path, beside: Path) -> Path | None:
    """The header that one `#include` resolves to. It may not compile alone, but `-H` names it before that fails."""
    listing = _gcc(["-iquote", str(beside), *flags, "-E", "-H", "-x", "c", "-"], folder, f"{directive}\n").stderr
    return next(((folder / line[2:]).resolve() for line in listing.splitlines() if line.startswith(". ")), None)


def _gcc(arguments: list[str], folder: Path, source: str = "") -> "subprocess.CompletedProcess[str]":
    try:
        done = subprocess.run(
            ["gcc", *arguments], cwd=folder, input=source, capture_output=True, errors="replace", check=False
        )
    except FileNotFoundError as error:
        raise SystemExit(f"this oracle needs gcc on PATH, and the folders of the build: {error}") from None
    if done.returncode and not source:
        raise SystemExit(f"gcc failed in {folder}: {done.stderr.strip()}")
    return done
