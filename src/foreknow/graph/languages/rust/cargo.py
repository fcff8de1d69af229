"""Reads Cargo.toml files: each package's crate roots, and which of its dependencies are in the repository."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.resolve.workspace import Workspace

Table = dict[str, Any]

_MANIFEST = "Cargo.toml"
_DEPENDENCIES = ("dependencies", "dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies")
_TARGETS = ("bin", "test", "example", "bench")


class CargoPackage(NamedTuple):
    folder: str
    library: str  # the library's root file, which need not exist
    roots: frozenset[str]  # the other crate roots that the manifest names
    crates: dict[str, str]  # the root file of each library in the repository, by this package's name for it
    is_2015: bool  # in that edition, a `use` path starts at the crate's root


def package_of(ws: Workspace, path: str) -> CargoPackage | None:
    """The package of the nearest Cargo.toml above a file, if any."""
    folder = next((above for above in paths.ancestors(path) if ws.exists(paths.join(above, _MANIFEST))), None)
    return None if folder is None else ws.remember(("cargo", folder), lambda: _package(ws, folder), None)


def _package(ws: Workspace, folder: str) -> CargoPackage:
    manifest = _manifest(ws, folder)
    name, library = _library(ws, folder)
    crates = {name: library}
    for key, renamed, dependency_folder in _local_dependencies(ws, folder):
        own_name, root = _library(ws, dependency_folder)
        crates[own_name if own_name and not renamed else key.replace("-", "_")] = root
    listed = (target for kind in _TARGETS if isinstance(manifest.get(kind), list) for target in manifest[kind])
    roots = frozenset(_join_path(folder, _table(target).get("path")) or "" for target in listed)
    return CargoPackage(folder, library, roots, crates, _table(manifest, "package").get("edition", "2015") == "2015")


def _library(ws: Workspace, folder: str) -> tuple[str, str]:
    """The crate name and root file of a package's library."""
    manifest = _manifest(ws, folder)
    library = _table(manifest, "lib")
    name = library.get("name") or _table(manifest, "package").get("name") or ""
    return str(name).replace("-", "_"), _join_path(folder, library.get("path")) or paths.join(folder, "src/lib.rs")


def _local_dependencies(ws: Workspace, folder: str) -> Iterator[tuple[str, bool, str]]:
    """Yields each dependency that is in the repository: its key, whether the key renames it, and its folder."""
    manifest = _manifest(ws, folder)
    workspace_root = _workspace_of(ws, folder)
    inherited = _table(_manifest(ws, workspace_root), "workspace", "dependencies")
    patches = {
        _table(patch).get("package") or key: _join_path(workspace_root, _table(patch).get("path"))
        for source in _table(_manifest(ws, workspace_root), "patch").values()
        for key, patch in _table(source).items()
        if isinstance(_table(patch).get("package", ""), str)
    }
    for section in (manifest, *_table(manifest, "target").values()):
        for key, value in (item for kind in _DEPENDENCIES for item in _table(section, kind).items()):
            start, details = (
                (workspace_root, _table(inherited, key)) if _table(value).get("workspace") else (folder, _table(value))
            )
            dependency_folder = _join_path(start, details.get("path"))
            if dependency_folder is None:
                dependency_folder = patches.get(str(details.get("package", key)))
            if dependency_folder is not None:
                yield key, "package" in details, dependency_folder


def _workspace_of(ws: Workspace, folder: str) -> str:
    named = _join_path(folder, _table(_manifest(ws, folder), "package").get("workspace"))
    if named is not None:
        return named
    return next((above for above in (folder, *paths.ancestors(folder)) if "workspace" in _manifest(ws, above)), folder)


def _manifest(ws: Workspace, folder: str) -> Table:
    return ws.remember(("cargo manifest", folder), lambda: parse(ws.text(paths.join(folder, _MANIFEST))), {})


def parse(text: str) -> Table:
    """Parses as much of a manifest as possible. A bad line, such as a merge conflict marker, loses only that line."""
    import tomllib

    with suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    # Cargo reads TOML 1.1, where an inline table may span lines and end with a comma.
    text = re.sub(r'("[^"\n]*"|\'[^\'\n]*\')|#.*', r"\1", text)
    text = re.sub(r"\{[^{}]*\}", lambda table: " ".join(table[0][:-1].split()).removesuffix(",") + "}", text)
    manifest: Table = {}
    header = ""
    for line in text.splitlines():
        if re.fullmatch(r"\s*\[.*\]\s*", line):
            header = line
        else:
            with suppress(ValueError, RecursionError):
                _merge(manifest, tomllib.loads(f"{header}\n{line}"))
    return manifest


def _merge(whole: Table, part: Table) -> None:
    for key, value in part.items():
        if isinstance(value, dict) and isinstance(whole.get(key), dict):
            _merge(whole[key], value)
        elif isinstance(value, list) and isinstance(whole.get(key), list):
            whole[key] += value
        else:
            whole.setdefault(key, value)


def _table(value: object, *keys: str) -> Table:
    """The table under some keys; empty where a manifest has anything else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _join_path(folder: str, path: object) -> str | None:
    return paths.join(folder, path.replace("\\", "/")) if isinstance(path, str) else None
