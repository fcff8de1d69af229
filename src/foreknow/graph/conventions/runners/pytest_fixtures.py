"""Links pytest's tests to the fixtures and conftest.py files that they depend on without importing them.

Python's parser has already marked which functions are fixtures, and which names a test asks for.
"""

import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.graph.conventions.shared.code import targets_of
from foreknow.graph.parse.facts import AUTOUSE, QUOTED, container_of, simple_name
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Targets, Workspace

_PLUGINS = "pytest plugins"  # as a `Registration.key`


def scan(source: Source) -> None:
    for listed in source.matches(r"pytest_plugins *= *(?:[\[(][^\])]*|.*)"):
        source.register(_PLUGINS, "", *re.findall(r"""["']([\w.]+)["']""", listed[0]))


def implied(ws: Workspace, file: LinkedFile) -> list[Edge]:
    """The conftest.py files and plugins that pytest loads for a test file, with their hooks and autouse fixtures."""
    folder = paths.folder(file.path)
    return ws.remember(("pytest loads", folder), lambda: list(_loaded(ws, f"{folder}/test.py".lstrip("/"))), [])


def injected(ws: Workspace, path: str, name: str) -> Targets:
    """The fixtures of that name at every level, since one that overrides another usually asks for it."""
    return ws.remember(("fixture", path, name), lambda: _find_fixtures(ws, path, name), ())


def _loaded(ws: Workspace, path: str) -> Iterator[Edge]:
    conftests = list(_conftests(ws, path))
    plugins = [
        plugin
        for conftest in conftests
        for entry in ws.registrations(conftest, _PLUGINS)
        for name in entry.value
        for plugin, inner in targets_of(ws, conftest, (QUOTED, *name.split(".")))
        if not inner
    ]
    for module in (*conftests, *plugins):
        yield Edge("reference", (module, ""))
        for entry in ws.imports(module):
            if entry.kind == AUTOUSE and entry.name == simple_name(entry.name):
                yield Edge("reference", (module, entry.name))
        hooks = (name for name in ws.member_names((module, "")) if name.startswith("pytest_"))
        yield from (Edge("runner", (module, hook)) for hook in hooks)


def _find_fixtures(ws: Workspace, path: str, name: str) -> Targets:
    resolver = ws.resolver(path)
    assert resolver is not None
    candidates = [target for target in ws.definitions_named(name) if target[0] == path and container_of(target[1])]
    for file in (path, *_conftests(ws, path)):
        candidates += resolver.declared(file, name) or resolver.from_wildcards(file, name)
    if candidates:
        return unique(target for target in candidates if _is_fixture(ws, *target))
    # A fixture that no conftest.py has may come from a plugin in this repository.
    return tuple(
        (file, qualname)
        for file, qualname in ws.definitions_named(name)
        if qualname == name
        and not roles.has_test_name(file)
        and paths.basename(file) != "conftest.py"
        and _is_fixture(ws, file, qualname)
    )


def _conftests(ws: Workspace, path: str) -> Iterator[str]:
    for folder in paths.ancestors(path):
        conftest = paths.join(folder, "conftest.py")
        if conftest != path and ws.exists(conftest):
            yield conftest


def _is_fixture(ws: Workspace, path: str, qualname: str) -> bool:
    definition = ws.definition(path, qualname)
    return definition is not None and definition.kind == "fixture"
