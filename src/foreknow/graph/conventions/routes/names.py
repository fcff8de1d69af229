"""A route's name reaches its route: `reverse`, `url_for`, Laravel's `route`, and the path helpers of Rails."""

import re
from collections.abc import Iterable

from foreknow.base import roles
from foreknow.graph.conventions.routes.redirects import REDIRECT
from foreknow.graph.files.file_types import is_template
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""\(\s*["']([\w.:-]{1,80})["']"""
_CALLS = {
    "python": (r"reverse(?:_lazy)?", "redirect", r"url_(?:path_)?for", "resolve_url"),
    "php": ("route", r"[rR]edirectToRoute", "generateUrl"),
}
_EXPECTED = "GET, later"  # in place of a method: a redirect names the route, and nothing follows it
_METHOD_BEFORE = r"\b(get|post|put|patch|delete|visit)(?:Json)?[( ]\s*$"


def scan(source: Source) -> None:
    if source.language == "ruby":
        calls = source.matches(r"(?<![\w@:])(?<!def )([a-z]\w*)_(?:path|url)\b(?!:| *=[^=])")
        found = list(calls) if "_path" in source.text or "_url" in source.text else []
    else:
        found = [match for call in _CALLS[source.language] for match in source.matches(call + _NAME)]
    for match in found:
        before = source.text[max(0, match.start() - 40) : match.start()]
        method = re.search(_METHOD_BEFORE, before) if before.rstrip()[-1:] not in "=," else None
        verb = method[1].upper().replace("VISIT", "GET") if method else ""
        is_expected = re.search(r"(?:redirect\w*_to|Redirect)[( ]$", before) or "ToRoute" in match[0]
        refer_to_route(source, match.start(), match[1], _EXPECTED if is_expected else verb)
        if "redirect" in f"{before[-14:]}{match[0]}".lower():
            source.register(REDIRECT, source.owner(match.start()), match[1])


def refer_to_route(source: Source, position: int, name: str, method: str = "") -> None:
    source.refer("routes.names", position, name, method)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    from foreknow.graph.conventions.routes import matching

    name, method = reference.parts
    routes = matching.index_of(ws).named(path, name)
    is_test = roles.is_test(path) and method != _EXPECTED and not is_template(path)
    # One name may serve several methods, and a link with none of its own is followed by GET.
    wanted = method if is_test else "GET"
    routes = [route for route in routes if not route.methods or wanted in route.methods] or routes
    return matching.edges_of(ws, path, routes, reference, is_test)
