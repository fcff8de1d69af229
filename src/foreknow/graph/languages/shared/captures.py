"""Builds query-style captures, for parsers that find them in code (`Syntax.expand`)."""

from typing import TYPE_CHECKING

from foreknow.graph.parse.query import Captures

if TYPE_CHECKING:
    from tree_sitter import Node


def make_captures(nodes: "dict[str, Node | None]", **node_lists: "list[Node]") -> Captures:
    """A match from single nodes and lists of nodes. As in a query's match, empty captures are left out."""
    captures = {capture: [node] for capture, node in nodes.items() if node is not None}
    return captures | {capture: listed for capture, listed in node_lists.items() if listed} if node_lists else captures
