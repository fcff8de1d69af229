"""The template that a generic view of Django renders when it names none, such as `book_list.html`."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.nearest import nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_ENDINGS = {"List": "list", "Detail": "detail", "Create": "form", "Update": "form", "Delete": "confirm_delete"}
_VIEW = rf"class (\w+)\([\w\s.,]*?\b({'|'.join(_ENDINGS)})View\b[\w\s.,]*\):((?:\n(?:[ \t].*)?)*+)"


def scan(source: Source) -> None:
    for view in source.matches(_VIEW):
        model = re.search(r"\n\s+(?:model|queryset) = (?:[a-z_]\w*\.)*([A-Z]\w*)", view[3])
        if model and "template_name" not in view[3]:
            source.refer("templates.generic_views", view.start(1), f"{model[1].lower()}_{_ENDINGS[view[2]]}.html")


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    templates = [(file, "") for file in ws.paths_named(reference.parts[0]) if "templates/" in file]
    return edges_to("template", nearest(path, templates), reference)
