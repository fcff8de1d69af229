"""Links pytest's tests to the fixtures and conftest.py files that they depend on without importing them.

Python's parser has already marked which functions are fixtures, and which names a test asks for.
"""

from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.graph.parse.facts import AUTOUSE, container_of, simple_name
from foreknow.graph.resolve.convention import Convention
from foreknow.graph.resolve.resolver import unique
from foreknow.graph.resolve.workspace import Targets, Workspace


class PytestFixtures(Convention):
    languages = ("python",)

    def implied(self, ws: Workspace, path: str) -> Targets:
        """The conftest.py files that pytest loads for a test file, and their top-level autouse fixtures."""
        if not roles.has_test_name(path):
            return ()
        conftests = list(_conftests(ws, path))
        autouse = [
            (conftest, entry.name)
            for conftest in conftests
            for entry in ws.imports(conftest)
            if entry.kind == AUTOUSE and entry.name == simple_name(entry.name)
        ]
        return (*((conftest, "") for conftest in conftests), *autouse)

    def injected(self, ws: Workspace, path: str, name: str) -> Targets:
        """The fixtures of that name at every level, since one that overrides another usually asks for it."""
        return ws.remember(("fixture", path, name), lambda: _find_fixtures(ws, path, name), ())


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
