"""Rust has no oracle here: this counts the imports that resolve, reading them with patterns and not with the grammar.

An import is a `mod x;`, or one leaf of a `use` tree. It is in the repository if it starts with `crate`, `self` or
`super`, with a module that its file declares, or with the name of any package here. Those with which an inline module
reaches into its own file are left out, and so are those that lead through a re-exported library (`shop::http::Uri`).
It resolves if its file has an edge to something of its last name.
"""

import re
import tomllib
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import Any

from foreknow.base import paths
from foreknow.graph.index import CodeGraph

_TEXT = re.compile(r"""//.*|/\*[\s\S]*?\*/|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'""")
_MARK = re.compile(r"\bmod\s+(?P<module>\w+)\s*[;{]|\buse\s+(?P<tree>[\w\s:{},*]+);|[{}]")
_RELATIVE = ("crate", "self", "super")


def resolved_imports(clone: Path, graph: CodeGraph) -> tuple[int, int]:
    files = graph.files()
    manifests = {
        paths.folder(path): tomllib.loads((clone / path).read_text("utf-8-sig"))
        for path in files
        if paths.basename(path) == "Cargo.toml"
    }
    crates = {name: root for name, root in starmap(_library, manifests.items()) if root in files}
    needed = {name.replace("-", "_") for manifest in manifests.values() for name in manifest.get("dependencies", ())}
    foreign = needed - {*crates, *map(_module_name, files)}
    outcomes = []
    for path in (path for path in files if path.endswith(".rs")):
        code = _TEXT.sub(" ", (clone / path).read_text("utf-8", "replace"))
        modules = {mark["module"] for mark in _MARK.finditer(code)}
        uses = graph.uses_from(path)
        whole_files = {use.target for use in uses if use.target and not use.name}
        names = {name for use in uses if use.target for name in use.name.split(".")}
        names |= {_module_name(file) for file in whole_files} | {name for name in crates if crates[name] in whole_files}
        inline = {mark["module"] for mark in _MARK.finditer(code) if mark[0].endswith("{")}
        for segments in _imports(code):
            if segments[0] in (*_RELATIVE, *modules, *crates) and segments[-1] not in inline:
                if foreign.intersection(segments[1:-1]):
                    continue
                outcomes.append(bool(whole_files) if segments[-1] in _RELATIVE else segments[-1] in names)
                if not outcomes[-1]:
                    print(f"unresolved: {path}: {'::'.join(segments)}")
    return sum(outcomes), len(outcomes)


def _library(folder: str, manifest: dict[str, Any]) -> tuple[str, str]:
    library = manifest.get("package", {}) | manifest.get("lib", {})
    return library.get("name", "").replace("-", "_"), paths.join(folder, library.get("path", "src/lib.rs"))


def _module_name(path: str) -> str:
    return paths.basename(path.removesuffix(".rs").removesuffix("/mod"))


def _imports(code: str) -> Iterator[list[str]]:
    braces: list[bool] = []  # whether each open one is an inline module's
    for mark in _MARK.finditer(code):
        if mark["tree"]:
            for leaf in _leaves(mark["tree"]):
                if not 0 < leaf.count("super") <= sum(braces):
                    yield leaf
        elif mark[0].endswith(";"):
            yield [mark["module"]]
        elif mark[0].endswith("{"):
            braces.append(bool(mark["module"]))
        else:
            del braces[-1:]


def _leaves(tree: str) -> Iterator[list[str]]:
    """The path of each leaf of a `use` tree. A glob or a `self` stands for the module before it."""
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for token in re.findall(r"\w+|[{},*]", re.sub(r"\s+as\s+\w+", "", tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in ",}":
            path.append(token)
            continue
        elif path:
            whole = prefixes[-1] + path
            yield whole[:-1] if whole[1:] and whole[-1] in ("*", "self") else whole
        if token == "}" and prefixes[1:]:
            prefixes.pop()
        path = []
