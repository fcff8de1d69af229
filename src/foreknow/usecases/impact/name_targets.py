"""Resolves command-line arguments to files and definitions. A similar name is only suggested, never used."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CONTAINERS, Symbol, container_of
from foreknow.graph.traverse.reach import TOP_LEVEL, Target
from foreknow.usecases.impact.resolved_targets import ResolvedTargets, UnknownTarget
from foreknow.usecases.shared.project import Project

_MOST_NEAR = 5


def resolve(project: Project, graph: CodeGraph, given: Sequence[str], files_only: bool = False) -> ResolvedTargets:
    """Resolves each argument as a file, a folder, a definition, a route, or else something that was removed."""
    resolved = ResolvedTargets([], [], {}, [], [])
    for typed in dict.fromkeys(given):
        matches = _files_at(project, graph, typed, files_only)
        if not matches:
            matches = [] if files_only else _find_definitions(project, graph, typed)
            if not matches and not files_only and (handlers := _route_targets(graph, typed)):
                resolved.present.extend(handlers)
                continue
            matches = matches or _resolve_missing(project, graph, typed, files_only, resolved)
            resolved.ambiguous.extend([typed] * (len(matches) > 1))
        resolved.present.extend(matches)
    return resolved._replace(present=list(dict.fromkeys(resolved.present)))


def candidate_paths(project: Project, typed: str) -> list[str]:
    """Returns the paths that an argument may mean: from the current folder, or from the root as in reports."""
    if not typed or "\0" in typed:
        return []
    relative = (paths.relative(project.root, typed, start) for start in (project.start, project.root))
    return list(dict.fromkeys(path for path in relative if path is not None))


def split_file_and_name(typed: str) -> tuple[str, str]:
    """Splits `file:name`, or pytest's `file::Class::name`. The file is "" if there is none."""
    match = re.fullmatch(r"(.*?\.\w+)::?([^/\\]+)", typed, re.DOTALL)
    return (match[1], dotted_name(match[2])) if match else ("", dotted_name(typed))


def dotted_name(name: str) -> str:
    """Converts a qualified name from any language's spelling to the graph's, which uses dots."""
    return re.sub(r"::|->|\\|(?<=\w)#", ".", name.strip().removesuffix("()")).lstrip(".")


def _files_at(project: Project, graph: CodeGraph, typed: str, files_only: bool) -> list[Target]:
    """Returns the file, or the files in the folder, at a path.

    A top-level definition wins over a folder of its name.
    """
    for path in candidate_paths(project, typed):
        if graph.has_file(path):
            return [Target(path)]
        if os.path.isdir(os.path.join(project.root, path)) or _is_indexed_folder(graph, path):
            if not files_only and any(symbol.qualname == typed for symbol in graph.symbols_named(typed)):
                return []
            return [Target(file) for file in graph.files() if not path or file.startswith(f"{path}/")]
    return []


def _is_indexed_folder(graph: CodeGraph, path: str) -> bool:
    """Whether the graph has files in a folder, which a sparse checkout may have left off the disk."""
    return graph.has_folder_ending(path) and any(file.startswith(f"{path}/") for file in graph.files())


def _find_definitions(project: Project, graph: CodeGraph, typed: str) -> list[Target]:
    """Returns the definitions for `name`, `file:name` or `file:line`, with those outside test folders first."""
    file, name = split_file_and_name(typed)
    files = [path for path in candidate_paths(project, file) if graph.has_file(path)][:1] or _files_named(graph, file)
    if files and name.isdecimal():
        return [target for path in files for target in _target_at_line(project, graph, path, int(name[:12]))]
    if files:
        symbols = [
            symbol for path in files for symbol in graph.symbols_in(path) if f".{symbol.qualname}".endswith(f".{name}")
        ]
        symbols = [symbol for symbol in symbols if symbol.qualname == name] or symbols
    else:
        name = dotted_name(typed)
        symbols = graph.symbols_named(name) or _symbols_in_module(graph, name) or inherited_members(graph, name)
    symbols.sort(key=lambda symbol: (roles.in_test_folder(symbol.path), symbol.qualname.count(".")))
    targets = dict.fromkeys(Target(symbol.path, symbol.qualname) for symbol in symbols)
    # A class includes its constructor, which may have its name.
    return [target for target in targets if Target(target.path, container_of(target.qualname)) not in targets]


def _route_targets(graph: CodeGraph, typed: str) -> list[Target]:
    """Returns the routes that `/users/7`, `POST /users/{id}` or a route's name means, and their handlers."""
    if not (rows := graph.routes()) or not typed:
        return []
    from foreknow.graph.conventions.routes.matching import RouteIndex
    from foreknow.graph.conventions.routes.patterns import segments_of

    index, (method, _, url) = RouteIndex(rows), typed.rpartition(" ")
    if url.startswith("/"):
        routes = index.matching("", segments_of(url.partition("?")[0][:300]), method.upper())
    else:
        routes = index.named("", typed)
    targets = [
        target for route in routes for target in (*route.handlers[:1], *[(route.path, route.label)] * route.is_listed)
    ]
    return [Target(*target) for target in targets]


