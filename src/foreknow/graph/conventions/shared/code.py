"""References to code that a convention found, which the resolver of the file's language follows."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from foreknow.base import roles
from foreknow.graph.parse.facts import CALL, CALLABLES, HERE, Chain, StringReference
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Target, Targets, Workspace
from foreknow.graph.schema import HOOK_KINDS

if TYPE_CHECKING:
    from foreknow.graph.parse.source import Source

_USED_BY_FRAMEWORKS = (
    r"get|post|put|patch|delete|dispatch|setup|initial|handle|terminate|call|use|render|mount|authenticate\w*|test_func"
    r"|add_arguments|to_python|to_url|emit|(?:process|perform|form|check|handle|finalize|paginate|filter)_\w+|has_\w*permission"
    r"|get_(?:queryset|object|context_data|serializer\w*|form\w*|permissions|\w+_url|template_names|initial|user)"
    r"|\w+_(?:class|classes|backends|fields?)|template_name|queryset|model|fields|ordering|(?:method_)?decorators"
)


def refer_to_code(source: "Source", position: int, kind: str, chain: Chain) -> None:
    """Records an edge of a kind to what a chain of names means."""
    source.refer("shared.code", position, kind, *chain)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    kind, chain = reference.parts[0], reference.parts[1:]
    targets = targets_of(ws, path, chain)
    if kind in HOOK_KINDS:
        # A test's own hooks last for that test, and a variable is mostly a router.
        hooks = () if roles.is_test(path) else tuple(target for target in targets if _is_runnable(ws, target))
        return edges_to(kind, with_members(ws, hooks), reference, goes_on=False)
    return edges_to(kind, targets, reference)


def targets_of(ws: Workspace, path: str, chain: Chain) -> Targets:
    """What the last name of a chain means in a file, with the re-exports on the way."""
    if len(chain) == 1 and chain[0][0] == HERE:
        return ((path, chain[0][1:]),)
    resolver = ws.resolver(path)
    steps = resolver.resolve_chain(path, "", chain) if resolver and chain else ()
    last = next((name for name in reversed(chain) if name != CALL), "")
    return next((tuple(filter(lambda target: target[0], step[2])) for step in reversed(steps) if step[0] == last), ())


def definitions_among(ws: Workspace, targets: Iterable[Target]) -> Targets:
    return tuple(target for target in targets if target[1] and ws.definition(*target))


def with_members(ws: Workspace, targets: Targets, also: Collection[str] = ()) -> Targets:
    """The targets, and for each class the members that frameworks are known to use, its bases' too."""
    found = dict.fromkeys(targets)
    for target in targets:
        resolver, definition = ws.resolver(target[0]), ws.definition(*target)
        names: set[str] = set()
        for file, owner in resolver.lineage(target) if resolver and definition and definition.kind == "class" else ():
            for name in ws.member_names((file, owner)):
                if name not in names and (name in also or _is_used_by_frameworks(name)):
                    names.add(name)
                    found[file, f"{owner}.{name}"] = None
    return tuple(found)


@lru_cache(maxsize=4096)
def _is_used_by_frameworks(name: str) -> bool:
    return re.fullmatch(_USED_BY_FRAMEWORKS, name) is not None


def _is_runnable(ws: Workspace, target: Target) -> bool:
    definition = ws.definition(*target)
    return definition is not None and (definition.kind in CALLABLES or definition.kind == "class")


def chain_of(written: str) -> Chain:
    """`a.b`, `a->b` and `A::b` as a chain."""
    return tuple(re.split(r"\??\.|->|::", written))
