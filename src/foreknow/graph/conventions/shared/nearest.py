"""Chooses among the files or definitions that a string may mean."""

from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.files.file_types import is_template
from foreknow.graph.parse.facts import CONTAINERS, Registration
from foreknow.graph.resolve.workspace import Target, Targets, Workspace


def is_visible(path: str, other: str) -> bool:
    """Whether a file may mean another. The product never means a test's file, nor one test another's."""
    if other == path or not roles.is_test(other):
        return True
    return roles.is_test(path) and not roles.has_test_name(other)


def is_saved_page(path: str) -> bool:
    """Whether a file is markup that tests take as input. Its links are those of some other site."""
    return is_template(path) and roles.is_test(path) and "templates/" not in path


def nearest(path: str, targets: Iterable[Target]) -> Targets:
    """The visible target that shares the most folders with a file; none if several files are as near."""
    visible = [target for target in dict.fromkeys(targets) if is_visible(path, target[0])]
    if len(visible) > 1:
        own = [target for target in visible if target[0] == path]
        depth = max(paths.shared_depth(path, file) for file, _ in visible)
        visible = own or [target for target in visible if paths.shared_depth(path, target[0]) == depth]
    return tuple(visible) if len({file for file, _ in visible}) == 1 else ()


def nearest_registration(ws: Workspace, path: str, key: str) -> list[tuple[str, Registration]]:
    """The registrations under a key in the one nearest file that has any."""
    entries = ws.registered(key)
    chosen = nearest(path, [(file, "") for file, _ in entries]) if entries else ()
    return [entry for entry in entries if (entry[0], "") in chosen]


def classes_named(ws: Workspace, name: str, suffixes: tuple[str, ...]) -> Targets:
    """The classes with an unqualified name, in files with one of these endings."""
    named = (target for target in ws.definitions_named(name) if target[0].endswith(suffixes))
    return tuple(target for target in named if is_class(ws, target))


def is_class(ws: Workspace, target: Target) -> bool:
    definition = ws.definition(*target)
    return definition is not None and definition.kind in CONTAINERS and definition.kind != "extension"


def files_ending(ws: Workspace, end: str) -> list[str]:
    """The files whose paths end with these whole segments."""
    named = ws.paths_named(paths.basename(end))
    return [file for file in named if (file == end or file.endswith(f"/{end}")) and ws.exists(file)]


def class_case(name: str) -> str:
    """`line_item` and `line-item` as `LineItem`."""
    return "".join(word[:1].upper() + word[1:] for word in name.replace("-", "_").split("_"))
