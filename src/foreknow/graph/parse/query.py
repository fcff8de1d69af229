"""Runs a language's tree-sitter query, and records its matches by capture. `syntax` lists the captures."""

from collections.abc import Iterable, Mapping
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Protocol

from foreknow.graph.files.problems import TooSlow
from foreknow.graph.parse.facts import Import
from foreknow.graph.parse.language_parser import start_timer
from foreknow.graph.parse.matches import DeclaredName, Matches, Span

if TYPE_CHECKING:
    from tree_sitter import Node, Query

Captures = Mapping[str, list["Node"]]  # the nodes of one match, by capture name

_SPAN = attrgetter("byte_range")
_DEFINITION = "definition."
_DETAILS = frozenset({"type", "value", "receiver", "signature", "key"})
_PARTS = _DETAILS | {"name", "base", "declaration"}  # these only describe another capture


class QueryHooks(Protocol):
    """The methods of `Syntax` that are called while a query's matches are recorded."""

    def more_matches(self, root: "Node", source: bytes) -> Iterable[Captures]: ...

    def expand(self, node: "Node") -> Iterable[Captures]: ...

    def read_imports(self, node: "Node", captures: Captures) -> Iterable[Import]: ...


class QueryMatches(Matches):
    def __init__(self, syntax: QueryHooks, query: "Query", root: "Node", source: bytes) -> None:
        from tree_sitter import QueryCursor

        super().__init__()
        self.broken = root.has_error
        self._syntax = syntax
        self._extents: dict[Span, int] = {}
        self._spans: list[Span] = []
        add_span = self._spans.append
        is_late = start_timer(source)
        from_query = QueryCursor(query).matches(root, progress_callback=is_late)
        if is_late():
            raise TooSlow
        from_walk = ((query.pattern_count, captures) for captures in syntax.more_matches(root, source))
        for pattern, captures in chain(from_query, from_walk):
            if "identifier" in captures:
                add_span(captures["identifier"][0].byte_range)
            elif "skip" in captures and len(captures) == 1:
                self.skipped += map(_SPAN, captures["skip"])
            else:
                self._record(pattern, captures)
        self.imports.sort(key=lambda entry: entry.line)
        for declared in self.declared.values() if self._extents else ():
            if declared.whole in self._extents:
                declared.whole = self._extents[declared.whole], declared.whole[1]

    def identifiers(self) -> list[Span]:
        """The spans of the names that refer to something, in order."""
        skipped = sorted(self.skipped, reverse=True)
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

    def _record(self, pattern: int, captures: Captures) -> None:
        for capture, nodes in captures.items():
            if capture in _PARTS:
                continue
            span = nodes[0].byte_range
            if capture == "local":
                for name in nodes:
                    declared = _with_details(self.declare(*name.byte_range), captures)
                    if "declaration" in captures and not declared.kind:
                        declared.whole = captures["declaration"][0].byte_range
            elif capture == "skip":
                self.skipped += map(_SPAN, nodes)
            elif capture.startswith(_DEFINITION):
                declared = _with_details(self.declare(*captures["name"][0].byte_range), captures)
                if pattern >= declared.pattern:
                    declared.kind, declared.whole, declared.pattern = capture[len(_DEFINITION) :], span, pattern
            elif capture == "identifier":
                self._spans.append(span)
            elif capture == "returns":
                self.returns.append(span)
            elif capture == "scope":
                self.scopes.add(span)
            elif capture == "field":
                self.fields.append(_with_details(DeclaredName(*span), captures))
            elif capture == "import":
                self.skipped.append(span)
                self.imports += self._syntax.read_imports(nodes[0], captures)
            else:
                self._record_rare(pattern, capture, nodes[0], captures)

    def _record_rare(self, pattern: int, capture: str, node: "Node", captures: Captures) -> None:
        if capture == "extended":
            start = captures["extent"][0].start_byte
            self._extents[node.byte_range] = min(start, self._extents.get(node.byte_range, start))
        elif capture == "injected":
            self.injected[node.start_byte] = node.byte_range
        elif capture == "unshadowed":
            self.unshadowed.add(node.start_byte)
        elif capture == "member":
            self.objects[node.start_byte] = captures["object"][0].byte_range
        elif capture == "expand":
            for more in self._syntax.expand(node):
                self._record(pattern, more)
        elif capture == "package":
            self.skipped.append(node.byte_range)
            self.package = self.package or "".join((node.text or b"").decode("utf-8", "replace").split())


def _with_details(declared: DeclaredName, captures: Captures) -> DeclaredName:
    """Adds a match's @type, @value, @base and similar captures to a declared name."""
    for capture in captures:
        if capture in _DETAILS:
            setattr(declared, capture, captures[capture][0].byte_range)
        elif capture == "base":
            declared.bases = (*declared.bases, *map(_SPAN, captures["base"]))
    return declared
