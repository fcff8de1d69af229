"""Finds the routes that a URL or a route's name means."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from foreknow.base import paths
from foreknow.graph.conventions.routes.patterns import ONE, PAGE, REST, Route, Segments
from foreknow.graph.conventions.routes.redirects import FOLLOWS, REDIRECT
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_EXACT, _PARTIAL = 8, 3  # the scores of a segment that is equal, and of one that fits a pattern such as `*.svg`
_BASE = r"api|rest|v\d+|\*+"  # what a base URL or an unknown prefix is likely to hold
_LONGEST_BASE = 3


class RouteIndex:
    def __init__(self, rows: Sequence[tuple[Any, ...]]) -> None:
        self.is_empty = not rows
        self._by_segment: dict[str, list[Route]] = {}  # by the last plain segment
        self._by_name: dict[str, list[Route]] = {}  # by the name without its namespaces
        for row in rows:
            route = tuple.__new__(Route, row)
            plain = next((part for part in reversed(row[0]) if ONE not in part), "")
            plain = plain or ("." if any(part.strip(ONE) for part in row[0]) else "")  # as in `*.svg`
            self._by_segment.setdefault(plain, []).append(route)
            if row[2]:
                self._by_name.setdefault(_last_part(row[2]), []).append(route)

    def named(self, path: str, name: str) -> list[Route]:
        """The routes with a name, nearest to a file. A namespace that one side lacks is no mismatch."""
        routes = [route for route in self._by_name.get(_last_part(name), ()) if path.startswith(route.scope)]
        exact = [route for route in routes if route.name == name]
        if name[0] == ".":  # Flask: in the same blueprint
            exact = routes
        routes = exact or [route for route in routes if _is_in_a_namespace(name, route.name)]
        routes = [route for route in routes if route.path == path] or _nearest(path, routes)
        return routes if len({route.path for route in routes}) == 1 else []

    def matching(self, path: str, url: Segments, method: str = "", may_have_base: bool = False) -> list[Route]:
        """The routes that fit a URL best, nearest to a file. With `may_have_base`, a client may prepend `/api`."""
        keys = {*url, *(part.partition(".")[0] for part in url[-1:]), "." if url else ""}
        routes = [
            route
            for key in sorted(keys)
            for route in self._by_segment.get(key, ())
            if path.startswith(route.scope) and _allows(route.methods, method)
        ]
        best = _best(routes, url)
        if not best and may_have_base and url[:1] != (REST,):
            best = _best(
                [route for route in routes if route.segments and re.fullmatch(_BASE, route.segments[0])], (REST, *url)
            )
        best = _nearest(path, best)
        is_vague = url[:1] == (REST,) and len({_without_base(route.segments) for route in best}) > 1
        return [] if is_vague else best


def index_of(ws: Workspace) -> RouteIndex:
    return ws.remember("route index", lambda: RouteIndex(ws.routes()), None) or RouteIndex([])


def edges_of(
    ws: Workspace, path: str, routes: list[Route], reference: StringReference, is_request: bool
) -> Iterable[Edge]:
    """A request runs a route's handlers. A link only names them, so a walk ends there. Both need the route itself."""
    if is_request and ws.registrations(path, FOLLOWS):
        routes = routes + _redirected_to(ws, routes)
    for route in routes:
        if is_request:
            yield from edges_to("request", route.handlers, reference)
        else:
            yield from edges_to("link", route.handlers[:1], reference, goes_on=False)
        if route.is_listed:
            yield from edges_to("route", [(route.path, route.label)], reference)


def _redirected_to(ws: Workspace, routes: list[Route]) -> list[Route]:
    return [
        later
        for route in routes
        for file, handler in route.handlers
        for _, owner, (name,) in ws.registrations(file, REDIRECT)
        if owner == handler
        for later in index_of(ws).named(file, name)
        if _allows(later.methods, "GET")
    ]


def _best(routes: list[Route], url: Segments) -> list[Route]:
    # Unless the URL is the root, some text of it must match: any URL fits a route of parameters alone.
    least = 1 if url else -1
    scored = [(score, route) for route in routes if (score := _fit_with_base(url, route.segments)) >= least]
    best = max((score for score, _ in scored), default=0)
    return [route for score, route in scored if score == best and (url or REST not in route.segments[1:])]


def _fit_with_base(url: Segments, route: Segments) -> int:
    """The best `_fit`, where either may start with an unknown prefix. It is very low if they do not fit."""
    if url[:1] == (REST,):
        route = route[1:] if route[:1] == (REST,) else route
        return max((_fit(url[1:], route[cut:]) - _cost(route[:cut]) for cut in range(len(route))), default=-1000)
    if route[:1] == (REST,) and len(route) > 1:
        cuts = [cut for cut in range(min(len(url), _LONGEST_BASE + 1)) if not _without_base(url[:cut])]
        return max((_fit(url[cut:], route[1:]) - cut for cut in cuts), default=-1000)
    return _fit(url, route)


def _cost(skipped: Segments) -> int:
    return min(_EXACT - 1, 2 * len(_without_base(skipped)))


def _fit(url: Segments, route: Segments) -> int:
    if len(url) != len(route) and REST not in route:
        return -1000
    score = 0
    for index, wanted in enumerate(route):
        if wanted == REST:
            tail = route[index + 1 :]
            fits = len(url) - index >= len(tail) and REST not in tail
            return score - 1 + (_fit(url[len(url) - len(tail) :], tail) if fits else -1000)
        if index == len(url):
            return -1000
        given = url[index]
        if wanted == ONE:
            continue
        if given == wanted or (index == len(route) - 1 and given.partition(".")[0] == wanted and ONE not in wanted):
            score += _EXACT if given == wanted else _PARTIAL  # Rails takes `.json` after any path
        elif ONE in wanted and fnmatchcase(given, wanted.replace("[", "[[]")):
            score += _PARTIAL
        elif ONE in given and fnmatchcase(wanted, given.replace("[", "[[]")):
            score += -2 if given == ONE else 1
        else:
            return -1000
    return score


def _allows(methods: str, method: str) -> bool:
    if PAGE in (methods, method):
        return methods == method or not method
    return not methods or not method or any(each in methods for each in method.replace("HEAD", "GET HEAD").split())


def _without_base(segments: Segments) -> Segments:
    while segments and re.fullmatch(_BASE, segments[0]):
        segments = segments[1:]
    return segments


def _nearest(path: str, routes: list[Route]) -> list[Route]:
    """The routes nearest to a file. If those are in several applications of a test suite, none is sure."""
    if len(routes) < 2:
        return routes
    depth = max(paths.shared_depth(path, route.path) for route in routes)
    near = [route for route in routes if paths.shared_depth(path, route.path) == depth]
    return near if len({paths.folder(route.path) for route in near if route.scope}) < 2 else []


def _last_part(name: str) -> str:
    return name.replace(":", ".").rpartition(".")[2]


def _is_in_a_namespace(first: str, second: str) -> bool:
    return (
        first.endswith(f":{second}") or second.endswith(f":{first}") or (second.endswith(f".{first}") and "." in first)
    )