def inherited_members(graph: CodeGraph, name: str) -> list[Symbol]:
    """For `Class.member`, returns the member of the nearest base class, trait or mixin that has it."""
    class_name, _, member = name.rpartition(".")
    types = graph.symbols_named(class_name) or _symbols_in_module(graph, class_name) if class_name else []
    level = {(symbol.path, symbol.qualname) for symbol in types}
    members = graph.symbols_named(member) if level else []
    seen: set[tuple[str, str]] = set()
    while members and level:
        seen |= level
        uses = [use for path, owner in level for use in graph.uses_from(path) if owner in use.owners]
        level = {(use.target, use.name) for use in uses if use.kind == "inherit"} - seen
        if matches := [symbol for symbol in members if (symbol.path, container_of(symbol.qualname)) in level]:
            return matches
    return []


def _symbols_in_module(graph: CodeGraph, name: str) -> list[Symbol]:
    """For `shop.cart.total`, returns each `total` whose path or package contains the leading parts, in order."""
    parts = name.removeprefix("crate.").split(".")
    for cut in range(1, min(len(parts), 12)):
        inner = ".".join(parts[cut:])
        named = [symbol for symbol in graph.symbols_named(inner) if symbol.qualname == inner]
        if matches := [symbol for symbol in named if _is_under(graph, symbol.path, parts[:cut])]:
            return matches
    return []


def _is_under(graph: CodeGraph, path: str, modules: list[str]) -> bool:
    parts = iter([*path.replace("-", "_").split("/")[:-1], *re.findall(r"\w+", graph.package(path)), paths.stem(path)])
    return all(module in parts for module in modules)


def _target_at_line(project: Project, graph: CodeGraph, path: str, line: int) -> list[Target]:
    """Returns the function or class at a line, or the file's top level. It is empty if the file has no such line."""
    enclosing = [symbol for symbol in graph.symbols_in(path) if symbol.line <= line <= symbol.end]
    inner = [symbol for symbol in enclosing if symbol.kind not in CONTAINERS][:1] or enclosing[-1:]
    if inner:
        return [Target(path, inner[0].qualname)]
    text = read_text(project.root, path) if graph.size(path) else None
    return [Target(path, TOP_LEVEL)] if text and 0 < line <= text.rstrip("\n").count("\n") + 1 else []


def _files_named(graph: CodeGraph, name: str) -> list[str]:
    """Returns the files with this name, in any folder. It is empty for a path that includes a folder."""
    if "." not in name or "/" in name:
        return []
    return [path for path in graph.files() if paths.basename(path) == name]


def _resolve_missing(
    project: Project, graph: CodeGraph, typed: str, files_only: bool, resolved: ResolvedTargets
) -> list[Target]:
    """Handles an argument that is no existing path or definition. Returns the files that a bare file name matches.

    If there are none, it adds the argument to `resolved`, as removed or as unknown.
    """
    from foreknow.usecases.impact import diff_targets  # loads the diff code and a grammar, so only on demand

    on_disk = any(os.path.lexists(os.path.join(project.root, path)) for path in candidate_paths(project, typed))
    removed = {} if on_disk else diff_targets.deleted_file(project, graph, candidate_paths(project, typed))
    if not removed and (named := _files_named(graph, typed)):
        return [Target(path) for path in named]
    if not removed and not files_only:
        file, name = split_file_and_name(typed)
        removed = diff_targets.removed_definitions(project, name, candidate_paths(project, file) if file else None)
    resolved.removed.extend(removed)
    resolved.overlay.update((target.path, blob) for target, blob in removed.items())
    if not removed:
        reason = "not indexed: it is ignored, excluded or empty" if on_disk else "not found"
        resolved.unknown.append(
            UnknownTarget(typed, reason, [] if on_disk else _suggestions(project, graph, typed, files_only))
        )
    return []


def _suggestions(project: Project, graph: CodeGraph, typed: str, files_only: bool) -> list[str]:
    """Returns the names or paths that an unknown argument may have meant."""
    from foreknow.usecases.impact.atlas import near_names

    file, name = split_file_and_name(typed)
    files = graph.files()
    suffixes = {paths.suffix(path) for path in files} - {""}
    if file and paths.suffix(file) in suffixes:
        known = [path for path in candidate_paths(project, file) if graph.has_file(path)][:1] or _files_named(
            graph, file
        )
        if not known:
            return [f"{path}:{name}" for path in _near_paths(files, file)]
        in_file = _closest(name, [symbol.qualname for symbol in graph.symbols_in(known[0])], 0.6)
        return [f"{known[0]}:{qualname}" for qualname in in_file] or near_names(graph, name)
    if files_only or "/" in typed or paths.suffix(typed) in suffixes:
        return _near_paths(files, next(iter(candidate_paths(project, typed)), typed))
    elsewhere = [symbol.qualname for symbol in graph.symbols_named(name.rpartition(".")[2])]
    return list(dict.fromkeys(elsewhere + near_names(graph, name)))[:_MOST_NEAR]


def _near_paths(files: list[str], typed: str) -> list[str]:
    """Returns similar paths. File names are compared first, which keeps it quick among thousands of long paths."""
    names = set(_closest(paths.basename(typed), sorted(set(map(paths.basename, files))), 0.75))
    return _closest(typed, [path for path in files if paths.basename(path) in names], 0)


def _closest(word: str, choices: list[str], cut_off: float) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(word[-200:], list(dict.fromkeys(choices)), _MOST_NEAR, cut_off)
