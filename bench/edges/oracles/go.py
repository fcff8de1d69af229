"""Go, against `go list`. An edge joins two packages, each named by its folder, and tests count with their folder.

`go` must be on PATH. It only reads the source, so no dependency has to be downloaded.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from foreknow.base import paths
from foreknow.graph.index import CodeGraph

TARGET = 0.98
_FILES = ("GoFiles", "CgoFiles", "TestGoFiles", "XTestGoFiles")
_IMPORTS = ("Imports", "TestImports", "XTestImports")
_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-mod=readonly"}
_built: set[str] = set()  # the files that `go list` saw: it leaves out those of other platforms and build tags


def expected_edges(clone: Path) -> tuple[set[str], set[tuple[str, str]]]:
    packages = [package for manifest in sorted(clone.rglob("go.mod")) for package in _list_packages(manifest.parent)]
    folders = {
        package["ImportPath"]: paths.join(Path(package["Dir"]).relative_to(clone).as_posix()) for package in packages
    }
    edges = set()
    _built.clear()
    for package in packages:
        folder = folders[package["ImportPath"]]
        _built.update(paths.join(folder, name) for key in _FILES for name in package.get(key, ()))
        edges |= {(folder, folders[spec]) for key in _IMPORTS for spec in package.get(key, ()) if spec in folders}
    return set(folders.values()), edges


def graph_edges(graph: CodeGraph) -> set[tuple[str, str]]:
    links = ((path, link) for path in _built for link in graph.dependencies(path))
    return {(paths.folder(path), paths.folder(link.path)) for path, link in links if link.imported}


def _list_packages(module: Path) -> Iterator[dict[str, Any]]:
    command = ["go", "list", "-e", f"-json={','.join(('Dir', 'ImportPath', *_FILES, *_IMPORTS))}", "./..."]
    try:
        done = subprocess.run(
            command, cwd=module, env=os.environ | _OFFLINE, capture_output=True, text=True, check=False
        )
    except FileNotFoundError:
        raise SystemExit("this oracle needs `go` on PATH") from None
    if done.returncode:
        raise SystemExit(f"go list failed in {module}: {done.stderr.strip()}")
    rest = done.stdout.strip()
    while rest:
        package, end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:].lstrip()
        if "Dir" in package:
            yield package
