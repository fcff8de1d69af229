"""Parses PHP, including the paths of `require` and `include`, and the types in doc comments."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.captures import make_captures
from foreknow.graph.languages.shared.unclosed import extract_with_blocks_closed
from foreknow.graph.parse.facts import HERE, UNKNOWN, Chain, Definition, Facts, Import, container_of, simple_name
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Kinds of import: a file by a path from this one's folder, or by the include path; a namespace that the file declares.
RELATIVE, SEARCHED, NAMESPACE = "relative", "searched", "namespace"

_CONTAINERS = {f"{kind}_declaration": kind for kind in ("class", "interface", "trait", "enum")}
_NAMES = ("name", "qualified_name", "relative_name")
_DOCUMENTED = re.compile(r"@(var|return)\s+\??(?:null\|)?(\$this|\\?[A-Za-z_][\w\\]*+)(?!\[)")
_NO_CLASS = frozenset({"array", "bool", "callable", "float", "int", "iterable", "mixed", "object", "string", "void"})


class PhpSyntax(Syntax):
    queries = ("php/php.scm",)
    accessors = ("?->", "->", "::")
    selves = frozenset({"$this", "self", "static"})
    supers = frozenset({"parent"})

    def grammar(self) -> object:
        return load_binding("tree_sitter_php").language_php()

    def expand(self, node: "Node") -> Iterator[Captures]:
        kind, name, type_node = node.type, node.child_by_field_name("name"), node.child_by_field_name("type")
        if kind in _CONTAINERS and name:
            yield make_captures({f"definition.{_CONTAINERS[kind]}": node, "name": name}, base=_bases(node))
        elif kind == "anonymous_class":
            keyword = [child for child in node.children if child.type == "class"]
            yield make_captures({"definition.class": node}, name=keyword, base=_bases(node)) if keyword else {}
        elif kind in ("function_definition", "method_declaration") and name:
            details = {
                "signature": node.child_by_field_name("parameters"),
                "type": node.child_by_field_name("return_type"),
            }
            yield make_captures({"definition.function": node, "name": name, **details})
        elif kind == "property_declaration":
            names = (child.child_by_field_name("name") for child in node.children if child.type == "property_element")
            yield from (_property(node, variable, type_node) for variable in names if variable)
        elif kind == "const_element":
            yield {"definition.constant": [node], "name": node.named_children[:1]}
        elif kind == "assignment_expression":
            yield _assignment(node)
        elif kind == "namespace_definition":
            yield {"import": [name or node.children[0]], NAMESPACE: [node]}
        elif kind.startswith(("require", "include")):
            yield {"import": node.children[:1], "path": node.children[-1:]}
        elif name:
            yield make_captures({"local": name, "type": type_node})
            if kind == "property_promotion_parameter":
                yield _property(node, name, type_node)

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        if NAMESPACE in captures:
            yield Import("", text_of(node) if node.is_named else "", "", line_of(node), NAMESPACE)
        elif "path" not in captures:
            yield from _read_use(node)
        elif spec := _constant_path(captures["path"][0]):
            is_relative = spec.startswith("./")
            yield Import(spec.removeprefix("./"), "", "", line_of(node), RELATIVE if is_relative else SEARCHED)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if repaired := extract_with_blocks_closed(self, root, text):
            return repaired
        lines = text.split("\n")
        definitions = [_normalize(entry, lines) for entry in facts.definitions]
        # For a variable of unknown type, keep only the members that are used on it.
        references = [
            entry._replace(chain=(UNKNOWN, *entry.chain[1:])) if entry.chain[0][0] == "$" else entry
            for entry in facts.references
            if entry.chain[0][0] != "$" or len(entry.chain) > 1
        ]
        namespaces = [entry for entry in facts.imports if entry.kind == NAMESPACE]
        imports = [entry for entry in facts.imports if entry.kind != NAMESPACE]
        for entry in definitions if len(namespaces) > 1 else ():
            if "." not in entry.qualname and (
                before := [namespace for namespace in namespaces if namespace.line <= entry.line]
            ):
                imports.append(before[-1]._replace(kind=f"{NAMESPACE} {entry.qualname}"))
        return facts._replace(definitions=definitions, imports=imports, references=references)


def _bases(node: "Node") -> "list[Node]":
    """The names of a class's bases. Traits come first, since their members win over inherited ones."""
    body = node.child_by_field_name("body")
    clauses = [child for child in (body.children if body else ()) if child.type == "use_declaration"]
    clauses += [child for child in node.children if child.type in ("base_clause", "class_interface_clause")]
    return [name for clause in clauses for name in clause.named_children if name.type in _NAMES]


