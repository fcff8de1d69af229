"""Runs a language's query and sorts its matches by what they capture. `syntax` lists the captures."""

from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

from foreknow.graph.facts import Import
from foreknow.graph.problems import TooSlow
from foreknow.graph.syntax import Captures, Syntax, patience, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Query

_SPAN = attrgetter("byte_range")
_DEFINITION = "definition."
_DETAILS = frozenset({"type", "value", "receiver", "signature", "key"})
_PARTS = _DETAILS | {"name", "base", "declaration"}  # these only describe another capture


class Declared:
    """A name that is being defined, bound or assigned, with all that the matches say of it."""

    kind = ""  # empty for a variable
    pattern = -1
    node: "Node | None" = None  # the whole definition or declaration
    type: "Node | None" = None
    value: "Node | None" = None
    receiver: "Node | None" = None
    signature: "Node | None" = None
    key: "Node | None" = None
    bases: "tuple[Node, ...]" = ()

    def __init__(self, name: "Node") -> None:
        self.name = name
        self.start, self.end = name.byte_range

    def add(self, captures: Captures) -> "Declared":
        for capture in captures:
            if capture in _DETAILS:
                setattr(self, capture, captures[capture][0])
            elif capture == "base":
                self.bases = (*self.bases, *captures["base"])
        return self


class Matches:
    def __init__(self, syntax: Syntax, query: "Query", root: "Node", source: bytes) -> None:
        from tree_sitter import QueryCursor

        self.package = ""
        self.imports: list[Import] = []
        self.declared: dict[int, Declared] = {}  # here and below, the key is the byte at which a name starts
        self.injected: dict[int, Node] = {}
        self.objects: dict[int, Node] = {}
        self.unshadowed: set[int] = set()
        self.fields: list[Declared] = []
        self.returns: list[Node] = []
        self.scopes: set[tuple[int, int]] = set()
        self._syntax = syntax
        self._extents: dict[tuple[int, int], int] = {}
        self._skipped: list[tuple[int, int]] = []
        self._spans: list[tuple[int, int]] = []
        add_span = self._spans.append
        is_late = patience(source)
        found = QueryCursor(query).matches(root, progress_callback=is_late)
        if is_late():
            raise TooSlow
        more = ((query.pattern_count, captures) for captures in syntax.more_matches(root, source))
        for pattern, captures in chain(found, more):
            if "identifier" in captures:
                add_span(captures["identifier"][0].byte_range)
            elif "skip" in captures and len(captures) == 1:
                self._skipped += map(_SPAN, captures["skip"])
            else:
                self._sort(pattern, captures)
        self.imports.sort(key=lambda entry: entry.line)

    def identifiers(self) -> list[tuple[int, int]]:
        """The spans of the names that refer to something, in order."""
        skipped = sorted(self._skipped, reverse=True)
        declared = self.declared
        kept = []
        skip_until = 0
        for span in sorted(self._spans):
            start = span[0]
            while skipped and skipped[-1][0] <= start:
                skip_until = max(skip_until, skipped.pop()[1])
            if start >= skip_until and start not in declared and span[1] > start:
                kept.append(span)
                skip_until = span[1]
            elif kept and start == kept[-1][0]:  # a name that holds shorter ones
                kept[-1] = span
                skip_until = max(skip_until, span[1])
        return kept

    def span(self, declared: Declared) -> tuple[int, int]:
        span = declared.node.byte_range if declared.node else (declared.start, declared.end)
        return (self._extents[span], span[1]) if span in self._extents else span

    def _sort(self, pattern: int, captures: Captures) -> None:
        for capture, nodes in captures.items():
            if capture in _PARTS:
                continue
            node = nodes[0]
            if capture == "local":
                for name in nodes:
                    declared = self._declare(name).add(captures)
                    if "declaration" in captures and not declared.kind:
                        declared.node = captures["declaration"][0]
            elif capture == "skip":
                self._skipped += map(_SPAN, nodes)
            elif capture.startswith(_DEFINITION):
                declared = self._declare(captures["name"][0]).add(captures)
                if pattern >= declared.pattern:
                    declared.kind, declared.node, declared.pattern = capture[len(_DEFINITION) :], node, pattern
            elif capture == "identifier":
                self._spans.append(node.byte_range)
            elif capture == "returns":
                self.returns.append(node)
            elif capture == "scope":
                self.scopes.add(node.byte_range)
            elif capture == "field":
                self.fields.append(Declared(node).add(captures))
            elif capture == "import":
                self._skipped.append(node.byte_range)
                self.imports += self._syntax.read_imports(node, captures)
            else:
                self._sort_rarer(pattern, capture, node, captures)

    def _sort_rarer(self, pattern: int, capture: str, node: "Node", captures: Captures) -> None:
        if capture == "extended":
            start = captures["extent"][0].start_byte
            self._extents[node.byte_range] = min(start, self._extents.get(node.byte_range, start))
        elif capture == "injected":
            self.injected[node.start_byte] = node
        elif capture == "unshadowed":
            self.unshadowed.add(node.start_byte)
        elif capture == "member":
            self.objects[node.start_byte] = captures["object"][0]
        elif capture == "expand":
            for more in self._syntax.expand(node):
                self._sort(pattern, more)
        elif capture == "package":
            self._skipped.append(node.byte_range)
            self.package = self.package or "".join(text_of(node).split())

    def _declare(self, name: "Node") -> Declared:
        start = name.start_byte
        if start not in self.declared:
            self.declared[start] = Declared(name)
        return self.declared[start]
