"""What the user typed, as files and definitions of the atlas. A near name is only ever offered, never taken."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.graph.parse.facts import CONTAINERS, container_of
from foreknow.graph.traverse.reach import TOP_LEVEL, Target
from foreknow.usecases.impact.resolved import Resolved, Unknown
from foreknow.usecases.shared.project import Project

_MOST_NEAR = 5


def resolve(project: Project, graph: CodeGraph, given: Sequence[str], files_only: bool = False) -> Resolved:
    resolved = Resolved([], [], {}, [], [])
    for typed in dict.fromkeys(given):
        found = _files_at(project, graph, typed, files_only)
        if not found:
            found = [] if files_only else _definitions(project, graph, typed)
            found = found or _not_present(project, graph, typed, files_only, resolved)
            resolved.ambiguous.extend([typed] * (len(found) > 1))
        resolved.present.extend(found)
    return resolved._replace(present=list(dict.fromkeys(resolved.present)))


def spellings(project: Project, typed: str) -> list[str]:
    """The paths that this may be. Reports print paths from the root, so those work in any folder too."""
    if not typed or "\0" in typed:
        return []
    found = (paths.relative(project.root, typed, start) for start in (project.start, project.root))
    return list(dict.fromkeys(path for path in found if path is not None))


def split(typed: str) -> tuple[str, str]:
    """The file and the name in `file:name`, which pytest writes `file::Class::name`."""
    match = re.fullmatch(r"(.*?\.\w+)::?([^/\\]+)", typed, re.DOTALL)
    return (match[1], qualified(match[2])) if match else ("", qualified(typed))


def qualified(name: str) -> str:
    """A name in any language's spelling, as the atlas has it."""
    return re.sub(r"::|->|\\|(?<=\w)#", ".", name.strip().removesuffix("()")).lstrip(".")


def _files_at(project: Project, graph: CodeGraph, typed: str, files_only: bool) -> list[Target]:
    """A file, or the files in a folder. A bare word means a top-level definition before it means a folder."""
    for path in spellings(project, typed):
        if graph.has_file(path):
            return [Target(path)]
        if os.path.isdir(os.path.join(project.root, path)) or _is_indexed_folder(graph, path):
            if not files_only and any(one.qualname == typed for one in graph.symbols_named(typed)):
                return []
            return [Target(file) for file in graph.files() if not path or file.startswith(f"{path}/")]
    return []


def _is_indexed_folder(graph: CodeGraph, path: str) -> bool:
    """A folder that a sparse checkout leaves out is not on the disk."""
    return graph.has_folder_ending(path) and any(file.startswith(f"{path}/") for file in graph.files())


def _definitions(project: Project, graph: CodeGraph, typed: str) -> list[Target]:
    file, name = split(typed)
    files = [path for path in spellings(project, file) if graph.has_file(path)][:1] or _called(graph, file)
    if files and name.isdecimal():
        return [target for path in files for target in _at_line(project, graph, path, int(name[:12]))]
    if files:
        symbols = [one for path in files for one in graph.symbols_in(path) if f".{one.qualname}".endswith(f".{name}")]
        symbols = [one for one in symbols if one.qualname == name] or symbols
    else:
        name = qualified(typed)
        symbols = graph.symbols_named(name) or _in_module(graph, name) or inherited(graph, name)
    symbols.sort(key=lambda one: (roles.in_test_folder(one.path), one.qualname.count(".")))
    found = dict.fromkeys(Target(one.path, one.qualname) for one in symbols)
    # A class includes its constructor, which may have its name.
    return [target for target in found if Target(target.path, container_of(target.qualname)) not in found]


def inherited(graph: CodeGraph, name: str) -> list[Symbol]:
    """For `Class.member`, the member of the nearest base, trait or mixin that has it."""
    holder, _, member = name.rpartition(".")
    types = graph.symbols_named(holder) or _in_module(graph, holder) if holder else []
    level = {(one.path, one.qualname) for one in types}
    members = graph.symbols_named(member) if level else []
    seen: set[tuple[str, str]] = set()
    while members and level:
        seen |= level
        uses = [use for path, owner in level for use in graph.used_by(path) if owner in use.owners]
        level = {(use.target, use.name) for use in uses if use.kind == "inherit"} - seen
        if found := [one for one in members if (one.path, container_of(one.qualname)) in level]:
            return found
    return []


