"""Parses JavaScript, TypeScript, and the scripts of Vue and Svelte files."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript import annotations, classes, definitions, imports, normalize
from foreknow.graph.parse.facts import Facts, Import
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, load_binding

if TYPE_CHECKING:
    from tree_sitter import Node, Query, Tree

_MODULE_EXPORTS = re.compile(r"module\.(?<![\w$.]module\.)(?=exports\b)")
_EXPORT_ASSIGNMENT = re.compile(r"export(?<![^\n]export)(?=\s*=)")
_TYPE_STAR = re.compile(r"export type(?= *\*)")
_INJECTION = r"(?<![\w.])(?:TestBed\.)?inject\(([A-Z]\w*[a-z]\w*)\)"
_AMBIGUOUS_MEMBER = re.compile(rb"<|in\w*\??:")


class JavaScriptSyntax(Syntax):
    queries: tuple[str, ...] = ("javascript/shared.scm", "javascript/javascript.scm", "javascript/jsx.scm")
    selves = frozenset({"this", "constructor"})  # the second stands as the receiver of a parameter property
    wrappers = frozenset(
        {"Promise", "PromiseLike", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"}
        | {"ReturnType", "InstanceType", "any", "unknown", "object", "void", "never", "undefined"}
    )
    hoists = True
    statements: re.Pattern[str] | None = re.compile(
        r"^(?:import|export|const|let|var|class|function|async function|interface|type) |^(?:module\.)?exports\b",
        re.MULTILINE,
    )
    typed = False

    def grammar(self) -> object:
        return load_binding("tree_sitter_javascript").language()

    def prepare(self, text: str) -> str:
        return _MODULE_EXPORTS.sub("", text)

    def parse(self, source: bytes) -> "tuple[Tree, Query]":
        parsed = super().parse(source)
        if parsed[0].root_node.has_error and (again := self._parse_again(source)):
            return parsed if again[0].root_node.has_error else again
        return parsed

    def _parse_again(self, source: bytes) -> "tuple[Tree, Query] | None":
        """A second attempt after a syntax error.

        The TSX grammar reads most of Flow, and JSX attributes like `class`.
        """
        return TSX.parse(source)

    def expand(self, node: "Node") -> Iterable[Captures]:
        return annotations.annotation_captures(node)

    def more_matches(self, root: "Node", source: bytes) -> Iterator[Captures]:
        yield from classes.type_captures(root, source)
        yield from definitions.assignment_captures(root)
        yield from imports.load_captures(root, source, self.typed)

    def read_imports(self, node: "Node", captures: Captures) -> Iterable[Import]:
        return imports.read_imports(node, captures)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        return normalize.normalize_facts(facts)


class TypeScriptSyntax(JavaScriptSyntax):
    queries: tuple[str, ...] = ("javascript/shared.scm", "javascript/typescript.scm")
    typed = True

    def grammar(self) -> object:
        return load_binding("tree_sitter_typescript").language_typescript()

    def prepare(self, text: str) -> str:
        if "@angular/" in text:  # `inject(Oven)` gives an Oven, as `new Oven()` does
            text = re.sub(_INJECTION, r"new \1()", text)
        # The grammar does not know `export type *`.
        return _EXPORT_ASSIGNMENT.sub("exports", _TYPE_STAR.sub("export", super().prepare(text)))

    def _parse_again(self, source: bytes) -> "tuple[Tree, Query] | None":
        """Retries with a semicolon before members that start with `<` or `in`.

        Without one, the grammar runs such a member into the one before it.
        """
        lines, is_open = source.split(b"\n"), False
        for number, line in enumerate(lines):
            code = line.strip()
            if is_open and line[:1].isspace() and _AMBIGUOUS_MEMBER.match(code):
                lines[number] = b";" + line[1:]  # of the same length, so that offsets hold
            if code and not code.startswith((b"//", b"/*", b"*")):
                is_open = not code.endswith(b"=>") and code[-1] not in b"{([,;:=|&?"
        repaired = b"\n".join(lines)
        return None if repaired == source else Syntax.parse(self, repaired)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        return normalize.normalize_facts(facts._replace(imports=[*facts.imports, *imports.declared_globals(root)]))


class TsxSyntax(TypeScriptSyntax):
    queries = (*TypeScriptSyntax.queries, "javascript/jsx.scm")

    def grammar(self) -> object:
        return load_binding("tree_sitter_typescript").language_tsx()


class ComponentSyntax(TypeScriptSyntax):
    """Parses Vue and Svelte files.

    `components` is imported late, so that other files do not pay to compile its patterns.
    """

    statements = None  # a part of the file would be outside its script tag

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect

    def prepare(self, text: str) -> str:
        from foreknow.graph.languages.javascript import components

        return super().prepare(components.extract_scripts(text))

    def parse(self, source: bytes) -> "tuple[Tree, Query]":
        from foreknow.graph.languages.javascript import components

        return (TSX if source.startswith(components.TSX.encode()) else TYPESCRIPT).parse(source)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        from foreknow.graph.languages.javascript import components

        return components.with_template(super().refine(facts, root, text), text, self._dialect)


# Shared by their suffixes, so that each query is compiled once.
JAVASCRIPT, TYPESCRIPT, TSX = JavaScriptSyntax(), TypeScriptSyntax(), TsxSyntax()


def syntax(suffix: str) -> Syntax:
    if suffix in ("vue", "svelte"):
        return ComponentSyntax(suffix)
    if suffix in ("ts", "mts", "cts"):
        return TYPESCRIPT
    return TSX if suffix == "tsx" else JAVASCRIPT
