"""Kotlin: extensions, companions and Java's getters as properties. `jvm` resolves packages and imports."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.kotlin import source
from foreknow.graph.languages.shared.notes import EXTENDS, NOTE, NotingSyntax, dotted, jvm_import, trait
from foreknow.graph.parse.facts import Definition, Facts, Import, container_of
from foreknow.graph.parse.syntax import Captures, Syntax, binding, line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_PRIVATE = re.compile(r"(?:@\S+ |[a-z]+ )*private (?:[a-z]+ )*?(?:fun|val|var|class|interface|object|typealias) ")
_FACADE = re.compile(r'^@file:\s*(?:kotlin\.jvm\.)?JvmName\(\s*"(\w+)"', re.MULTILINE)


class KotlinSyntax(NotingSyntax):
    queries = ("kotlin/kotlin.scm",)
    accessors = ("::", ".")
    wrappers = frozenset({"Any"})  # a smart cast usually follows
    unknowns = frozenset({"it", "field"})

    def grammar(self) -> object:
        return binding("tree_sitter_kotlin").language()

    def rewritten(self, text: str) -> str:
        return source.readable(text)

    def second_try(self, text: str) -> tuple[str, bool]:
        return source.repaired(self.rewritten(text), self.parses)

    def read_directive(self, node: "Node") -> Iterator[Import]:
        parts = {child.type: child for child in node.children}
        name, alias = dotted(text_of(parts.get("qualified_identifier"))), dotted(text_of(parts.get("identifier")))
        return jvm_import(name, "*" in parts, alias, line_of(node))

    def expand(self, node: "Node") -> Iterator[Captures]:
        """In `cart.apply { add() }`, a call or an assignment may be to a member of the cart, or to a name in scope."""
        receiver = _receiver_of(node)
        if receiver is None or not node.named_children:
            return
        body = node.named_children[-1]
        for statement in body.named_children:
            name = statement.child(0) if statement.type in ("call_expression", "assignment") else None
            if name is not None and name.type == "identifier" and text_of(name)[:1].islower():
                yield {"member": [name], "object": [receiver], "import": body.children[:1], NOTE + "named": [name]}

    def completed(self, facts: Facts, root: "Node", text: str) -> Facts:
        generic = {"Any", *(entry.name for entry in facts.imports if entry.kind == NOTE + "generic")}
        lines = text.split("\n")
        definitions, traits = list(facts.definitions), []
        hidden: dict[str, bool] = {}
        around: list[Definition] = []
        for entry in facts.definitions:
            while around and not (around[-1].end >= entry.end and entry.qualname.startswith(around[-1].qualname + ".")):
                around.pop()
            holder = around[-1].qualname if around else ""
            if receiver := container_of(entry.qualname).removeprefix(holder).strip("."):
                receiver = "" if receiver in generic else receiver
                traits += [trait(entry.qualname, EXTENDS, receiver), trait(entry.qualname, "holder", holder)]
            if not holder:  # one public overload makes the name public
                is_private = any(map(_PRIVATE.match, lines[entry.line - 1 : entry.end]))
                hidden[entry.qualname] = hidden.get(entry.qualname, True) and is_private
            around.append(entry)
        traits += [trait(qualname, "private") for qualname, is_private in hidden.items() if is_private]
        if facade := _FACADE.search(text):
            line = text.count("\n", 0, facade.start()) + 1
            definitions.append(Definition(facade[1], "facade", line, line, (), (), ""))
        whole = Facts(dotted(facts.package), definitions, facts.imports + traits, facts.references, facts.broken)
        return super().completed(whole, root, text)


def _receiver_of(block: "Node") -> "Node | None":
    """What `this` is in a trailing lambda, for the standard library's scope functions."""
    callee = block.parent.named_children[0] if block.parent else block
    parts = callee.named_children
    if len(parts) != 2:
        return None
    if callee.type == "navigation_expression":
        return parts[0] if text_of(parts[1]) in ("apply", "run") else None
    return parts[1].named_child(0) if text_of(parts[0]) == "with" and parts[1].named_child_count == 1 else None


def syntax(suffix: str) -> Syntax:
    return KotlinSyntax()
