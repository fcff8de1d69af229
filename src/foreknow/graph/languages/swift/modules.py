"""Which module a Swift file belongs to: a target of Package.swift, or else a top folder of its Xcode project."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\.?\w+|[()\[\]:,]', re.DOTALL)
_TARGETS = (".target", ".testTarget", ".executableTarget", ".macro", ".plugin")
_LISTS = ("exclude", "sources")
_SOURCE_FOLDERS = ("Sources", "Source", "src", "srcs", "Tests", "Plugins")


class Module(NamedTuple):
    name: str
    folder: str
    project: str = ""  # the Xcode project that it is a folder of
    excluded: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # all of the folder if none are listed


def module_of(ws: Workspace, path: str) -> Module:
    return ws.remember(("swift module", path), lambda: _find(ws, path), Module("", path))


def _find(ws: Workspace, path: str) -> Module:
    if paths.basename(path).startswith(("Package.swift", "Package@")):
        return Module("", path)
    above = paths.ancestors(path)
    for folder in above:
        targets = [target for target in _targets(ws, folder) if _holds(target, path)]
        if targets:
            return max(targets, key=lambda target: len(target.folder))
    for inner, folder in pairwise(above):
        if paths.basename(folder) in ("Sources", "Tests") and ws.exists(paths.join(folder, "../Package.swift")):
            return Module(_identifier(paths.basename(inner)), inner)
    projects = {paths.folder(paths.folder(file)): paths.folder(file) for file in ws.called("project.pbxproj")}
    root = next((folder for folder in above if folder in projects), "")
    top = above[max(above.index(root) - 1, 0)]
    project = projects.get(root, "")
    is_generic = project and (top == root or paths.basename(top) in _SOURCE_FOLDERS[:4])
    return Module(_identifier(paths.stem(project) if is_generic else paths.basename(top)), top, project)


def _holds(target: Module, path: str) -> bool:
    def within(places: tuple[str, ...]) -> bool:
        return any(f"{path}/".startswith(f"{place}/") or not place for place in places)

    return within(target.sources or (target.folder,)) and not within(target.excluded)


def _targets(ws: Workspace, folder: str) -> list[Module]:
    def read() -> list[Module]:
        found = []
        for arguments in _calls(ws.text(paths.join(folder, "Package.swift"))):
            for name in arguments.get("name", [])[:1]:
                places = arguments.get("path") or [f"{home}/{name}" for home in _SOURCE_FOLDERS]
                for home in [home for place in places if ws.is_folder(home := paths.join(folder, place))][:1]:
                    lists = (tuple(paths.join(home, part) for part in arguments.get(key, ())) for key in _LISTS)
                    found.append(Module(_identifier(name), home, "", *lists))
        return found

    return ws.remember(("swift targets", folder), read, [])


def _calls(manifest: str) -> Iterator[dict[str, list[str]]]:
    """The strings under each label of each target. One that is named inside another is only a dependency."""
    arguments: dict[str, list[str]] | None = None
    depth, label, last = 0, "", ""
    for token in _TOKEN.findall(manifest):
        if token.startswith("/"):
            continue
        if arguments is None:
            if token == "(" and last in _TARGETS:
                arguments, depth = {}, 1
        elif token in ("(", ")"):
            depth += 1 if token == "(" else -1
            if not depth:
                yield arguments
                arguments = None
        elif depth == 1 and token == ":":
            label = last
        elif depth == 1 and token.startswith('"'):
            arguments.setdefault(label, []).append(token[1:-1])
        last = token


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)
