"""Reads C#. Namespaces are kept beside the definitions, not in their names, since one file may have several."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.notes import EXTENDS, NOTE, OR, NotingSyntax, dotted, trait
from foreknow.graph.parse.facts import CALL, Chain, Definition, Facts, Import
from foreknow.graph.parse.syntax import Captures, Syntax, binding, line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# A using's `kind` is one of these, a space, and the namespace in which it stands or EVERYWHERE.
USING, STATIC, ALIAS = "using", "static", "alias"
EVERYWHERE = "*"
GLOBAL_USING = "global using"  # a definition in each file that has one, by which the project's other files find it
ATTRIBUTE = "["  # first in the chain of an attribute's name

_TYPES = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
}
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*", re.MULTILINE)


class CSharpSyntax(NotingSyntax):
    queries = ("csharp/csharp.scm",)
    accessors = ("::", ".")
    supers = frozenset({"base"})
    wrappers = frozenset({"Task", "ValueTask", "Nullable", "dynamic"})
    unknowns = frozenset({"value"})

    def grammar(self) -> object:
        return binding("tree_sitter_c_sharp").language()

    def rewritten(self, text: str) -> str:
        """Every branch of an `#if` counts."""
        return _CONDITION.sub("", text)

    def second_try(self, text: str) -> tuple[str, bool]:
        """Together the branches may not be C#. The grammar on its own takes the first."""
        return (text, False) if _CONDITION.search(text) and self.parses(text) else super().second_try(text)

    def expand(self, node: "Node") -> Iterator[Captures]:
        if node.type.endswith("creation_expression"):
            yield from _creation(node)
        elif node.type in _TYPES:
            yield from _type(node)
        else:
            name = node.child_by_field_name("left" if node.type == "foreach_statement" else "name")
            if name is not None and name.type == "identifier":
                held = node.child_by_field_name("type")
                yield {"local": [name], "type": [held]} if held else {"local": [name]}

    def noted(self, kind: str, name: Chain, inside: Definition | None) -> Chain:
        if kind == "attribute":
            return (ATTRIBUTE, *name, CALL)
        if kind == "new" and inside and inside.type and OR not in inside.type:  # as in `Foo Make() => new();`
            return (*inside.type, CALL)
        return super().noted(kind, name, inside)

    def completed(self, facts: Facts, root: "Node", text: str) -> Facts:
        imports: list[Import] = []
        homes: dict[tuple[str, str], None] = {}
        for namespace, node in _declarations(root):
            if node.type == "using_directive":
                imports += _using(node, namespace)
            elif name := text_of(node.child_by_field_name("name")):
                homes[name, namespace] = None
                imports += _traits(node, name)
        namespaces = list(dict.fromkeys(namespace for _, namespace in homes)) or [""]
        if len(namespaces) > 1:
            imports += [trait(name, "namespace", namespace) for name, namespace in homes]
            imports += [trait("", "namespace", namespace) for namespace in namespaces]
        lines = [entry.line for entry in imports if entry.kind.endswith(EVERYWHERE)]
        marks = [Definition(GLOBAL_USING, "import", line, line, (), (), "") for line in lines]
        whole = Facts(namespaces[0], marks + facts.definitions, facts.imports + imports, facts.references, facts.broken)
        return super().completed(whole, root, text)


def _type(node: "Node") -> Iterator[Captures]:
    parts = {child.type: child.named_children for child in node.named_children if child.type.endswith("_list")}
    if name := node.child_by_field_name("name"):
        bases = [base for base in parts.get("base_list", ()) if base.type != "argument_list"]
        yield {f"definition.{_TYPES[node.type]}": [node], "name": [name], "base": bases}
    for parameter in parts.get("parameter_list", ()):
        if name := parameter.child_by_field_name("name"):
            yield {"definition.parameter": [parameter], "name": [name]}


def _creation(node: "Node") -> Iterator[Captures]:
    """The constructor that `new` calls where no bracket follows the type's name, and the members that it sets."""
    keyword, written = node.children[0], node.child_by_field_name("type")
    declarator = node.parent if node.parent and node.parent.type == "variable_declarator" else None
    if written is None and declarator and declarator.parent:
        written = declarator.parent.child_by_field_name("type")
    yield {"import": [keyword], NOTE + ("built" if written else "new"): [written or keyword]}
    last = node.children[-1]
    for assignment in last.named_children if last.type == "initializer_expression" else ():
        if (member := assignment.child_by_field_name("left")) and assignment.type == "assignment_expression":
            yield {"member": [member], "object": [written or keyword]}


def _declarations(parent: "Node", namespace: str = "") -> Iterator[tuple[str, "Node"]]:
    """The usings and top-level types of a file, each with its namespace."""
    for node in parent.named_children:
        if node.type.endswith("namespace_declaration"):
            inner = f"{namespace}.{dotted(text_of(node.child_by_field_name('name')))}".strip(".")
            yield from _declarations(node.child_by_field_name("body") or node, inner)
        elif node.is_error:
            yield from _declarations(node, namespace)
        elif node.type == "using_directive" or node.type.endswith("_declaration"):
            yield namespace, node


def _using(node: "Node", namespace: str) -> Iterator[Import]:
    words = {child.type for child in node.children}
    alias = text_of(node.child_by_field_name("name"))
    named = [child for child in node.named_children if not child.is_extra]
    if spec := dotted(text_of(named[-1])) if named else "":
        yield using(spec, alias, "static" in words, EVERYWHERE if "global" in words else namespace, line_of(node))


def using(spec: str, alias: str, is_static: bool, level: str, line: int) -> Import:
    form = ALIAS if alias else STATIC if is_static else USING
    return Import(spec, "" if alias else "*", alias, line, f"{form} {level}")


def _traits(node: "Node", name: str) -> Iterator[Import]:
    modifiers = _modifiers(node)
    if "partial" in modifiers:
        yield trait(name, "partial")
    body = node.child_by_field_name("body")
    for member in body.named_children if body and modifiers & {"static", "partial"} else ():
        parameters = member.child_by_field_name("parameters")
        first = next((one for one in parameters.named_children if not one.is_extra), None) if parameters else None
        if first and "this" in _modifiers(first):
            yield _extension(name, member, first, member)
        elif member.type == "extension_declaration":
            parts = {child.type: child for child in member.named_children}
            if "receiver_parameter" in parts and "extension_body" in parts:
                inside = parts["extension_body"].named_children
                yield from (_extension(name, each, parts["receiver_parameter"], member) for each in inside)


def _extension(holder: str, member: "Node", receiver: "Node", generic: "Node") -> Import:
    extended = dotted(text_of(receiver.child_by_field_name("type")))
    lists = (child for child in generic.named_children if child.type == "type_parameter_list")
    anything = {"object", *(text_of(one.child_by_field_name("name")) for each in lists for one in each.named_children)}
    qualname = f"{holder}.{text_of(member.child_by_field_name('name'))}"
    return trait(qualname, EXTENDS, "" if extended in anything else extended)


def _modifiers(node: "Node") -> set[str]:
    return {text_of(child) for child in node.named_children if child.type == "modifier"}


def syntax(suffix: str) -> Syntax:
    return CSharpSyntax()
