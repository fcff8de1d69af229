"""Resolves one file's facts into its edges."""

from collections import defaultdict
from collections.abc import Iterable

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.facts import Reference, without_labels
from foreknow.graph.resolve.convention import Edge
from foreknow.graph.resolve.resolver import Resolver
from foreknow.graph.resolve.workspace import Target, Workspace
from foreknow.graph.schema import KINDS

# Negated indexes into `KINDS`, so that a target's uses sort with the first use of the strongest kind in front.
_RANKS = {kind: -index for index, kind in enumerate(KINDS)}
_IMPORT, _REFERENCE, _CALL = _RANKS["import"], _RANKS["reference"], _RANKS["call"]
_INHERIT, _OVERRIDE = _RANKS["inherit"], _RANKS["override"]

_Use = tuple[int, int, tuple[str, ...]]  # its kind, its line, and the definitions that hold it


class FileEdges(NamedTuple):
    """The edges that leave one file."""

    uses: defaultdict[Target, list[_Use]]
    guesses: defaultdict[str, list[_Use]]  # by the member's name
    imported: set[str]


def no_edges() -> FileEdges:
    return FileEdges(defaultdict(list), defaultdict(list), set())


def link(resolver: Resolver, path: str, references: Iterable[Reference]) -> FileEdges:
    """Resolves a file's imports, references, bases and overrides. Call `Workspace.begin` first."""
    uses, guesses, _ = linked = no_edges()

    def add(targets: Iterable[Target], use: _Use) -> None:
        for target in targets:
            uses[target].append(use)

    def add_imported(files: Iterable[str], line: int) -> None:
        for file in files:
            if file != path:
                linked.imported.add(file)
                uses[file, ""].append((_IMPORT, line, ()))

    outline = resolver.ws.outline(path)
    for entry in outline.imports:
        if entry.spec:
            add_imported(resolver.imported_files(path, entry), entry.line)
        if entry.alias:
            # An alias of something in this file owns its use. An import has no owner, since it runs nothing it names.
            add(resolver.resolve_import(path, entry), (_IMPORT, entry.line, () if entry.spec else (entry.alias,)))
    add(resolver.implied(path), (_REFERENCE, 0, ("",)))
    for context, names, line, owners in references:
        for name, called, targets in resolver.resolve_chain(path, context, names):
            use = (_CALL if called else _REFERENCE, line, owners)
            for target in targets:
                uses[target].append(use)
            if not targets:
                guesses[name].append(use)
    for qualname, definition in outline.definitions.items():
        if definition.bases:
            add(resolver.bases((path, qualname)), (_INHERIT, definition.line, (qualname,)))
        if inherited := resolver.overridden(path, qualname):
            add(inherited, (_OVERRIDE, definition.line, (qualname,)))
    for name in (outline.bindings.keys() - outline.definitions.keys()) | {""}:  # its own imports, and itself
        uses.pop((path, name), None)
    used = {file for file, _ in uses if file}
    for entry in outline.imports:
        add_imported(resolver.opened_files(path, entry, used), entry.line)
    return linked


def add_edges(linked: FileEdges, ws: Workspace, path: str, edges: Iterable[Edge]) -> None:
    """Adds the edges of conventions. Within the file, only those to its definitions count."""
    for kind, target, line, owners in edges:
        if not target[0]:
            linked.guesses[target[1]].append((_RANKS[kind], line, owners))
        elif target[0] != path or without_labels(target[1]) in ws.outline(path).definitions:
            linked.uses[target].append((_RANKS[kind], line, owners))


def merge_uses(uses: list[_Use]) -> tuple[int, int, str]:
    """Merges a file's uses of one target into the kind, line and owners of one stored edge.

    The first owner is the one that holds the line.
    """
    if len(uses) > 1:
        uses.sort()
    kind, line, owners = uses[0]
    if len(uses) > 1:
        owners = (*{owner: None for use in uses for owner in use[2]},)
    return -kind, line, "\n".join(owners) + "\n" if owners else ""
