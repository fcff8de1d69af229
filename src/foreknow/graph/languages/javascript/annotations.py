"""What TypeScript's annotations say that a variable holds or a function returns, as matches."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.nodes import declared_names, field, parts
from foreknow.graph.parse.syntax import Captures, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMED = frozenset({"type_identifier", "nested_type_identifier", "generic_type", "predefined_type", "type_query"})


def annotated(annotation: "Node") -> Iterator[Captures]:
    holder = annotation.parent
    name = field(holder, "pattern") or field(holder, "name")
    if holder is None or name is None:
        return
    if holder.type in ("function_declaration", "function_signature"):
        yield {"definition.function": [holder], "name": [name], **typed(annotation)}
    elif holder.type in ("required_parameter", "optional_parameter", "variable_declarator"):
        if name.type == "identifier":
            yield {"local": [name], **typed(annotation)}
        elif name.type == "object_pattern" and holder.type != "variable_declarator":
            yield from _destructured(name, annotation)


def typed(annotation: "Node | None") -> Captures:
    """The @type of an annotation. An array, a tuple or a literal has none, since it is not of the type it names."""
    waiting = parts(annotation)[:1]
    while waiting:
        node = waiting.pop(0)
        if node.type in _NAMED:
            return {"type": [node]}
        if node.type in ("union_type", "intersection_type", "parenthesized_type"):
            waiting[:0] = parts(node)
    return {}


def destructured(pattern: "Node") -> "Iterator[tuple[Node, Node]]":
    """Each key of an object pattern, with the variable that takes its value."""
    for part in parts(pattern):
        names = list(declared_names(part))
        is_nested = (value := field(part, "value")) is not None and value.type in ("object_pattern", "array_pattern")
        if len(names) == 1 and part.type != "rest_pattern" and not is_nested:
            key = field(part, "key") or names[0]
            yield from [(key, names[0])] if text_of(key).replace("$", "_").isidentifier() else ()


def _destructured(pattern: "Node", annotation: "Node") -> Iterator[Captures]:
    whole = typed(annotation)
    literals = [node for node in parts(annotation) if node.type == "object_type"]
    members = {text_of(field(one, "name")): field(one, "type") for literal in literals for one in parts(literal)}
    for key, name in destructured(pattern):
        yield {"local": [name], **({**whole, "key": [key]} if whole else typed(members.get(text_of(key))))}
