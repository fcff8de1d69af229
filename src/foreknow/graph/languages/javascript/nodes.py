"""Helpers for reading JavaScript and TypeScript syntax trees."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

EXPORTS = "exports"  # what `module.exports` and `export =` are read as
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})

_TRANSPARENT = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_DOTTED = re.compile(r"(?!this\b)[\w$]+(?:\.[\w$]+)*")


def field(node: "Node | None", name: str) -> "Node | None":
    return None if node is None else node.child_by_field_name(name)


def parts(node: "Node | None") -> "list[Node]":
    """A node's named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra]


def without_empty(captures: Captures) -> Captures:
    """Drops the captures that have no nodes, as a query does."""
    return {capture: nodes for capture, nodes in captures.items() if nodes}


def callee(node: "Node") -> str:
    """The text of a call's function; empty if the node is not a call or the text is long."""
    function = field(node, "function") if node.type == "call_expression" else None
    return text_of(function) if function and function.end_byte - function.start_byte < 40 else ""


def unwrap_value(node: "Node") -> "Node":
    """The value inside brackets, a cast or `Object.freeze`."""
    while True:
        if node.type in _TRANSPARENT:
            inner = parts(node)
        else:
            inner = parts(field(node, "arguments")) if callee(node) == "Object.freeze" else []
        if not inner:
            return node
        node = inner[0]


def is_dotted(node: "Node | None") -> bool:
    """Whether an expression is only a name, or names joined by full stops."""
    if node is None or node.type not in ("identifier", "member_expression", "shorthand_property_identifier"):
        return False
    return _DOTTED.fullmatch(text_of(node)) is not None


def declared_names(node: "Node | None") -> "Iterator[Node]":
    """The names that a declaration, a block of them or a pattern binds."""
    if node is None:
        return
    if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield node
    elif node.type in ("pair_pattern", "assignment_pattern", "object_assignment_pattern"):
        yield from declared_names(field(node, "value" if node.type == "pair_pattern" else "left"))
    elif name := field(node, "name"):
        yield from declared_names(name)
    elif node.type.endswith(("_pattern", "_declaration", "_block", "export_statement")):
        for child in parts(node):
            yield from declared_names(child)


def nodes_matching(pattern: "re.Pattern[bytes]", root: "Node", source: bytes) -> "Iterator[Node]":
    """The smallest node around each match. For rare syntax, this is far cheaper than compiling a query."""
    for match in pattern.finditer(source):
        if node := root.descendant_for_byte_range(*match.span()):
            yield node
