"""A model that a string names: Django's relations and `get_model`, and SQLAlchemy's `relationship`."""

from collections.abc import Iterable

from foreknow.graph.conventions.shared.nearest import classes_named, nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_MODEL = r"""\(\s*(?:to=)?["'](?:(\w+)(?:\.|["'],\s*["']))?([A-Z]\w*)["']"""
_CALLS = ("ForeignKey", "OneToOneField", "ManyToManyField", "get_model", "relationship")


def scan(source: Source) -> None:
    for call in _CALLS:
        for match in source.matches(call + _MODEL):
            source.refer("names.models", match.start(2), match[1] or "", match[2])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    app, name = reference.parts
    if "/migrations/" in path:  # they mean a model as it was then
        return ()
    models = [target for target in classes_named(ws, name, (".py",)) if "model" in target[0] or target[0] == path]
    return edges_to(
        "string", nearest(path, [model for model in models if f"/{app}/" in f"/{model[0]}" or not app]), reference
    )
