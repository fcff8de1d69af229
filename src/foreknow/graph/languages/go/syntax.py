"""Parses Go, including the file patterns of `//go:embed` lines."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.parse.facts import CONTAINERS, Facts, Import
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query, Tree

UNALIASED = "plain"  # kind of import: it has no alias, so it binds the package's own name
EMBED = "embed"  # kind of import: a pattern of a `//go:embed` line
_EMBED_LINE = re.compile(r"^[ \t]*//go:embed[ \t]+(.*)", re.MULTILINE)
_EMBED_PATTERN = re.compile(r'"([^"]+)"|`([^`]+)`|(\S+)')
_NEW_OF_A_VALUE = rb"(?<![\w.])new\((?!\*?[A-Za-z_][\w.]*\))"
_INNER_TYPES = {"map_type": "value", "array_type": "element", "slice_type": "element", "function_type": "result"}
_DECLARATIONS = ("_declaration", "_spec", "type_alias", "method_elem")


class GoSyntax(Syntax):
    queries = ("go/go.scm",)
    selves = supers = frozenset()
    statements = re.compile(r"^(?:func|type|var|const|import) ", re.MULTILINE)

    def grammar(self) -> object:
        return load_binding("tree_sitter_go").language()

    def prepare(self, text: str) -> str:
        return text + "\n"  # the grammar wants the last declaration ended

    def parse(self, source: bytes) -> "tuple[Tree, Query]":
        """Since Go 1.26, `new` also takes a value. The grammar reads that as a call of any other name of its length."""
        parsed = super().parse(source)
        if parsed[0].root_node.has_error and b"new(" in source:
            return super().parse(re.sub(_NEW_OF_A_VALUE, b"New(", source))
        return parsed

    def expand(self, node: "Node") -> Iterator[Captures]:
        """For a name declared with a map, array or function type, captures the element or result type as its type."""
        declaration = node.parent
        while declaration is not None and declaration.type in ("pointer_type", "slice_type", "channel_type"):
            declaration = declaration.parent
        if declaration is None or not declaration.type.endswith(_DECLARATIONS):
            return
        while inner := node.child_by_field_name(_INNER_TYPES.get(node.type, "none")):
            node = inner
        for name in declaration.children_by_field_name("name"):
            yield {"local": [name], "type": [node]}

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        spec, alias = text_of(node.child_by_field_name("path"))[1:-1], text_of(node.child_by_field_name("name"))
        if not spec:
            return
        if alias == ".":
            yield Import(spec, "*", "", line_of(node))
        else:
            yield Import(spec, "", "" if alias == "_" else alias, line_of(node), "" if alias else UNALIASED)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        # The query captures the first name in a struct's body as its type, which is wrong.
        definitions = [entry._replace(type=()) if entry.kind in CONTAINERS else entry for entry in facts.definitions]
        return facts._replace(definitions=definitions, imports=[*facts.imports, *_embeds(text)])


def _embeds(text: str) -> Iterator[Import]:
    for directive in _EMBED_LINE.finditer(text) if "//go:embed" in text else ():
        line = text.count("\n", 0, directive.start()) + 1
        for spellings in _EMBED_PATTERN.findall(directive[1]):
            yield Import("", "".join(spellings).removeprefix("all:"), "", line, EMBED)


def syntax(suffix: str) -> Syntax:
    return GoSyntax()
