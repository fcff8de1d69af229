"""Resolves one file's facts into its edges."""

from collections.abc import Iterable
from typing import NamedTuple

from foreknow.graph.facts import Reference
from foreknow.graph.resolver import Resolver
from foreknow.graph.schema import KINDS
from foreknow.graph.workspace import Target

IMPORT, REFERENCE, CALLS, INHERIT, OVERRIDE = range(len(KINDS))


class Edge:
    __slots__ = ("kind", "line", "owners")

    def __init__(self, kind: int, line: int, owners: Iterable[str]) -> None:
        self.kind = kind
        self.line = line
        self.owners = set(owners)


class Linked(NamedTuple):
    uses: dict[Target, Edge]
    guesses: dict[Target, Edge]  # by ("", the member's name)
    imported: set[str]


def link(resolver: Resolver, path: str, references: Iterable[Reference]) -> Linked:
    linked = Linked({}, {}, set())
    uses = linked.uses
    outline = resolver.ws.outline(path)
    for entry in outline.imports:
        if entry.spec:
            _add_imported(linked, path, resolver.imported_files(path, entry), entry.line)
        if entry.alias:
            # A second name for something of this file is a use. An import alone runs none of what it names.
            _add(uses, resolver.bound(path, entry), IMPORT, entry.line, () if entry.spec else (entry.alias,))
    _add(uses, resolver.implied(path), REFERENCE, 0, ("",))
    for context, chain, line, owners in references:
        for name, called, targets in resolver.steps(path, context, chain):
            if targets:
                _add(uses, targets, CALLS if called else REFERENCE, line, owners)
            else:
                _add(linked.guesses, (("", name),), CALLS if called else REFERENCE, line, owners)
    for qualname, definition in outline.definitions.items():
        if definition.bases:
            _add(uses, resolver.bases((path, qualname)), INHERIT, definition.line, (qualname,))
        if inherited := resolver.overridden(path, qualname):
            _add(uses, inherited, OVERRIDE, definition.line, (qualname,))
    for target in list(uses):
        file, inner = target
        is_own_import = file == path and inner not in outline.definitions and inner in outline.bindings
        if not file or target == (path, "") or is_own_import:
            del uses[target]
    used = {file for file, _ in uses}
    for entry in outline.imports:
        _add_imported(linked, path, resolver.opened_files(path, entry, used), entry.line)
    return linked


def _add_imported(linked: Linked, path: str, files: Iterable[str], line: int) -> None:
    for file in files:
        if file != path:
            linked.imported.add(file)
            _add(linked.uses, [(file, "")], IMPORT, line, ())


def _add(edges: dict[Target, Edge], targets: Iterable[Target], kind: int, line: int, owners: Iterable[str]) -> None:
    for target in targets:
        edge = edges.get(target)
        if edge is None:
            edges[target] = Edge(kind, line, owners)
            continue
        if kind > edge.kind or (kind == edge.kind and line < edge.line):
            edge.kind, edge.line = kind, line
        edge.owners.update(owners)
