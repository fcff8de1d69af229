"""What a template's expressions name: members of the values that it is given, and helpers.

A template declares no types. So a member is resolved where its receiver is named after a class, as `order.total` is,
and is otherwise a guess.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from foreknow.base import roles
from foreknow.graph.conventions.shared.code import definitions_among, targets_of
from foreknow.graph.conventions.shared.nearest import class_case, classes_named, nearest_registration
from foreknow.graph.files.file_types import rendering_suffixes
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Targets, Workspace

COMPONENT_OF = "component of "  # before a template's file name, as a `Registration.key`
MEMBER, HELPER = "member", "helper"
# A Go template's functions also follow a `|`, and a bare name may come from a context processor.
_ALSO = {"filter": "global", "global": "context"}
_NAME = r""""[^"\n]*"|'[^'\n]*'|(\|\s*)?(?<![\w$])([$@.]?[A-Za-z_]\w*+(?:(?:[?&]?\.|\??->)[A-Za-z_]\w*+)*+)"""
_SYNTAX = """
    and as block by define elif else elsif empty end endblock endfor endif endwith eq false False for forloop if in is
    loop ne none None not only or range self set template this true True with
"""
_KEYWORDS = frozenset(_SYNTAX.split())


def names_in(text: str, start: int, end: int) -> Iterator[tuple[int, bool, list[str]]]:
    """Each chain of an expression: its position, whether it is a filter, and its names."""
    for match in re.compile(_NAME).finditer(text, start, end):
        if match[2] and match[2] not in _KEYWORDS:
            yield match.start(2), bool(match[1]), re.split(r"[?&]?\.|\??->", match[2].lstrip("$@"))


def read_expression(source: Source, text: str, start: int, end: int, helpers: bool = True) -> None:
    for position, is_filter, names in names_in(text, start, end):
        if helpers and names[0]:
            refer_to_helper(source, position, "filter" if is_filter else "global", names[0])
        for receiver, member in pairwise(names):
            source.refer("templates.expressions", position, MEMBER, receiver, member)


def refer_to_helper(source: Source, position: int, kind: str, name: str) -> None:
    source.refer("templates.expressions", position, HELPER, kind, name)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, first, name = reference.parts
    if path.endswith(".html") and ws.registered(COMPONENT_OF + path.rpartition("/")[2]):
        return ()  # it is Angular's, where types are known
    folder = path.rpartition("/")[0]
    # The templates of one folder mostly use the same names.
    key = "template name", folder, rendering_suffixes(path), roles.is_test(path), reference.parts
    targets: Targets = ws.remember(key, lambda: _targets(ws, path, what, first, name), ())
    return edges_to("template", targets, reference)


def _targets(ws: Workspace, path: str, what: str, first: str, name: str) -> Targets:
    if what == HELPER:
        return _helpers(ws, path, f"{first} {name}") or _helpers(ws, path, f"{_ALSO.get(first)} {name}")
    holders = _helpers(ws, path, f"global {first}")
    resolver = ws.resolver(holders[0][0]) if holders else None
    members = resolver.members(holders, name) if resolver else ()
    return definitions_among(ws, members) or _members(ws, rendering_suffixes(path), first, name) or (("", name),)


def _helpers(ws: Workspace, path: str, key: str) -> Targets:
    """A registration's value is the chains of the helper's code, which may be a module. With none, its owner is."""
    return tuple(
        target
        for file, (_, owner, chains) in nearest_registration(ws, path, key)
        for target in [
            each for chain in chains for each in targets_of(ws, file, chain) if not each[1] or ws.definition(*each)
        ]
        or [(file, owner)]
    )


def _members(ws: Workspace, suffixes: tuple[str, ...], receiver: str, name: str) -> Targets:
    """The member of the one class that the receiver is named after. Among several, a model is meant."""
    classes = classes_named(ws, class_case(receiver.removeprefix("current_")), suffixes) if receiver else ()
    found = {
        members: owner[0]
        for owner in classes
        if not roles.is_test(owner[0])
        and (resolver := ws.resolver(owner[0]))
        and (members := resolver.members((owner,), name))
    }
    likeliest = list(found) if len(found) == 1 else [members for members in found if "model" in found[members].lower()]
    return likeliest[0] if len(likeliest) == 1 else ()
