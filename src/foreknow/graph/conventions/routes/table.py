"""Builds the route table: joins each route to the routers that it is mounted on, and resolves its handlers."""

from collections import defaultdict

from foreknow.base import paths, roles
from foreknow.graph.conventions.routes import file_routes
from foreknow.graph.conventions.routes.declared import (
    ADMIN,
    ADMIN_SITE,
    DECORATED,
    MOUNT,
    REMOUNT,
    ROUTER,
    Declared,
)
from foreknow.graph.conventions.routes.endpoints import endpoints_of
from foreknow.graph.conventions.routes.patterns import Route, Segments
from foreknow.graph.conventions.shared.code import definitions_among, targets_of
from foreknow.graph.parse.facts import CALLABLES, QUOTED, ROUTE, Chain
from foreknow.graph.resolve.workspace import Workspace

_Router = tuple[str, str, str]  # its file, the function that it is local to, if any, and its name
_Prefix = tuple[Segments, str]  # of a path, and of a name
_MOST_PREFIXES = 8
_DEEPEST = 12
_SAMPLE_FOLDERS = ("example", "examples", "docs", "docs_src", "samples", "benchmarks")


def build(ws: Workspace) -> list[Route]:
    """Every route, in a fixed order. An application that a test file builds for itself has none."""
    entries = [
        (path, entry.owner, tuple.__new__(Declared, entry.value))
        for path, entry in ws.registered(ROUTE)
        if not roles.has_test_name(path)
    ]
    routers = _Routers(ws, entries)
    table = dict.fromkeys(file_routes.routes(ws))
    for path, owner, declared in entries:
        if declared.role in (MOUNT, REMOUNT, ROUTER):
            continue
        if f"/{path}".endswith("/routes/api.php"):  # Laravel serves that file under a prefix
            declared = declared._replace(segments=("api", *declared.segments))
        scope, endpoints = _scope_of(path), list(endpoints_of(ws, path, owner, declared))
        for prefix, name_prefix in routers.prefixes(routers.router_of(path, owner, declared.router)):
            for segments, methods, name, handlers in endpoints:
                name = name_prefix + name if name else ""
                table[
                    Route(
                        prefix + segments, methods, name, path, declared.role not in (DECORATED, ADMIN), handlers, scope
                    )
                ] = None
    return list(table)


class _Routers:
    """The routers of a project, and what each is mounted on."""

    def __init__(self, ws: Workspace, entries: list[tuple[str, str, Declared]]) -> None:
        self._ws = ws
        self._known: dict[tuple[str, str, Chain], _Router] = {}
        self._own: dict[_Router, _Prefix] = {}
        self._mounts: defaultdict[_Router, list[tuple[_Router, Declared]]] = defaultdict(list)
        self._prefixes: dict[_Router, list[_Prefix]] = {}
        self._by_file: defaultdict[str, dict[_Router, None]] = defaultdict(dict)
        for path, owner, declared in entries:
            router = self.router_of(path, owner, declared.router)
            self._by_file[router[0]][router] = None
            if declared.role == ROUTER:
                self._own[router] = declared.segments, declared.name
        mounts = [entry for entry in entries if entry[2].role in (MOUNT, REMOUNT)]
        for is_by_name in (True, False):
            mounted = set(self._mounts)
            for path, owner, declared in mounts:
                parent = self.router_of(path, owner, declared.router)
                for chain in declared.targets:
                    named = self._named(path, owner, chain)
                    children = named if is_by_name else [] if named else self._inside(path, chain, mounted)
                    for child in children:
                        self._mounts[child] += [(parent, declared)] * (child != parent)

    def router_of(self, path: str, owner: str, chain: Chain) -> _Router:
        """The router that code in a definition means by a chain."""
        if chain == ADMIN_SITE:
            return _scope_of(path), "", chain[0]
        if (path, owner, chain) not in self._known:
            defined = definitions_among(self._ws, targets_of(self._ws, path, chain))
            function = self._ws.definition(path, owner)
            local_to = owner if function and function.kind in CALLABLES else ""
            self._known[path, owner, chain] = (
                (defined[-1][0], "", defined[-1][1]) if defined else (path, local_to, ".".join(chain))
            )
        return self._known[path, owner, chain]

    def prefixes(self, router: _Router, below: tuple[_Router, ...] = ()) -> list[_Prefix]:
        """All that may stand before a router's own patterns and names. One that is mounted nowhere is a root."""
        if router not in self._prefixes:
            own, own_name = self._own.get(router, ((), ""))
            found = [
                (above + mount.segments + (() if mount.role == REMOUNT else own), name + (mount.name or own_name))
                for parent, mount in self._mounts.get(router, ())
                if parent not in below and len(below) < _DEEPEST
                for above, name in self.prefixes(parent, (*below, router))
            ]
            self._prefixes[router] = list(dict.fromkeys(found))[:_MOST_PREFIXES] or [(own, own_name)]
        return self._prefixes[router]

    def _named(self, path: str, owner: str, chain: Chain) -> list[_Router]:
        router = self.router_of(path, owner, chain)
        return [router] if router in self._by_file.get(router[0], ()) else []

    def _inside(self, path: str, chain: Chain, mounted: set[_Router]) -> list[_Router]:
        """The outermost routers of the module or function that a chain names."""
        targets = targets_of(self._ws, path, chain[:-1] if chain[0] == QUOTED else chain)
        return [
            router
            for file, name in targets
            for router in self._by_file.get(file, ())
            if router not in mounted and (router[1] == name if name else file != path)
        ]


def _scope_of(path: str) -> str:
    """For a file of a test's or an example's own application, the folder that holds that; else empty."""
    folders = path.split("/")[:-1]
    for depth in range(1, len(folders) + 1):
        if folders[depth - 1] in _SAMPLE_FOLDERS[: None if depth == 1 else 2] and folders[depth - 2] not in (
            "com",
            "org",
        ):
            return paths.join(*folders[: depth + 1]) + "/"
        if roles.in_test_folder("/".join(folders[:depth]) + "/"):
            return paths.join(*folders[:depth]) + "/"
    return ""
