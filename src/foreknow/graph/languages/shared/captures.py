"""For languages that build their captures in `Syntax.expand`."""

from typing import TYPE_CHECKING

from foreknow.graph.parse.syntax import Captures

if TYPE_CHECKING:
    from tree_sitter import Node


def captured(nodes: "dict[str, Node | None]", **several: "list[Node]") -> Captures:
    """A match with those of the nodes that exist."""
    found = {capture: [node] for capture, node in nodes.items() if node is not None}
    return found | {capture: listed for capture, listed in several.items() if listed} if several else found
