"""Takes C and C++ declarations apart, into the captures that a query would give."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.languages.shared.captures import make_captures
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Labels: an @import match has one of these as its second capture, to describe the captured name.
DECLARES = "declares"  # it has no body here
EXPORTS = "exports"  # it has a body that other files can link to
STATIC = "static"
TAG = "tag"  # its type is this struct
BUILDS = "builds"  # it is a variable, for which a constructor of this type runs
PLAIN_ENUM = "enumeration"  # a kind of definition with no members: its constants belong to the enclosing scope

_RECORDS = {"struct_specifier": "struct", "union_specifier": "struct", "class_specifier": "class"}
_NAMES = {"identifier", "field_identifier", "type_identifier", "namespace_identifier", "primitive_type"}
_NAMES |= {"destructor_name", "operator_name"}
_CLASSES = {"type_identifier", "qualified_identifier", "template_type"}
_BLOCKS = {"compound_statement", "case_statement", "for_statement", "labeled_statement", "condition_clause"}
_VARIABLES = {"parameter_declaration", "optional_parameter_declaration", "for_range_loop"}


class _Declarator(NamedTuple):
    name: "Node | None"
    receiver: "Node | None"  # the last scope of a qualified name
    parameters: "Node | None"  # of a function, but not of a pointer to one


def declaration_captures(node: "Node") -> Iterator[Captures]:
    """The matches for one declaration, definition or parameter."""
    kind = node.type
    if kind in _VARIABLES:
        if name := _parse_declarator(node.child_by_field_name("declarator")).name:
            yield make_captures({"local": name, "type": node.child_by_field_name("type")})
    elif kind in ("declaration", "field_declaration", "function_definition"):
        for declarator in node.children_by_field_name("declarator"):
            yield from _declarator_captures(node, declarator)
    elif kind == "type_definition":
        yield from _typedef_captures(node)
    elif kind in ("using_declaration", "namespace_alias_definition"):
        if node.parent and node.parent.type != "field_declaration_list":
            yield {"import": [node]}
    else:
        yield from _named_type_captures(node)


def _declarator_captures(node: "Node", declarator: "Node") -> Iterator[Captures]:
    """The matches for one variable or function of a declaration, with its linkage label."""
    name, receiver, parameters = _parse_declarator(declarator)
    if name is None or node.parent is None:
        return
    type_node = node.child_by_field_name("type")
    storage = {text_of(child) for child in node.children if child.type == "storage_class_specifier"}
    has_body = node.type == "function_definition"
    if node.parent.type in _BLOCKS and not has_body:
        if "extern" in storage or (parameters and type_node and type_node.type == "primitive_type"):
            yield {"import": [name], DECLARES: [name]}
        else:  # with parameters, it is `Type name(arguments);`
            yield make_captures(
                {"local": name, "type": _factory_type(declarator) or type_node, "value": _value(declarator)}
            )
            plain = declarator.child_by_field_name("declarator") or declarator
            is_object = plain == name and type_node and type_node.type in _CLASSES
            if constructed := _factory_type(declarator) or (type_node if is_object else None):
                yield {"import": [name], BUILDS: [constructed]}
        return
    whole = _with_template(node)
    is_member = bool(whole.parent and whole.parent.type == "field_declaration_list")
    if has_body and not (type_node or receiver or is_member):  # a macro that starts a function
        return
    if type_node and type_node.child_by_field_name("body"):
        yield from _tag_captures(name, type_node)
        whole, type_node = declarator, None
    if parameters:
        last_part = parameters.parent.named_children[-1] if parameters.parent else parameters
        type_node = last_part if last_part.type == "trailing_return_type" else type_node
        captures = {"definition.function": whole, "signature": parameters}
    else:
        captures = {"definition.field" if is_member or receiver else "definition.variable": whole}
    yield make_captures({**captures, "name": name, "receiver": receiver, "type": type_node})
    if is_member:
        if not has_body and (parameters or "static" in storage):
            yield {"import": [name], DECLARES: [name]}
    elif "static" in storage or _in_unnamed_namespace(node):
        yield {"import": [name], STATIC: [name]}
    elif not has_body or receiver or ("inline" not in storage and whole.type != "template_declaration"):
        is_declaration_only = not has_body and (parameters or ("extern" in storage and not _value(declarator)))
        yield {"import": [name], DECLARES if is_declaration_only else EXPORTS: [name]}


def _typedef_captures(node: "Node") -> Iterator[Captures]:
    type_node = node.child_by_field_name("type")
    has_body = bool(type_node and type_node.child_by_field_name("body"))
    for index, declarator in enumerate(node.children_by_field_name("declarator")):
        name = _parse_declarator(declarator).name
        if name is None or type_node is None:
            continue
        if not has_body:
            yield {"definition.type": [node], "name": [name], "type": [type_node]}
        elif index == 0 and not type_node.child_by_field_name("name"):
            yield {f"definition.{_RECORDS.get(type_node.type, PLAIN_ENUM)}": [node], "name": [name]}
        else:
            yield {"definition.type": [declarator], "name": [name]}
            yield from _tag_captures(name, type_node)


def _named_type_captures(node: "Node") -> Iterator[Captures]:
    """The match for a namespace, an alias, a concept, or a type that has a body."""
    name, receiver, _ = _parse_declarator(node.child_by_field_name("name"))
    if name is None:
        return
    if node.type in ("alias_declaration", "concept_definition"):
        yield make_captures(
            {"definition.type": _with_template(node), "name": name, "type": node.child_by_field_name("type")}
        )
    elif node.child_by_field_name("body") is None:
        return
    elif node.type == "namespace_definition":
        if node.children[0].type != "inline":
            yield make_captures({"definition.namespace": node, "name": name, "receiver": receiver})
    else:
        is_scoped = node.children[1].type in ("class", "struct")
        kind = _RECORDS.get(node.type) or ("enum" if is_scoped else PLAIN_ENUM)
        bases = [base for child in node.children if child.type == "base_class_clause" for base in child.named_children]
        yield make_captures(
            {f"definition.{kind}": _with_template(node), "name": name, "receiver": receiver}, base=bases
        )


def _tag_captures(name: "Node", type_node: "Node") -> Iterator[Captures]:
    """Records the tag of `struct tag {...} name` by a label.

    It is a definition, so it cannot also be captured as a type.
    """
    if tag := type_node.child_by_field_name("name"):
        yield {"import": [name], TAG: [tag]}


def _parse_declarator(node: "Node | None") -> _Declarator:
    receiver = parameters = None
    while node is not None and node.type not in _NAMES:
        kind = node.type
        if kind == "function_declarator":
            parameters = node.child_by_field_name("parameters")
        elif kind == "pointer_declarator":
            parameters = None
        elif kind == "qualified_identifier":
            receiver = node.child_by_field_name("scope")
        elif kind == "nested_namespace_specifier":
            receiver = node.named_children[0]
        elif kind.startswith("abstract_"):
            return _Declarator(None, None, None)
        inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        node = inner or (node.named_children[-1] if node.named_child_count else None)
    return _Declarator(node if node and not node.is_missing else None, receiver, parameters)


def _value(declarator: "Node") -> "Node | None":
    return declarator.child_by_field_name("value")


def _factory_type(declarator: "Node") -> "Node | None":
    """The T of an initializer such as `make_unique<T>()` or `static_cast<T>()`."""
    value = _value(declarator)
    function = value.child_by_field_name("function") if value else None
    while function and function.type == "qualified_identifier":
        function = function.child_by_field_name("name")
    name = text_of(function.child_by_field_name("name")) if function and function.type == "template_function" else ""
    is_maker = name in ("make_unique", "make_shared") or name.endswith("_cast")
    return function.child_by_field_name("arguments") if function and is_maker else None


def _with_template(node: "Node") -> "Node":
    """The outermost `template <...>` declaration around a node, or the node itself."""
    while (parent := node.parent) and parent.type == "template_declaration":
        node = parent
    return node


def _in_unnamed_namespace(node: "Node") -> bool:
    ancestor = node.parent
    while ancestor and (ancestor.type != "namespace_definition" or ancestor.child_by_field_name("name")):
        ancestor = ancestor.parent
    return ancestor is not None
