"""What the user typed, as files and definitions of the atlas. A near name is only ever offered, never taken."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.graph.parse.facts import CONTAINERS, container_of
from foreknow.graph.traverse.reach import TOP_LEVEL, Target
from foreknow.usecases.impact.resolved import Resolved, Unknown, read_text
from foreknow.usecases.shared.project import Project

_MOST_NEAR = 5


def resolve(project: Project, atlas: CodeGraph, given: Sequence[str], files_only: bool = False) -> Resolved:
    resolved = Resolved([], [], {}, [], [])
    for typed in dict.fromkeys(given):
        found = _files_at(project, atlas, typed, files_only)
        if not found:
            found = [] if files_only else _definitions(project, atlas, typed)
            found = found or _not_present(project, atlas, typed, files_only, resolved)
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


def _files_at(project: Project, atlas: CodeGraph, typed: str, files_only: bool) -> list[Target]:
    """A file, or the files in a folder. A bare word means a top-level definition before it means a folder."""
    for path in spellings(project, typed):
        if atlas.has_file(path):
            return [Target(path)]
        if os.path.isdir(os.path.join(project.root, path)) or _is_indexed_folder(atlas, path):
            if not files_only and any(one.qualname == typed for one in atlas.symbols_named(typed)):
                return []
            return [Target(file) for file in atlas.files() if not path or file.startswith(f"{path}/")]
    return []


def _is_indexed_folder(atlas: CodeGraph, path: str) -> bool:
    """A folder that a sparse checkout leaves out is not on the disk."""
    return atlas.has_folder_ending(path) and any(file.startswith(f"{path}/") for file in atlas.files())


def _definitions(project: Project, atlas: CodeGraph, typed: str) -> list[Target]:
    file, name = split(typed)
    files = [path for path in spellings(project, file) if atlas.has_file(path)][:1] or _called(atlas, file)
    if files and name.isdecimal():
        return [target for path in files for target in _at_line(project, atlas, path, int(name[:12]))]
    if files:
        symbols = [one for path in files for one in atlas.symbols_in(path) if f".{one.qualname}".endswith(f".{name}")]
        symbols = [one for one in symbols if one.qualname == name] or symbols
    else:
        name = qualified(typed)
        symbols = atlas.symbols_named(name) or _in_module(atlas, name) or inherited(atlas, name)
    symbols.sort(key=lambda one: (paths.in_test_folder(one.path), one.qualname.count(".")))
    found = dict.fromkeys(Target(one.path, one.qualname) for one in symbols)
    # A class includes its constructor, which may have its name.
    return [target for target in found if Target(target.path, container_of(target.qualname)) not in found]


def inherited(atlas: CodeGraph, name: str) -> list[Symbol]:
    """For `Class.member`, the member of the nearest base, trait or mixin that has it."""
    holder, _, member = name.rpartition(".")
    types = atlas.symbols_named(holder) or _in_module(atlas, holder) if holder else []
    level = {(one.path, one.qualname) for one in types}
    members = atlas.symbols_named(member) if level else []
    seen: set[tuple[str, str]] = set()
    while members and level:
        seen |= level
        uses = [use for path, owner in level for use in atlas.used_by(path) if owner in use.owners]
        level = {(use.target, use.name) for use in uses if use.kind == "inherit"} - seen
        if found := [one for one in members if (one.path, container_of(one.qualname)) in level]:
            return found
    return []


def _in_module(atlas: CodeGraph, name: str) -> list[Symbol]:
    """For `shop.cart.total` or `shop.total`: each `total` whose path or package has the leading parts, in order."""
    parts = name.removeprefix("crate.").split(".")
    for cut in range(1, min(len(parts), 12)):
        inner = ".".join(parts[cut:])
        named = [one for one in atlas.symbols_named(inner) if one.qualname == inner]
        if found := [one for one in named if _under(atlas, one.path, parts[:cut])]:
            return found
    return []


def _under(atlas: CodeGraph, path: str, modules: list[str]) -> bool:
    parts = iter([*path.replace("-", "_").split("/")[:-1], *re.findall(r"\w+", atlas.package(path)), paths.stem(path)])
    return all(module in parts for module in modules)


def _at_line(project: Project, atlas: CodeGraph, path: str, line: int) -> list[Target]:
    around = [one for one in atlas.symbols_in(path) if one.line <= line <= one.end]
    inner = [one for one in around if one.kind not in CONTAINERS][:1] or around[-1:]
    if inner:
        return [Target(path, inner[0].qualname)]
    text = read_text(project.root, path) if atlas.size(path) else None
    return [Target(path, TOP_LEVEL)] if text and 0 < line <= text.rstrip("\n").count("\n") + 1 else []


def _called(atlas: CodeGraph, name: str) -> list[str]:
    """The files with this name, in any folder. A path with a folder means that folder only."""
    if "." not in name or "/" in name:
        return []
    return [path for path in atlas.files() if paths.basename(path) == name]


def _not_present(project: Project, atlas: CodeGraph, typed: str, files_only: bool, resolved: Resolved) -> list[Target]:
    """Adds what was deleted or is unknown to `resolved`, and gives the files that a bare file name stands for."""
    from foreknow.usecases.impact import diff_targets  # only now are git's diff and a grammar needed

    on_disk = any(os.path.lexists(os.path.join(project.root, path)) for path in spellings(project, typed))
    gone = {} if on_disk else diff_targets.deleted_file(project, atlas, spellings(project, typed))
    if not gone and (named := _called(atlas, typed)):
        return [Target(path) for path in named]
    if not gone and not files_only:
        file, name = split(typed)
        gone = diff_targets.removed_definitions(project, name, spellings(project, file) if file else None)
    resolved.gone.extend(gone)
    resolved.overlay.update((target.path, blob) for target, blob in gone.items())
    if not gone:
        reason = "not indexed: it is ignored, excluded or empty" if on_disk else "not found"
        resolved.unknown.append(Unknown(typed, reason, [] if on_disk else _near(project, atlas, typed, files_only)))
    return []


def _near(project: Project, atlas: CodeGraph, typed: str, files_only: bool) -> list[str]:
    from foreknow.usecases.impact.atlas import near_names

    file, name = split(typed)
    files = atlas.files()
    suffixes = {paths.suffix(path) for path in files} - {""}
    if file and paths.suffix(file) in suffixes:
        known = [path for path in spellings(project, file) if atlas.has_file(path)][:1] or _called(atlas, file)
        if not known:
            return [f"{path}:{name}" for path in _near_paths(files, file)]
        here = _closest(name, [one.qualname for one in atlas.symbols_in(known[0])], 0.6)
        return [f"{known[0]}:{qualname}" for qualname in here] or near_names(atlas, name)
    if files_only or "/" in typed or paths.suffix(typed) in suffixes:
        return _near_paths(files, next(iter(spellings(project, typed)), typed))
    elsewhere = [one.qualname for one in atlas.symbols_named(name.rpartition(".")[2])]
    return list(dict.fromkeys(elsewhere + near_names(atlas, name)))[:_MOST_NEAR]


def _near_paths(files: list[str], typed: str) -> list[str]:
    """Comparing names first keeps this quick among thousands of long paths."""
    names = set(_closest(paths.basename(typed), sorted(set(map(paths.basename, files))), 0.75))
    return _closest(typed, [path for path in files if paths.basename(path) in names], 0)


def _closest(word: str, among: list[str], cut_off: float) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(word[-200:], list(dict.fromkeys(among)), _MOST_NEAR, cut_off)
