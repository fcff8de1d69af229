"""Dependency injection by a name: Spring's qualifiers, the string tokens of NestJS and Angular, Laravel's container."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.arguments import chains_in
from foreknow.graph.conventions.shared.code import definitions_among, targets_of, with_members
from foreknow.graph.conventions.shared.nearest import classes_named, nearest, nearest_registration
from foreknow.graph.parse.facts import CONTAINERS, StringReference, simple_name
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""["']([A-Za-z][\w.-]{0,60})["']"""
_JVM_USE = rf"@(?:Qualifier|Named|Resource|DependsOn)\((?:(?:name|value) *= *)?{_NAME}|getBean\({_NAME}"
_USES = {
    "java": _JVM_USE,
    "kotlin": _JVM_USE,
    "javascript": rf"nject\({_NAME}",
    "php": rf"(?:\bapp|\bresolve|->make)\({_NAME}",
}
_BEAN = rf"@(Bean|Component|Service|Repository|Named|Qualifier)\b(?:\((?:(?:name|value) *= *)?{_NAME})?"
_PROVIDERS = {"javascript": rf"provide: *{_NAME},", "php": rf"->(?:bind|singleton|scoped|instance)\({_NAME},"}


def scan(source: Source) -> None:
    offers = set()
    if source.language in _PROVIDERS:
        for match in source.matches(_PROVIDERS[source.language]):
            opening = source.text.rfind("{" if source.language == "javascript" else "(", 0, match.start(1))
            chains = chains_in(source, (match.end(), source.brackets.end(max(0, opening))))
            source.register(f"token {match[1]}", source.owner(match.start()), *chains)
    else:
        for match in source.matches(_BEAN):
            definition = source.definition(match.start())
            is_on_it = definition and not re.search(
                r"[({;]", re.sub(r"@\w+\([^)]*\)", "", _header(source, definition.line, match.start()))
            )
            if definition and is_on_it and (match[1] == "Bean" or (match[2] and definition.kind in CONTAINERS)):
                source.register(f"token {match[2] or simple_name(definition.qualname)}", definition.qualname)
                offers.add(match.start())
    for match in source.matches(_USES[source.language]):
        if match.start() not in offers:
            source.refer("names.tokens", match.start(), match[match.lastindex or 0])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    name = reference.parts[0]
    targets = tuple(
        target
        for file, (_, owner, chains) in nearest_registration(ws, path, f"token {name}")
        for target in [each for chain in chains for each in definitions_among(ws, targets_of(ws, file, chain))]
        or [(file, owner)]
    )
    if not targets and path.endswith((".java", ".kt")):  # a bean's default name
        targets = nearest(path, classes_named(ws, name[0].upper() + name[1:], (".java", ".kt")))
    return edges_to("string", with_members(ws, targets), reference)


def _header(source: Source, line: int, position: int) -> str:
    """The text from the start of a line to a later position."""
    start = position
    for _ in range(min(source.line(position) - line + 1, 20)):
        start = max(0, source.text.rfind("\n", 0, start))
    return source.text[start:position]