def _property(node: "Node", variable: "Node", type_node: "Node | None") -> Captures:
    while variable.named_child_count:
        variable = variable.named_children[0]
    return make_captures({"definition.field": node, "name": variable, "type": type_node})


def _assignment(node: "Node") -> Captures:
    left, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or value is None:
        return {}
    if value.type == "binary_expression" and text_of(value.child_by_field_name("operator")) != "??":
        value = None
    # `new Name` needs no brackets, and so may end with an argument's name or with its own.
    details = {"type" if value and value.type == "object_creation_expression" else "value": value}
    if left.type == "variable_name":
        return make_captures({"local": left, **details})
    receiver, name = left.child_by_field_name("object"), left.child_by_field_name("name")
    if left.type == "member_access_expression" and name and name.type == "name":
        return make_captures({"field": name, "receiver": receiver, **details})
    return {}


def _read_use(node: "Node") -> Iterator[Import]:
    group = node.child_by_field_name("body")
    prefix = "".join(f"{text_of(child)}\\" for child in node.named_children if child.type == "namespace_name")
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause" and clause.named_child_count:
            spec = (prefix + text_of(clause.named_children[0])).lstrip("\\")
            alias = text_of(clause.child_by_field_name("alias")) or spec.rpartition("\\")[2]
            yield Import(spec, "", alias, line_of(clause))


def _constant_path(node: "Node") -> str | None:
    """The value of a constant expression, with `./` for the file's folder. None if it is computed."""
    kind, parts = node.type, node.named_children
    if kind in ("string", "encapsed_string"):
        return text_of(node)[1:-1] if all(part.type == "string_content" for part in parts) else None
    if kind == "name":
        return {"__DIR__": "./", "__FILE__": "./file", "DIRECTORY_SEPARATOR": "/"}.get(text_of(node))
    if kind in ("parenthesized_expression", "argument", "binary_expression"):
        values = [_constant_path(part) for part in parts]
        return None if None in values else "".join(filter(None, values))
    function = text_of(node.child_by_field_name("function")).lstrip("\\")
    arguments = parts[-1].named_children if function in ("dirname", "realpath") else []
    if not arguments or (start := _constant_path(arguments[0])) is None:
        return None
    levels = text_of(arguments[1]) if arguments[1:] else "1" if function == "dirname" else "0"
    return start + "/.." * int(levels) if len(levels) == 1 and levels in "0123456789" else None


def _normalize(entry: Definition, lines: list[str]) -> Definition:
    """Moves a promoted property to its class, marks constructors, and takes a missing type from the doc comment."""
    container, name = container_of(entry.qualname), simple_name(entry.qualname)
    if entry.kind == "field" and simple_name(container) == "__construct":
        return entry._replace(qualname=f"{container_of(container)}.{name}")
    if entry.kind == "method" and name == "__construct":
        return entry._replace(kind="constructor")
    return entry if entry.type else entry._replace(type=_documented_type(entry, lines))


def _documented_type(entry: Definition, lines: list[str]) -> Chain:
    """The type in the `@var` or `@return` of the comment above a definition."""
    row = entry.line - 2
    while 0 <= row < len(lines) and lines[row].lstrip().startswith(("*", "/**")):
        if (match := _DOCUMENTED.search(lines[row])) and match[2] not in _NO_CLASS:
            return (HERE + container_of(entry.qualname),) if match[2] in PhpSyntax.selves else (match[2],)
        row -= 1
    return ()


def syntax(suffix: str) -> Syntax:
    return PhpSyntax()
