"""The members and bases of classes, interfaces and enums, as matches.

A query for these takes longer to compile than a file takes to read.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.annotations import typed
from foreknow.graph.languages.javascript.nodes import FUNCTIONS, field, found_at, parts, present
from foreknow.graph.parse.syntax import Captures, text_of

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


def types(root: "Node", source: bytes) -> Iterator[Captures]:
    for keyword in found_at(_KEYWORD, root, source):
        node = None if keyword.is_named else keyword.parent
        if node is None or node.type not in _KINDS:
            continue
        body = field(node, "body") or field(node, "value")
        if body is None or (node.type == "type_alias_declaration" and body.type != "object_type"):
            continue
        if name := _name(node, keyword):
            yield type_definition(_KINDS[node.type], node, name, node)
        if (around := node.parent) and around.type == "export_statement":
            yield {"extended": [node], "extent": [around]}
        yield from _members(body)


def type_definition(kind: str, whole: "Node", name: "Node", node: "Node") -> Captures:
    return present({f"definition.{kind}": [whole], "name": [name], "base": list(_bases(node))})


def function_definition(whole: "Node", name: "Node", function: "Node") -> Captures:
    found = {"definition.function": [whole], "name": [name]}
    if signature := field(function, "parameters") or field(function, "parameter"):
        found["signature"] = [signature]
    return {**found, **typed(field(function, "return_type"))}


def _name(node: "Node", keyword: "Node") -> "Node | None":
    """A class expression goes by the name of its variable. definitions.py names those that are exported."""
    holder = node.parent
    if node.type == "class" and holder:
        if holder.type in ("assignment_expression", "export_statement"):
            return None
        if holder.type == "variable_declarator":
            return field(holder, "name")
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
            yield {"definition.field": [member], "name": [name], **_held(member)}


def _parameter_properties(constructor: "Node") -> Iterator[Captures]:
    for parameter in parts(field(constructor, "parameters")):
        name = field(parameter, "pattern")
        if name and any(child.type in _MODIFIERS for child in parameter.children):
            yield {"field": [name], "receiver": constructor.children_by_field_name("name"), **_held(parameter)}


def _held(node: "Node") -> Captures:
    return present({**typed(field(node, "type")), "value": node.children_by_field_name("value")})