def _in_module(graph: CodeGraph, name: str) -> list[Symbol]:
    """For `shop.cart.total` or `shop.total`: each `total` whose path or package has the leading parts, in order."""
    parts = name.removeprefix("crate.").split(".")
    for cut in range(1, min(len(parts), 12)):
        inner = ".".join(parts[cut:])
        named = [one for one in graph.symbols_named(inner) if one.qualname == inner]
        if found := [one for one in named if _under(graph, one.path, parts[:cut])]:
            return found
    return []


def _under(graph: CodeGraph, path: str, modules: list[str]) -> bool:
    parts = iter([*path.replace("-", "_").split("/")[:-1], *re.findall(r"\w+", graph.package(path)), paths.stem(path)])
    return all(module in parts for module in modules)


def _at_line(project: Project, graph: CodeGraph, path: str, line: int) -> list[Target]:
    around = [one for one in graph.symbols_in(path) if one.line <= line <= one.end]
    inner = [one for one in around if one.kind not in CONTAINERS][:1] or around[-1:]
    if inner:
        return [Target(path, inner[0].qualname)]
    text = read_text(project.root, path) if graph.size(path) else None
    return [Target(path, TOP_LEVEL)] if text and 0 < line <= text.rstrip("\n").count("\n") + 1 else []


def _called(graph: CodeGraph, name: str) -> list[str]:
    """The files with this name, in any folder. A path with a folder means that folder only."""
    if "." not in name or "/" in name:
        return []
    return [path for path in graph.files() if paths.basename(path) == name]


def _not_present(project: Project, graph: CodeGraph, typed: str, files_only: bool, resolved: Resolved) -> list[Target]:
    """Adds what was deleted or is unknown to `resolved`, and gives the files that a bare file name stands for."""
    from foreknow.usecases.impact import diff_targets  # only now are git's diff and a grammar needed

    on_disk = any(os.path.lexists(os.path.join(project.root, path)) for path in spellings(project, typed))
    gone = {} if on_disk else diff_targets.deleted_file(project, graph, spellings(project, typed))
    if not gone and (named := _called(graph, typed)):
        return [Target(path) for path in named]
    if not gone and not files_only:
        file, name = split(typed)
        gone = diff_targets.removed_definitions(project, name, spellings(project, file) if file else None)
    resolved.gone.extend(gone)
    resolved.overlay.update((target.path, blob) for target, blob in gone.items())
    if not gone:
        reason = "not indexed: it is ignored, excluded or empty" if on_disk else "not found"
        resolved.unknown.append(Unknown(typed, reason, [] if on_disk else _near(project, graph, typed, files_only)))
    return []


def _near(project: Project, graph: CodeGraph, typed: str, files_only: bool) -> list[str]:
    from foreknow.usecases.impact.atlas import near_names

    file, name = split(typed)
    files = graph.files()
    suffixes = {paths.suffix(path) for path in files} - {""}
    if file and paths.suffix(file) in suffixes:
        known = [path for path in spellings(project, file) if graph.has_file(path)][:1] or _called(graph, file)
        if not known:
            return [f"{path}:{name}" for path in _near_paths(files, file)]
        here = _closest(name, [one.qualname for one in graph.symbols_in(known[0])], 0.6)
        return [f"{known[0]}:{qualname}" for qualname in here] or near_names(graph, name)
    if files_only or "/" in typed or paths.suffix(typed) in suffixes:
        return _near_paths(files, next(iter(spellings(project, typed)), typed))
    elsewhere = [one.qualname for one in graph.symbols_named(name.rpartition(".")[2])]
    return list(dict.fromkeys(elsewhere + near_names(graph, name)))[:_MOST_NEAR]


def _near_paths(files: list[str], typed: str) -> list[str]:
    """Comparing names first keeps this quick among thousands of long paths."""
    names = set(_closest(paths.basename(typed), sorted(set(map(paths.basename, files))), 0.75))
    return _closest(typed, [path for path in files if paths.basename(path) in names], 0)


def _closest(word: str, among: list[str], cut_off: float) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(word[-200:], list(dict.fromkeys(among)), _MOST_NEAR, cut_off)
