"""Facts about a name that a definition has no field for, such as its linkage or its visibility.

A mark is kept as an import that binds a name no program can write, so a resolver that asks for one is linked again
when it comes or goes.
"""

from typing import TYPE_CHECKING

from foreknow.graph.parse.facts import Import

if TYPE_CHECKING:  # parsers use this module too, and must not load the resolvers
    from foreknow.graph.resolve.workspace import Workspace


def mark(label: str, name: str) -> Import:
    return Import("", f"{label} {name}", f"{label} {name}", 0)


def is_marked(ws: "Workspace", path: str, label: str, name: str) -> bool:
    return bool(ws.bindings(path, f"{label} {name}"))
