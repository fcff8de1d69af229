"""Finds the folder of a Go import path, from go.mod and go.work files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!=>|//)[^\s()])+')


class Manifest(NamedTuple):
    module: str
    uses: tuple[str, ...]  # folders
    replaced: dict[str, str | None]  # a module's folder, or None where another module of the network replaces it


def folder_of(ws: Workspace, importer: str, spec: str) -> str | None:
    """The folder that a file of the folder `importer` means by an import path; None for a library."""
    if spec.startswith("."):
        return paths.join(importer, spec)
    home = _nearest(ws, importer, "go.mod")
    for modules in _modules_in_reach(ws, home):
        # The longest module path that holds the package wins.
        for module in (spec, *paths.ancestors(spec)):
            if module in modules:
                root = modules[module]
                if root is None:
                    return None
                if _has_source(ws, folder := paths.join(root, spec[len(module) :])):
                    return folder
    # Without modules, packages are found as under GOPATH.
    above = [importer, *paths.ancestors(importer)] if home is None else [home]
    roots = [paths.join(folder, "vendor") for folder in above]
    roots += [folder for folder in above if paths.basename(folder) == "src"]
    return next((folder for root in roots if _has_source(ws, folder := paths.join(root, spec))), None)


def parse(text: str, folder: str) -> Manifest:
    """Reads the go.mod or go.work of a folder."""
    module, uses = "", []
    replaced: dict[str, str | None] = {}
    for verb, *words in _directives(text):
        if verb == "module" and words:
            module = module or words[0]
        elif verb == "use" and words:
            uses.append(paths.join(folder, _slashed(words[0])))
        elif verb == "replace" and "=>" in words[1:-1]:
            new = _slashed(words[words.index("=>") + 1])
            replaced[words[0]] = paths.join(folder, new) if new.partition("/")[0] in (".", "..") else None
    return Manifest(module, tuple(uses), replaced)


def _directives(text: str) -> Iterator[list[str]]:
    """Each line's words, with the verb of the block that it is in."""
    block: list[str] = []
    for line in text.splitlines():
        words = [word.strip('"`') for word in _TOKEN.findall(line) if not word.startswith("//")]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words:
            yield block + [word for word in words if word not in ("(", ")")] or [""]


def _modules_in_reach(ws: Workspace, home: str | None) -> Iterator[dict[str, str | None]]:
    """Module paths and their folders: first those that the build uses, then any other of the repository."""
    if home is not None:
        yield ws.remember(("go build list", home), lambda: _build_list(ws, home), {})
    yield ws.remember(("go modules", home), lambda: _every_module(ws, home or ""), {})


def _build_list(ws: Workspace, home: str) -> dict[str, str | None]:
    work_folder = _nearest(ws, home, "go.work")
    work = Manifest("", (), {}) if work_folder is None else _manifest(ws, work_folder, "go.work")
    if home not in work.uses:
        work = Manifest("", (), {})
    members = {folder: _manifest(ws, folder, "go.mod") for folder in (*work.uses, home)}
    modules: dict[str, str | None] = {}
    for manifest in (*members.values(), work):
        modules.update(manifest.replaced)
    modules.update((manifest.module, folder) for folder, manifest in members.items() if manifest.module)
    return modules


def _every_module(ws: Workspace, home: str) -> dict[str, str | None]:
    """A module that is required by version is still this repository's code. Of two with one path, the nearer wins."""
    folders = [paths.folder(path) for path in ws.called("go.mod")]
    folders = [folder for folder in folders if not {"testdata", "vendor"} & set(folder.split("/"))]
    folders.sort(key=lambda folder: (paths.shared_depth(f"{folder}/", f"{home}/"), -folder.count("/")))
    return {module: folder for folder in folders if (module := _manifest(ws, folder, "go.mod").module)}


def _manifest(ws: Workspace, folder: str, name: str) -> Manifest:
    path = paths.join(folder, name)
    return ws.remember(("go manifest", path), lambda: parse(ws.text(path), folder), Manifest("", (), {}))


def _nearest(ws: Workspace, start: str, name: str) -> str | None:
    return next((folder for folder in (start, *paths.ancestors(start)) if ws.exists(paths.join(folder, name))), None)


def _has_source(ws: Workspace, folder: str) -> bool:
    return any(path.endswith(".go") for path in ws.files_in(folder))


def _slashed(path: str) -> str:
    return path.replace("\\", "/")
