"""A fixture that a test names without its folder or extension: Django's `fixtures` and `loaddata`, and Cypress."""

from collections.abc import Iterable

from foreknow.graph.conventions.shared.nearest import files_ending, nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""["']([\w/-]{1,100})["']"""
_CALLS = (rf"""loaddata["'],\s*{_NAME}""", rf"cy\.fixture\(\s*{_NAME}", rf"fixture: {_NAME}")


def scan(source: Source) -> None:
    names = [match for call in _CALLS for match in source.matches(call)]
    for listed in source.matches(r"fixtures(?<= {4}fixtures) = [\[(]") if source.language == "python" else ():
        names += source.matches(_NAME, listed.end(), source.brackets.end(listed.end() - 1))
    for name in names:
        source.refer("files.fixtures", name.start(1), name[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    endings = (f"fixtures/{reference.parts[0]}.{extension}" for extension in ("json", "yaml", "yml", "xml"))
    return edges_to("file", nearest(path, [(file, "") for end in endings for file in files_ending(ws, end)]), reference)
