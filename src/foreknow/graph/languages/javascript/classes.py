"""Finds classes, interfaces and enums with their members and bases, as matches.

This is done in code because a query for them takes longer to compile than a file takes to read.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.annotations import type_capture
from foreknow.graph.languages.javascript.nodes import FUNCTIONS, field, nodes_matching, parts, without_empty
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_KEYWORD = re.compile(rb"(?:class|interface|enum|type)(?=[\s{<])")
_KINDS = {
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "class": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "interface",
    "enum_declaration": "enum",
}
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_NAMES = frozenset({"property_identifier", "private_property_identifier"})
_MODIFIERS = frozenset({"accessibility_modifier", "readonly"})


def type_captures(root: "Node", source: bytes) -> Iterator[Captures]:
    for keyword in nodes_matching(_KEYWORD, root, source):
        node = None if keyword.is_named else keyword.parent
        if node is None or node.type not in _KINDS:
            continue
        body = field(node, "body") or field(node, "value")
        if body is None or (node.type == "type_alias_declaration" and body.type != "object_type"):
            continue
        if name := _name(node, keyword):
            yield type_definition(_KINDS[node.type], node, name, node)
        if (parent := node.parent) and parent.type == "export_statement":
            yield {"extended": [node], "extent": [parent]}
        yield from _members(body)


def type_definition(kind: str, whole: "Node", name: "Node", node: "Node") -> Captures:
    """The match for a class, interface or enum. `whole` gives its extent, and `node` its bases."""
    return without_empty({f"definition.{kind}": [whole], "name": [name], "base": list(_bases(node))})


def function_definition(whole: "Node", name: "Node", function: "Node") -> Captures:
    """The match for a function. `whole` gives its extent, and `function` its parameters and return type."""
    captures = {"definition.function": [whole], "name": [name]}
    if signature := field(function, "parameters") or field(function, "parameter"):
        captures["signature"] = [signature]
    return {**captures, **type_capture(field(function, "return_type"))}


def _name(node: "Node", keyword: "Node") -> "Node | None":
    """The node that names a type. A class expression takes its variable's name; definitions.py names exported ones."""
    parent = node.parent
    if node.type == "class" and parent:
        if parent.type in ("assignment_expression", "export_statement"):
            return None
        if parent.type == "variable_declarator":
            return field(parent, "name")
    return field(node, "name") or keyword


def _bases(node: "Node") -> "Iterator[Node]":
    for child in node.named_children:
        if child.type in ("class_heritage", "extends_type_clause", "implements_clause"):
            for base in parts(child):
                if base.type == "extends_clause":
                    yield from base.children_by_field_name("value")
                else:
                    yield from parts(base) if base.type == "implements_clause" else [base]


def _members(body: "Node") -> Iterator[Captures]:
    decorator = None
    for member in parts(body):
        if member.type == "decorator":
            decorator = decorator or member
            continue
        if decorator:
            yield {"extended": [member], "extent": [decorator]}
        decorator = None
        name = member if member.type in _NAMES else field(member, "name") or field(member, "property")
        if name is None or name.type not in _NAMES:
            continue
        value = field(member, "value")
        if member.type in _METHODS:
            yield function_definition(member, name, member)
            if text_of(name) == "constructor":
                yield from _parameter_properties(member)
        elif value and value.type in FUNCTIONS:
            yield function_definition(member, name, value)
        else:
            yield {"definition.field": [member], "name": [name], **_type_and_value(member)}


def _parameter_properties(constructor: "Node") -> Iterator[Captures]:
    """The fields that constructor parameters such as `private x: T` declare."""
    for parameter in parts(field(constructor, "parameters")):
        name = field(parameter, "pattern")
        if name and any(child.type in _MODIFIERS for child in parameter.children):
            yield {
                "field": [name],
                "receiver": constructor.children_by_field_name("name"),
                **_type_and_value(parameter),
            }


def _type_and_value(node: "Node") -> Captures:
    return without_empty({**type_capture(field(node, "type")), "value": node.children_by_field_name("value")})
