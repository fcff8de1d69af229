"""Parses Kotlin, and tags its extensions and private definitions for the resolver."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.kotlin import rewrites
from foreknow.graph.languages.shared.notes import EXTENDS, NOTE, NoteSyntax, dotted_name, jvm_import, tag
from foreknow.graph.parse.facts import Definition, Facts, Import, container_of
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_PRIVATE = re.compile(r"(?:@\S+ |[a-z]+ )*private (?:[a-z]+ )*?(?:fun|val|var|class|interface|object|typealias) ")
_FACADE = re.compile(r'^@file:\s*(?:kotlin\.jvm\.)?JvmName\(\s*"(\w+)"', re.MULTILINE)


class KotlinSyntax(NoteSyntax):
    queries = ("kotlin/kotlin.scm",)
    accessors = ("::", ".")
    wrappers = frozenset({"Any"})  # a smart cast usually follows
    unknowns = frozenset({"it", "field"})

    def grammar(self) -> object:
        return load_binding("tree_sitter_kotlin").language()

    def rewrite(self, text: str) -> str:
        return rewrites.avoid_grammar_faults(text)

    def repair(self, text: str) -> tuple[str, bool]:
        return rewrites.repair(self.rewrite(text), self.parses_cleanly)

    def read_directive(self, node: "Node") -> Iterator[Import]:
        parts = {child.type: child for child in node.children}
        name = dotted_name(text_of(parts.get("qualified_identifier")))
        alias = dotted_name(text_of(parts.get("identifier")))
        return jvm_import(name, "*" in parts, alias, line_of(node))

    def expand(self, node: "Node") -> Iterator[Captures]:
        """Captures each call or assignment in `cart.apply { add() }` as a member of `cart` and as a name in scope."""
        receiver = _receiver_of(node)
        if receiver is None or not node.named_children:
            return
        body = node.named_children[-1]
        for statement in body.named_children:
            name = statement.child(0) if statement.type in ("call_expression", "assignment") else None
            if name is not None and name.type == "identifier" and text_of(name)[:1].islower():
                yield {"member": [name], "object": [receiver], "import": body.children[:1], NOTE + "named": [name]}

    def complete_facts(self, facts: Facts, root: "Node", text: str) -> Facts:
        """Tags extensions and private top-level names, and defines the class that `@file:JvmName` names."""
        generic_types = {"Any", *(entry.name for entry in facts.imports if entry.kind == NOTE + "generic")}
        lines = text.split("\n")
        definitions, tags = list(facts.definitions), []
        all_private: dict[str, bool] = {}
        enclosing: list[Definition] = []
        for entry in facts.definitions:
            while enclosing and not (
                enclosing[-1].end >= entry.end and entry.qualname.startswith(enclosing[-1].qualname + ".")
            ):
                enclosing.pop()
            container = enclosing[-1].qualname if enclosing else ""
            if receiver := container_of(entry.qualname).removeprefix(container).strip("."):
                receiver = "" if receiver in generic_types else receiver
                tags += [tag(entry.qualname, EXTENDS, receiver), tag(entry.qualname, "holder", container)]
            if not container:  # one public overload makes the name public
                is_private = any(map(_PRIVATE.match, lines[entry.line - 1 : entry.end]))
                all_private[entry.qualname] = all_private.get(entry.qualname, True) and is_private
            enclosing.append(entry)
        tags += [tag(qualname, "private") for qualname, is_private in all_private.items() if is_private]
        if facade := _FACADE.search(text):
            line = text.count("\n", 0, facade.start()) + 1
            definitions.append(Definition(facade[1], "facade", line, line, (), (), ""))
        tagged = Facts(dotted_name(facts.package), definitions, facts.imports + tags, facts.references, facts.broken)
        return super().complete_facts(tagged, root, text)


def _receiver_of(block: "Node") -> "Node | None":
    """The expression that is `this` in the trailing lambda of `apply`, `run` or `with`; otherwise None."""
    callee = block.parent.named_children[0] if block.parent else block
    parts = callee.named_children
    if len(parts) != 2:
        return None
    if callee.type == "navigation_expression":
        return parts[0] if text_of(parts[1]) in ("apply", "run") else None
    return parts[1].named_child(0) if text_of(parts[0]) == "with" and parts[1].named_child_count == 1 else None


def syntax(suffix: str) -> Syntax:
    return KotlinSyntax()
