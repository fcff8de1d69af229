"""Finds what JavaScript defines by assignment, as matches: `const f = () =>`, `exports.x =`, `A.prototype.m =`.

Only statements at or near a file's top level count. What a callback assigns stays local, since tests hold thousands of
those.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.classes import function_definition, type_definition
from foreknow.graph.languages.javascript.nodes import (
    EXPORTS,
    FUNCTIONS,
    VARIABLES,
    callee,
    field,
    is_dotted,
    parts,
    unwrap_value,
    without_empty,
)
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = frozenset(
    {"program", "ERROR", "statement_block", "expression_statement", "ambient_declaration", "internal_module"}
    | {"if_statement", "else_clause", "try_statement", "unary_expression", "parenthesized_expression"}
    | FUNCTIONS
)
_INHERITS = ("inherits", "Object.setPrototypeOf")
_ADDS_MEMBERS = ("Object.assign", "Object.defineProperties")


def assignment_captures(node: "Node") -> Iterator[Captures]:
    kind = node.type
    if kind in VARIABLES:
        for declarator in parts(node):
            name, value = field(declarator, "name"), field(declarator, "value")
            if name and value and name.type == "identifier":
                yield from _assignment(declarator, [name], value)
    elif kind == "export_statement":
        default = next((child for child in node.children if child.type == "default"), None)
        if declaration := field(node, "declaration"):
            yield from assignment_captures(declaration)
        elif default and (value := field(node, "value")):
            yield from _assignment(node, [default], value)
    elif kind == "assignment_expression":
        yield from _assignment(node, [], node)
    elif kind == "call_expression":
        yield from _call(node)
    elif kind == "module" and (name := field(node, "name")) and name.type == "string":
        yield {"import": [name], "spec": [name]}  # `declare module "./x"` adds to that module
    elif kind == "function_declaration":
        yield from _inner_functions(node)
    elif kind in _BLOCKS:
        for child in parts(node):
            yield from assignment_captures(child)


def _assignment(whole: "Node", targets: "list[Node]", value: "Node") -> Iterator[Captures]:
    """The matches for a chain like `var a = exports = b.c = value`.

    The first target is defined, the others alias it.
    """
    declared = len(targets)
    while (value := unwrap_value(value)).type == "assignment_expression":
        left, right = field(value, "left"), field(value, "right")
        if right is None:
            return
        targets, value = [*targets, left] if left and is_dotted(left) else targets, right
    targets = targets[:declared] + [target for target in targets[declared:] if _is_definition(target, value)]
    if not targets:
        return
    first = targets[0]
    is_export = _is_export(first)
    if is_export and "." not in text_of(first) and (value.type in FUNCTIONS or value.type == "class"):
        first = field(value, "name") or first
    if is_dotted(value) and (is_export or not declared):
        first = value
        if is_export:
            yield {"skip": [value]}
    else:
        yield from _definition_captures(whole, first, value)
    for target in targets:
        if text_of(target) != text_of(first):
            yield {"import": [target], "alias": [target], "target": [first]}


def _is_export(target: "Node") -> bool:
    return text_of(target).partition(".")[0] in (EXPORTS, "default")


def _is_definition(target: "Node", value: "Node") -> bool:
    """Whether an assignment defines something, as opposed to changing an existing value."""
    if _is_export(target):
        return True
    return target.type == "member_expression" and (value.type in FUNCTIONS or ".prototype" in text_of(target))


def _definition_captures(whole: "Node", target: "Node", value: "Node") -> Iterator[Captures]:
    name, receiver = field(target, "property") or target, field(target, "object")
    if receiver and text_of(name) == "prototype":
        yield from _prototype(whole, receiver, value)
        return
    receiver_capture = {"receiver": [_without_prototype(receiver)]} if receiver else {}
    if value.type in FUNCTIONS:
        yield {**function_definition(whole, name, value), **receiver_capture}
        yield from _inner_functions(value)
    elif value.type == "class":
        yield {**type_definition("class", whole, name, value), **receiver_capture}
    elif value.type == "object":
        spread = [part for part in value.named_children if part.type == "spread_element"]
        yield without_empty({"definition.object": [whole], "name": [name], "base": spread, **receiver_capture})
        yield from _properties(value, target, {})
    elif whole.type != "variable_declarator":
        yield {"definition.variable": [whole], "name": [name], "value": [value], **receiver_capture}


def _prototype(whole: "Node", owner: "Node", value: "Node") -> Iterator[Captures]:
    """The members or the base that an assignment to `owner.prototype` gives."""
    if value.type == "object":
        yield from _properties(value, owner, {"receiver": [owner]})
    elif value.type == "new_expression":
        yield from _extends(whole, owner, value.children_by_field_name("constructor"))
    elif callee(value) == "Object.create":
        yield from _extends(whole, owner, parts(field(value, "arguments"))[:1])


def _extends(whole: "Node", owner: "Node", bases: "list[Node]") -> Iterator[Captures]:
    if bases and owner.type == "identifier":
        yield {"definition.extension": [whole], "name": [owner], "base": bases}


def _properties(literal: "Node", target: "Node", receiver_capture: Captures) -> Iterator[Captures]:
    """The members of an object literal: its functions, and its data too if it is a module's exports or a prototype."""
    is_exports = text_of(target) == EXPORTS
    for member in parts(literal):
        is_shorthand = member.type == "shorthand_property_identifier"
        name = member if is_shorthand else field(member, "key") or field(member, "name")
        if name and name.type == "string" and name.named_child_count == 1 and text_of(name)[1:-1].isidentifier():
            name = name.named_children[0]
        if name is None or name.type not in ("property_identifier", "shorthand_property_identifier", "string_fragment"):
            continue
        value = unwrap_value(field(member, "value") or member)
        if value.type in FUNCTIONS or value.type == "method_definition":
            yield {**function_definition(member, name, value), **receiver_capture}
        elif is_dotted(value):
            # Any other object still uses the value itself, so only its brace is taken for the import.
            yield {
                "import": [value] if is_exports else literal.children[:1],
                "alias": [target, name],
                "target": [value],
            }
        elif is_exports or receiver_capture:
            yield {"definition.variable": [member], "name": [name], "value": [value], **receiver_capture}


def _call(node: "Node") -> Iterator[Captures]:
    """The matches for calls that define things: `inherits`, `Object.assign`, and wrappers around a whole module."""
    name, arguments = callee(node), parts(field(node, "arguments"))
    if len(arguments) >= 2 and is_dotted(arguments[0]):
        owner = _without_prototype(arguments[0])
        if name.endswith(_INHERITS):
            yield from _extends(node, owner, arguments[1:2])
        elif name in _ADDS_MEMBERS:
            for literal in (argument for argument in arguments if argument.type == "object"):
                yield from _properties(literal, owner, {"receiver": [owner]})
    # A function that is called at once, or the factory that it is given, wraps a whole module.
    function = field(node, "function")
    if text_of(field(function, "property")) in ("call", "apply"):
        function = field(function, "object")
    if function and unwrap_value(function).type in FUNCTIONS:
        for wrapper in (function, *arguments):
            yield from assignment_captures(wrapper)


def _inner_functions(function: "Node") -> Iterator[Captures]:
    for statement in parts(field(function, "body")):
        for declarator in parts(statement) if statement.type in VARIABLES else ():
            name, value = field(declarator, "name"), field(declarator, "value")
            if name and value and name.type == "identifier" and value.type in FUNCTIONS:
                yield function_definition(declarator, name, value)


def _without_prototype(node: "Node") -> "Node":
    return (field(node, "object") if text_of(field(node, "property")) == "prototype" else None) or node
