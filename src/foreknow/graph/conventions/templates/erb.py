"""The helpers and members in the Ruby of a view: ERB, Haml, Slim and Jbuilder."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.routes.names import refer_to_route
from foreknow.graph.conventions.shared.nearest import nearest
from foreknow.graph.conventions.templates import rails
from foreknow.graph.conventions.templates.expressions import names_in, read_expression
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_CODE = {
    "erb": r"<%(?![%#])((?:[^%<]++|%(?!>)|<(?!%))*+)%>",
    "indented": r"(?m)(?:^[ \t]*+(?:-(?!#)|[%.#\w-]*+!?=)|#\{)(.*)",
    "builder": r"(?m)^[ \t]*+(?!#)(.+)",
}


def scan(source: Source) -> None:
    text = source.text
    for code in re.finditer(_CODE[source.language], text):
        read_expression(source, text, *code.span(1), helpers=False)
        for position, _, (name, *_) in names_in(text, *code.span(1)):
            end = position + len(name)
            is_call = (
                name[:1].islower()
                and text[position - 1] != ":"
                and text[position] != "@"
                and text[end : end + 1] != ":"
            )
            if is_call and source.language == "indented" and name.endswith(("_path", "_url")):
                refer_to_route(source, position, name.rpartition("_")[0])
            elif is_call:
                source.refer("templates.erb", position, name + text[end : end + 1] * (text[end : end + 1] in "?!"))
    if source.language == "indented":  # the Ruby of the others is scanned as code
        rails.scan(source)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    """A method of a helper module, or one that a controller offers with `helper_method`."""
    name = reference.parts[0]
    if path.endswith((".pug", ".jade")):
        return ()
    offering = {file for file, _ in ws.registered(rails.HELPER_METHOD + name)}
    helpers = [
        target
        for target in ws.definitions_named(name)
        if ("/helpers/" in target[0] or target[0] in offering)
        and target[0].endswith(".rb")
        and (definition := ws.definition(*target))
        and definition.kind == "method"
    ]
    return edges_to("template", nearest(path, helpers), reference)
