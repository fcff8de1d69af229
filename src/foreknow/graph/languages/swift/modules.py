"""Finds the module of a Swift file: a target of Package.swift, or else a top-level folder of its Xcode project."""

import re
from collections.abc import Iterator
from itertools import pairwise

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.resolve.workspace import Workspace

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\.?\w+|[()\[\]:,]', re.DOTALL)
_TARGETS = (".target", ".testTarget", ".executableTarget", ".macro", ".plugin")
_LISTS = ("exclude", "sources")
_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs", "Tests", "Plugins")


class SwiftModule(NamedTuple):
    name: str
    folder: str
    project: str = ""  # the Xcode project that the folder belongs to, if any
    excluded: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # all of the folder if none are listed


def module_of(ws: Workspace, path: str) -> SwiftModule:
    return ws.remember(("swift module", path), lambda: _find_module(ws, path), SwiftModule("", path))


def _find_module(ws: Workspace, path: str) -> SwiftModule:
    if paths.basename(path).startswith(("Package.swift", "Package@")):
        return SwiftModule("", path)
    above = paths.ancestors(path)
    for folder in above:
        targets = [target for target in _package_targets(ws, folder) if _contains(target, path)]
        if targets:
            return max(targets, key=lambda target: len(target.folder))
    for inner, folder in pairwise(above):
        if paths.basename(folder) in ("Sources", "Tests") and ws.exists(paths.join(folder, "../Package.swift")):
            return SwiftModule(_module_name(paths.basename(inner)), inner)
    projects = {paths.folder(paths.folder(file)): paths.folder(file) for file in ws.paths_named("project.pbxproj")}
    root = next((folder for folder in above if folder in projects), "")
    top_folder = above[max(above.index(root) - 1, 0)]
    project = projects.get(root, "")
    is_generic = project and (top_folder == root or paths.basename(top_folder) in _SOURCE_FOLDERS[:4])
    name = paths.stem(project) if is_generic else paths.basename(top_folder)
    return SwiftModule(_module_name(name), top_folder, project)


def _contains(target: SwiftModule, path: str) -> bool:
    def within(folders: tuple[str, ...]) -> bool:
        return any(f"{path}/".startswith(f"{folder}/") or not folder for folder in folders)

    return within(target.sources or (target.folder,)) and not within(target.excluded)


def _package_targets(ws: Workspace, folder: str) -> list[SwiftModule]:
    """The targets of a folder's Package.swift whose source folders exist."""

    def compute() -> list[SwiftModule]:
        modules = []
        for arguments in _target_arguments(ws.text(paths.join(folder, "Package.swift"))):
            for name in arguments.get("name", [])[:1]:
                written = arguments.get("path") or [f"{parent}/{name}" for parent in _SOURCE_FOLDERS]
                candidates = [paths.join(folder, path) for path in written]
                for root in list(filter(ws.is_folder, candidates))[:1]:
                    lists = (tuple(paths.join(root, part) for part in arguments.get(key, ())) for key in _LISTS)
                    modules.append(SwiftModule(_module_name(name), root, "", *lists))
        return modules

    return ws.remember(("swift targets", folder), compute, [])


def _target_arguments(manifest: str) -> Iterator[dict[str, list[str]]]:
    """Yields each target's string arguments by label.

    A target nested in another is only a dependency, and is skipped.
    """
    arguments: dict[str, list[str]] | None = None
    depth, label, previous = 0, "", ""
    for token in _TOKEN.findall(manifest):
        if token.startswith("/"):
            continue
        if arguments is None:
            if token == "(" and previous in _TARGETS:
                arguments, depth = {}, 1
        elif token in ("(", ")"):
            depth += 1 if token == "(" else -1
            if not depth:
                yield arguments
                arguments = None
        elif depth == 1 and token == ":":
            label = previous
        elif depth == 1 and token.startswith('"'):
            arguments.setdefault(label, []).append(token[1:-1])
        previous = token


def _module_name(name: str) -> str:
    return re.sub(r"\W", "_", name)
