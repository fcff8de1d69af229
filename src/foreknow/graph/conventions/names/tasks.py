"""A Celery task that is sent or scheduled by the name that it was given. A dotted default name needs no convention."""

from collections.abc import Iterable

from foreknow.graph.conventions.shared.arguments import Arguments
from foreknow.graph.conventions.shared.nearest import nearest_registration
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""\s*["']([\w.:-]{1,100})["']"""
_USES = (rf"send_task\((?:\s*name=)?{_NAME}", rf"signature\({_NAME}", rf"""task["']\s*:{_NAME}""")


def scan(source: Source) -> None:
    for decorator in source.matches(r"@(?:[\w.]+\.|shared_)?task\("):
        if name := Arguments(source, decorator.end() - 1).name(None, "name"):
            source.register(f"task {name}", source.owner(decorator.start()))
    for match in (match for use in _USES for match in source.matches(use)):
        source.refer("names.tasks", match.start(1), match[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    tasks = nearest_registration(ws, path, f"task {reference.parts[0]}")
    return edges_to("string", [(file, entry.owner) for file, entry in tasks], reference)
