"""Parses C#. Namespaces are stored as tags, not in qualified names, since one file may have several."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.notes import EXTENDS, NOTE, OVERLOAD_SEPARATOR, NoteSyntax, dotted_name, tag
from foreknow.graph.parse.facts import CALL, Chain, Definition, Facts, Import
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# A using's `kind` is one of these, a space, and then the namespace that it is written in, or EVERYWHERE.
USING, STATIC, ALIAS = "using", "static", "alias"
EVERYWHERE = "*"
GLOBAL_USING = "global using"  # a placeholder definition, by which a project's files find those with global usings
ATTRIBUTE = "["  # first in the chain of an attribute's name

_TYPES = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
}
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*", re.MULTILINE)


class CSharpSyntax(NoteSyntax):
    queries = ("csharp/csharp.scm",)
    accessors = ("::", ".")
    supers = frozenset({"base"})
    wrappers = frozenset({"Task", "ValueTask", "Nullable", "dynamic"})
    unknowns = frozenset({"value"})

    def grammar(self) -> object:
        return load_binding("tree_sitter_c_sharp").language()

    def rewrite(self, text: str) -> str:
        """Removes `#if` lines, so that every branch is read."""
        return _CONDITION.sub("", text)

    def repair(self, text: str) -> tuple[str, bool]:
        """Tries the original text first: joined `#if` branches may not parse, but the grammar takes the first."""
        return (text, False) if _CONDITION.search(text) and self.parses_cleanly(text) else super().repair(text)

    def expand(self, node: "Node") -> Iterator[Captures]:
        if node.type.endswith("creation_expression"):
            yield from _creation_captures(node)
        elif node.type in _TYPES:
            yield from _type_captures(node)
        else:
            name = node.child_by_field_name("left" if node.type == "foreach_statement" else "name")
            if name is not None and name.type == "identifier":
                type_node = node.child_by_field_name("type")
                yield {"local": [name], "type": [type_node]} if type_node else {"local": [name]}

    def note_chain(self, kind: str, name: Chain, inside: Definition | None) -> Chain:
        if kind == "attribute":
            return (ATTRIBUTE, *name, CALL)
        # As in `Foo Make() => new();`
        if kind == "new" and inside and inside.type and OVERLOAD_SEPARATOR not in inside.type:
            return (*inside.type, CALL)
        return super().note_chain(kind, name, inside)

    def complete_facts(self, facts: Facts, root: "Node", text: str) -> Facts:
        """Adds the usings, and the tags for namespaces, partial types and extension methods."""
        imports: list[Import] = []
        type_namespaces: dict[tuple[str, str], None] = {}
        for namespace, node in _declarations(root):
            if node.type == "using_directive":
                imports += _read_using(node, namespace)
            elif name := text_of(node.child_by_field_name("name")):
                type_namespaces[name, namespace] = None
                imports += _type_tags(node, name)
        namespaces = list(dict.fromkeys(namespace for _, namespace in type_namespaces)) or [""]
        if len(namespaces) > 1:
            imports += [tag(name, "namespace", namespace) for name, namespace in type_namespaces]
            imports += [tag("", "namespace", namespace) for namespace in namespaces]
        lines = [entry.line for entry in imports if entry.kind.endswith(EVERYWHERE)]
        placeholders = [Definition(GLOBAL_USING, "import", line, line, (), (), "") for line in lines]
        tagged = Facts(
            namespaces[0], placeholders + facts.definitions, facts.imports + imports, facts.references, facts.broken
        )
        return super().complete_facts(tagged, root, text)


def _type_captures(node: "Node") -> Iterator[Captures]:
    parts = {child.type: child.named_children for child in node.named_children if child.type.endswith("_list")}
    if name := node.child_by_field_name("name"):
        bases = [base for base in parts.get("base_list", ()) if base.type != "argument_list"]
        yield {f"definition.{_TYPES[node.type]}": [node], "name": [name], "base": bases}
    for parameter in parts.get("parameter_list", ()):
        if name := parameter.child_by_field_name("name"):
            yield {"definition.parameter": [parameter], "name": [name]}


def _creation_captures(node: "Node") -> Iterator[Captures]:
    """Captures the constructor that `new` calls, even with no brackets or type name, and the members it sets."""
    keyword, type_node = node.children[0], node.child_by_field_name("type")
    declarator = node.parent if node.parent and node.parent.type == "variable_declarator" else None
    if type_node is None and declarator and declarator.parent:
        type_node = declarator.parent.child_by_field_name("type")
    yield {"import": [keyword], NOTE + ("built" if type_node else "new"): [type_node or keyword]}
    last = node.children[-1]
    for assignment in last.named_children if last.type == "initializer_expression" else ():
        if (member := assignment.child_by_field_name("left")) and assignment.type == "assignment_expression":
            yield {"member": [member], "object": [type_node or keyword]}


def _declarations(parent: "Node", namespace: str = "") -> Iterator[tuple[str, "Node"]]:
    """Yields the usings and top-level types of a file, each with its namespace."""
    for node in parent.named_children:
        if node.type.endswith("namespace_declaration"):
            inner = f"{namespace}.{dotted_name(text_of(node.child_by_field_name('name')))}".strip(".")
            yield from _declarations(node.child_by_field_name("body") or node, inner)
        elif node.is_error:
            yield from _declarations(node, namespace)
        elif node.type == "using_directive" or node.type.endswith("_declaration"):
            yield namespace, node


def _read_using(node: "Node", namespace: str) -> Iterator[Import]:
    words = {child.type for child in node.children}
    alias = text_of(node.child_by_field_name("name"))
    named = [child for child in node.named_children if not child.is_extra]
    if spec := dotted_name(text_of(named[-1])) if named else "":
        yield make_using(spec, alias, "static" in words, EVERYWHERE if "global" in words else namespace, line_of(node))


def make_using(spec: str, alias: str, is_static: bool, namespace: str, line: int) -> Import:
    """The import for a using that is written in `namespace`, which is EVERYWHERE for a global using."""
    form = ALIAS if alias else STATIC if is_static else USING
    return Import(spec, "" if alias else "*", alias, line, f"{form} {namespace}")


def _type_tags(node: "Node", name: str) -> Iterator[Import]:
    """The tags of a top-level type: whether it is partial, and the receivers of its extension members."""
    modifiers = _modifiers(node)
    if "partial" in modifiers:
        yield tag(name, "partial")
    body = node.child_by_field_name("body")
    for member in body.named_children if body and modifiers & {"static", "partial"} else ():
        parameters = member.child_by_field_name("parameters")
        listed = parameters.named_children if parameters else []
        first = next((parameter for parameter in listed if not parameter.is_extra), None)
        if first and "this" in _modifiers(first):
            yield _extension_tag(name, member, first, member)
        elif member.type == "extension_declaration":
            parts = {child.type: child for child in member.named_children}
            if "receiver_parameter" in parts and "extension_body" in parts:
                inside = parts["extension_body"].named_children
                yield from (
                    _extension_tag(name, extension, parts["receiver_parameter"], member) for extension in inside
                )


def _extension_tag(class_name: str, member: "Node", receiver: "Node", generic: "Node") -> Import:
    extended = dotted_name(text_of(receiver.child_by_field_name("type")))
    lists = (child for child in generic.named_children if child.type == "type_parameter_list")
    type_parameters = (parameter for type_list in lists for parameter in type_list.named_children)
    generic_types = {"object", *(text_of(parameter.child_by_field_name("name")) for parameter in type_parameters)}
    qualname = f"{class_name}.{text_of(member.child_by_field_name('name'))}"
    return tag(qualname, EXTENDS, "" if extended in generic_types else extended)


def _modifiers(node: "Node") -> set[str]:
    return {text_of(child) for child in node.named_children if child.type == "modifier"}


def syntax(suffix: str) -> Syntax:
    return CSharpSyntax()
