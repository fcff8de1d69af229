"""Parses Java. The query file does nearly all of the work."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.notes import NoteSyntax, dotted_name, jvm_import
from foreknow.graph.parse.facts import Import
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node


class JavaSyntax(NoteSyntax):
    queries = ("java/java.scm",)
    accessors = ("::", ".")
    wrappers = frozenset({"var"})

    def grammar(self) -> object:
        return load_binding("tree_sitter_java").language()

    def read_directive(self, node: "Node") -> Iterator[Import]:
        parts = {child.type: child for child in node.named_children}
        name = dotted_name(text_of(parts.get("scoped_identifier") or parts.get("identifier")))
        return jvm_import(name, "asterisk" in parts, "", line_of(node))


def syntax(suffix: str) -> Syntax:
    return JavaSyntax()
