"""Says what a C or C++ declaration declares, as the captures that a query would give."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from foreknow.graph.languages.shared.captures import captured
from foreknow.graph.parse.syntax import Captures, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# What the other capture of an @import says of its name.
DECLARES = "declares"  # it has no body here
EXPORTS = "exports"  # it has a body that other files can link to
STATIC = "static"
TAG = "tag"  # its type is this struct
BUILDS = "builds"  # it is a variable, for which a constructor of this type runs
PLAIN_ENUM = "enumeration"  # holds no members: its constants belong to the scope around it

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


def captures_of(node: "Node") -> Iterator[Captures]:
    kind = node.type
    if kind in _VARIABLES:
        if name := _unwrap(node.child_by_field_name("declarator")).name:
            yield captured({"local": name, "type": node.child_by_field_name("type")})
    elif kind in ("declaration", "field_declaration", "function_definition"):
        for declarator in node.children_by_field_name("declarator"):
            yield from _declared(node, declarator)
    elif kind == "type_definition":
        yield from _typedef(node)
    elif kind in ("using_declaration", "namespace_alias_definition"):
        if node.parent and node.parent.type != "field_declaration_list":
            yield {"import": [node]}
    else:
        yield from _named(node)


def _declared(node: "Node", declarator: "Node") -> Iterator[Captures]:
    name, receiver, parameters = _unwrap(declarator)
    if name is None or node.parent is None:
        return
    held = node.child_by_field_name("type")
    storage = {text_of(child) for child in node.children if child.type == "storage_class_specifier"}
    has_body = node.type == "function_definition"
    if node.parent.type in _BLOCKS and not has_body:
        if "extern" in storage or (parameters and held and held.type == "primitive_type"):
            yield {"import": [name], DECLARES: [name]}
        else:  # with parameters, it is `Type name(arguments);`
            yield captured({"local": name, "type": _made(declarator) or held, "value": _value(declarator)})
            plain = declarator.child_by_field_name("declarator") or declarator
            if built := _made(declarator) or (held if plain == name and held and held.type in _CLASSES else None):
                yield {"import": [name], BUILDS: [built]}
        return
    whole = _with_template(node)
    is_member = bool(whole.parent and whole.parent.type == "field_declaration_list")
    if has_body and not (held or receiver or is_member):  # a macro that starts a function
        return
    if held and held.child_by_field_name("body"):
        yield from _tagged(name, held)
        whole, held = declarator, None
    if parameters:
        after = parameters.parent.named_children[-1] if parameters.parent else parameters
        held = after if after.type == "trailing_return_type" else held
        found = {"definition.function": whole, "signature": parameters}
    else:
        found = {"definition.field" if is_member or receiver else "definition.variable": whole}
    yield captured({**found, "name": name, "receiver": receiver, "type": held})
    if is_member:
        if not has_body and (parameters or "static" in storage):
            yield {"import": [name], DECLARES: [name]}
    elif "static" in storage or _in_unnamed_namespace(node):
        yield {"import": [name], STATIC: [name]}
    elif not has_body or receiver or ("inline" not in storage and whole.type != "template_declaration"):
        is_bare = not has_body and (parameters or ("extern" in storage and not _value(declarator)))
        yield {"import": [name], DECLARES if is_bare else EXPORTS: [name]}


def _typedef(node: "Node") -> Iterator[Captures]:
    held = node.child_by_field_name("type")
    has_body = bool(held and held.child_by_field_name("body"))
    for at, declarator in enumerate(node.children_by_field_name("declarator")):
        name = _unwrap(declarator).name
        if name is None or held is None:
            continue
        if not has_body:
            yield {"definition.type": [node], "name": [name], "type": [held]}
        elif at == 0 and not held.child_by_field_name("name"):
            yield {f"definition.{_RECORDS.get(held.type, PLAIN_ENUM)}": [node], "name": [name]}
        else:
            yield {"definition.type": [declarator], "name": [name]}
            yield from _tagged(name, held)


def _named(node: "Node") -> Iterator[Captures]:
    """A namespace, an alias, a concept, or a type with its body."""
    name, receiver, _ = _unwrap(node.child_by_field_name("name"))
    if name is None:
        return
    if node.type in ("alias_declaration", "concept_definition"):
        yield captured(
            {"definition.type": _with_template(node), "name": name, "type": node.child_by_field_name("type")}
        )
    elif node.child_by_field_name("body") is None:
        return
    elif node.type == "namespace_definition":
        if node.children[0].type != "inline":
            yield captured({"definition.namespace": node, "name": name, "receiver": receiver})
    else:
        is_scoped = node.children[1].type in ("class", "struct")
        kind = _RECORDS.get(node.type) or ("enum" if is_scoped else PLAIN_ENUM)
        bases = [base for child in node.children if child.type == "base_class_clause" for base in child.named_children]
        yield captured({f"definition.{kind}": _with_template(node), "name": name, "receiver": receiver}, base=bases)


def _tagged(name: "Node", held: "Node") -> Iterator[Captures]:
    """In `struct tag {...} name`, the tag is a definition, so it cannot also be captured as the type."""
    if tag := held.child_by_field_name("name"):
        yield {"import": [name], TAG: [tag]}


def _unwrap(node: "Node | None") -> _Declarator:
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


def _made(declarator: "Node") -> "Node | None":
    """The T of `make_unique<T>()`, `static_cast<T>()` and their like."""
    value = _value(declarator)
    function = value.child_by_field_name("function") if value else None
    while function and function.type == "qualified_identifier":
        function = function.child_by_field_name("name")
    name = text_of(function.child_by_field_name("name")) if function and function.type == "template_function" else ""
    is_maker = name in ("make_unique", "make_shared") or name.endswith("_cast")
    return function.child_by_field_name("arguments") if function and is_maker else None


def _with_template(node: "Node") -> "Node":
    while (parent := node.parent) and parent.type == "template_declaration":
        node = parent
    return node


def _in_unnamed_namespace(node: "Node") -> bool:
    around = node.parent
    while around and (around.type != "namespace_definition" or around.child_by_field_name("name")):
        around = around.parent
    return around is not None
