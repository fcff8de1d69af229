"""Stimulus: `data-controller` reaches a controller, and `data-action` one of its methods."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.code import definitions_among
from foreknow.graph.conventions.shared.nearest import files_ending, nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace


def scan(source: Source) -> None:
    text = blanked(r"(?s)<!--.*?(?:-->|\Z)", source.text)
    for attribute in re.finditer(r"""data-(?:controller|(action))=["']([\w\s#>:.@-]{1,300})["']""", text):
        for match in re.finditer(r"([\w-]+)#(\w+)" if attribute[1] else r"([\w-]+)", attribute[2]):
            source.refer("templates.stimulus", attribute.start(), *match.groups())


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    name = reference.parts[0].replace("--", "/")
    stems = (f"{name.replace('-', '_')}_controller", f"{name}-controller")
    files = [file for stem in stems for end in ("js", "ts") for file in files_ending(ws, f"controllers/{stem}.{end}")]
    for file, _ in nearest(path, [(file, "") for file in files]):
        if resolver := ws.resolver(file):
            targets = resolver.in_module(file, "default")
            targets = resolver.members(targets, reference.parts[1]) if reference.parts[1:] else targets
            return edges_to("template", definitions_among(ws, targets), reference)
    return ()
