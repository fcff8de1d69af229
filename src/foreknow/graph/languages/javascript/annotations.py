"""Turns TypeScript annotations into matches that give the type of a variable or of a function's result."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.nodes import declared_names, field, parts
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMED = frozenset({"type_identifier", "nested_type_identifier", "generic_type", "predefined_type", "type_query"})


def annotation_captures(annotation: "Node") -> Iterator[Captures]:
    declaration = annotation.parent
    name = field(declaration, "pattern") or field(declaration, "name")
    if declaration is None or name is None:
        return
    if declaration.type in ("function_declaration", "function_signature"):
        yield {"definition.function": [declaration], "name": [name], **type_capture(annotation)}
    elif declaration.type in ("required_parameter", "optional_parameter", "variable_declarator"):
        if name.type == "identifier":
            yield {"local": [name], **type_capture(annotation)}
        elif name.type == "object_pattern" and declaration.type != "variable_declarator":
            yield from _pattern_captures(name, annotation)


def type_capture(annotation: "Node | None") -> Captures:
    """The @type capture of an annotation.

    Empty for an array, a tuple or a literal, which is not of the type it names.
    """
    queue = parts(annotation)[:1]
    while queue:
        node = queue.pop(0)
        if node.type in _NAMED:
            return {"type": [node]}
        if node.type in ("union_type", "intersection_type", "parenthesized_type"):
            queue[:0] = parts(node)
    return {}


def destructured_keys(pattern: "Node") -> "Iterator[tuple[Node, Node]]":
    """Yields each key of an object pattern, with the variable that takes its value."""
    for part in parts(pattern):
        names = list(declared_names(part))
        is_nested = (value := field(part, "value")) is not None and value.type in ("object_pattern", "array_pattern")
        if len(names) == 1 and part.type != "rest_pattern" and not is_nested:
            key = field(part, "key") or names[0]
            yield from [(key, names[0])] if text_of(key).replace("$", "_").isidentifier() else ()


def _pattern_captures(pattern: "Node", annotation: "Node") -> Iterator[Captures]:
    pattern_type = type_capture(annotation)
    literals = [node for node in parts(annotation) if node.type == "object_type"]
    members = {
        text_of(field(member, "name")): field(member, "type") for literal in literals for member in parts(literal)
    }
    for key, name in destructured_keys(pattern):
        yield {
            "local": [name],
            **({**pattern_type, "key": [key]} if pattern_type else type_capture(members.get(text_of(key)))),
        }
