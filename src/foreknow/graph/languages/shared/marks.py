"""Stores flags that `Definition` has no field for, such as a name's linkage or visibility.

A mark is stored as an import whose alias no program can write. A file whose resolver asked for the mark is therefore
linked again when the mark is added or removed.
"""

from typing import TYPE_CHECKING

from foreknow.graph.parse.facts import Import

if TYPE_CHECKING:  # parsers use this module too, and must not load the resolvers
    from foreknow.graph.resolve.workspace import Workspace


def mark(label: str, name: str) -> Import:
    return Import("", f"{label} {name}", f"{label} {name}", 0)


def is_marked(ws: "Workspace", path: str, label: str, name: str) -> bool:
    return bool(ws.bindings(path, f"{label} {name}"))
