"""The manual mocks of Jest and Vitest, in `__mocks__`, which stand in for a module."""

from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.conventions.shared.code import targets_of
from foreknow.graph.languages.javascript.files import file_at
from foreknow.graph.languages.javascript.normalize import FILE
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, LinkedFile, edges_to
from foreknow.graph.resolve.workspace import Targets, Workspace


def scan(source: Source) -> None:
    # With a factory as its second argument, the call does not load the manual mock.
    for call in source.matches(r"""\b(?:jest|vi)\.(?:mock|doMock)\(\s*["']([\w@~#$./-]+)["']\s*\)"""):
        source.refer("runners.manual_mocks", call.start(), call[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    spec = reference.parts[0]
    modules = [file for file, _ in targets_of(ws, path, (FILE + spec,))][:1]
    beside = [paths.join(paths.folder(module), "__mocks__", paths.stem(module)) for module in modules]
    return edges_to("runner", _mock_at(ws, beside or _for_package(ws, path, spec)), reference)


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    """Jest mocks a package for every file that imports it, with no call."""
    for entry in ws.outline(file.path).imports if "__mocks__" not in file.path else ():
        if entry.spec[:1] not in ("", "."):
            owners = {
                owner: None for _, chain, _, owners in file.references if chain[0] == entry.alias for owner in owners
            }
            for target in _mock_at(ws, _for_package(ws, file.path, entry.spec)):
                yield Edge("runner", target, entry.line, (*owners,) or ("",))


def _for_package(ws: Workspace, path: str, spec: str) -> list[str]:
    """The places of a package's mock: beside a package.json, or in the `src` there."""
    return [
        paths.join(folder, spec)
        for folder in ws.paths_named("__mocks__")
        if (home := paths.folder(folder).removesuffix("src").rstrip("/")) in paths.ancestors(path)
        and ws.exists(paths.join(home, "package.json"))
    ]


def _mock_at(ws: Workspace, places: list[str]) -> Targets:
    """The first mock that exists, with all that it defines."""
    mock = next((file for place in places for file in file_at(ws, place, True)), "")
    return tuple((mock, name) for name in ("", *ws.qualnames(mock)) if name.count(".") < 2) if mock else ()
