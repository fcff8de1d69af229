"""Finds the folder of a Go import path, from go.mod and go.work files."""

import re
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.resolve.workspace import Workspace

_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!=>|//)[^\s()])+')


class GoManifest(NamedTuple):
    """The parts of a go.mod or go.work file that locate packages."""

    module: str
    uses: tuple[str, ...]  # folders
    replaced: dict[str, str | None]  # module path -> its folder, or None if a remote module replaces it


def folder_of(ws: Workspace, importer: str, spec: str) -> str | None:
    """The folder that an import path means to the files in the folder `importer`; None for a library."""
    if spec.startswith("."):
        return paths.join(importer, spec)
    module_folder = _nearest(ws, importer, "go.mod")
    for modules in _module_maps(ws, module_folder):
        # The longest module path that holds the package wins.
        for module in (spec, *paths.ancestors(spec)):
            if module in modules:
                root = modules[module]
                if root is None:
                    return None
                if _has_source(ws, folder := paths.join(root, spec[len(module) :])):
                    return folder
    # Without modules, packages are found as under GOPATH.
    above = [importer, *paths.ancestors(importer)] if module_folder is None else [module_folder]
    roots = [paths.join(folder, "vendor") for folder in above]
    roots += [folder for folder in above if paths.basename(folder) == "src"]
    return next((folder for root in roots if _has_source(ws, folder := paths.join(root, spec))), None)


def parse(text: str, folder: str) -> GoManifest:
    """Parses the go.mod or go.work file of a folder."""
    module, uses = "", []
    replaced: dict[str, str | None] = {}
    for verb, *words in _directives(text):
        if verb == "module" and words:
            module = module or words[0]
        elif verb == "use" and words:
            uses.append(paths.join(folder, _with_forward_slashes(words[0])))
        elif verb == "replace" and "=>" in words[1:-1]:
            replacement = _with_forward_slashes(words[words.index("=>") + 1])
            replaced[words[0]] = (
                paths.join(folder, replacement) if replacement.partition("/")[0] in (".", "..") else None
            )
    return GoManifest(module, tuple(uses), replaced)


def _directives(text: str) -> Iterator[list[str]]:
    """Yields the words of each line. Inside a block such as `require (...)`, the block's verb comes first."""
    block: list[str] = []
    for line in text.splitlines():
        words = [word.strip('"`') for word in _TOKEN.findall(line) if not word.startswith("//")]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words:
            yield block + [word for word in words if word not in ("(", ")")] or [""]


def _module_maps(ws: Workspace, module_folder: str | None) -> Iterator[dict[str, str | None]]:
    """Yields maps from module path to folder: the modules that the build uses, then all those in the repository."""
    if module_folder is not None:
        yield ws.remember(("go build list", module_folder), lambda: _build_list(ws, module_folder), {})
    yield ws.remember(("go modules", module_folder), lambda: _every_module(ws, module_folder or ""), {})


def _build_list(ws: Workspace, module_folder: str) -> dict[str, str | None]:
    """The folders of a module, of the other members of its workspace, and of their replacements, by module path."""
    work_folder = _nearest(ws, module_folder, "go.work")
    work = GoManifest("", (), {}) if work_folder is None else _manifest(ws, work_folder, "go.work")
    if module_folder not in work.uses:
        work = GoManifest("", (), {})
    members = {folder: _manifest(ws, folder, "go.mod") for folder in (*work.uses, module_folder)}
    modules: dict[str, str | None] = {}
    for manifest in (*members.values(), work):
        modules.update(manifest.replaced)
    modules.update((manifest.module, folder) for folder, manifest in members.items() if manifest.module)
    return modules


def _every_module(ws: Workspace, module_folder: str) -> dict[str, str | None]:
    """All modules in the repository, since one that is required by version is still its code.

    Of two with the same module path, the nearer wins.
    """
    folders = [paths.folder(path) for path in ws.paths_named("go.mod")]
    folders = [folder for folder in folders if not {"testdata", "vendor"} & set(folder.split("/"))]
    folders.sort(key=lambda folder: (paths.shared_depth(f"{folder}/", f"{module_folder}/"), -folder.count("/")))
    return {module: folder for folder in folders if (module := _manifest(ws, folder, "go.mod").module)}


def _manifest(ws: Workspace, folder: str, name: str) -> GoManifest:
    path = paths.join(folder, name)
    return ws.remember(("go manifest", path), lambda: parse(ws.text(path), folder), GoManifest("", (), {}))


def _nearest(ws: Workspace, start: str, name: str) -> str | None:
    return next((folder for folder in (start, *paths.ancestors(start)) if ws.exists(paths.join(folder, name))), None)


def _has_source(ws: Workspace, folder: str) -> bool:
    return any(path.endswith(".go") for path in ws.files_in(folder))


def _with_forward_slashes(path: str) -> str:
    return path.replace("\\", "/")
