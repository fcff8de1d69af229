"""Java, against what `jdeps` reads from the class files under the clone, mapped back to the tracked sources.

A class file also names the types that the compiler inferred or inlined. Such a pair is left out when the source, less
its comments and strings, spells none of the target's classes that jdeps reports for it. `java_raw` keeps every pair.
"""

import re
import subprocess
from pathlib import Path

from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CONTAINERS

TARGET = 0.95

Pair = tuple[str, str]
_NOT_CODE = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|/\*.*?\*/|//[^\n]*', re.DOTALL)
_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)")
_DEPENDENCY = re.compile(r"^\s+(\S+)\s+-> (\S+)", re.MULTILINE)
_CLASS = re.compile(r'Compiled from "(.+)"\n.*?\b(?:class|interface) ([\w.$-]+)')


def expected_edges(clone: Path) -> tuple[set[str], set[Pair]]:
    graded, pairs = compiled(clone)
    words = {path: set(re.findall(r"\w+", _code(clone / path))) for path in graded}
    return graded, {pair for pair, names in pairs.items() if names & words[pair[0]]}


def graph_edges(graph: CodeGraph) -> set[Pair]:
    """Imports, and the types that a file names with no import."""
    types = {symbol[:2] for path in graph.files() for symbol in graph.symbols_in(path) if symbol.kind in CONTAINERS}
    named = {(path, use.target) for path in graph.files() for use in graph.uses_from(path) if use[1:3] in types}
    return named | {(path, link.path) for path in graph.files() for link in graph.dependencies(path) if link.imported}


def compiled(clone: Path) -> tuple[set[str], dict[Pair, set[str]]]:
    """The sources that were compiled, and for each pair the simple names of the target's classes that it rests on."""
    classes = [str(path) for path in sorted(clone.rglob("*.class")) if path.stem != "module-info"]
    if not classes:
        return set(), {}
    sources: dict[Pair, list[str]] = {}
    for path in filter(None, _output(clone, "git", "ls-files", "-z", "*.java").split("\0")):
        package = _PACKAGE.search(_code(clone / path))
        sources.setdefault((package[1] if package else "", Path(path).name), []).append(path)
    source_of = {}
    for file, name in _CLASS.findall(_output(clone, "javap", "-p", *classes)):
        # Where two sources have one name, a class file does not say which it came from.
        if len(candidates := sources.get((name.rpartition(".")[0], file), [])) == 1:
            source_of[name] = candidates[0]
    pairs: dict[Pair, set[str]] = {}
    for user, used in _DEPENDENCY.findall(_output(clone, "jdeps", "-verbose:class", "-filter:none", *classes)):
        if user in source_of and used in source_of:
            pairs.setdefault((source_of[user], source_of[used]), set()).update(used.rpartition(".")[2].split("$"))
    return set(source_of.values()), pairs


def _code(path: Path) -> str:
    return _NOT_CODE.sub(" ", path.read_text(encoding="utf-8", errors="replace"))


def _output(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
