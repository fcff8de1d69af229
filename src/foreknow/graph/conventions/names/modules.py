"""A Python module that is run or imported by its name: `-m`, `run_module`, and a relative `import_module`."""

from collections.abc import Iterable

from foreknow.graph.parse.facts import Import, StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_OPTION = r""",\s*(?:["']-\w+["'],\s*)*["']-m["'],\s*["']([\w.]+)["']"""
_RUN = (f"executable{_OPTION}", f"""python3?["']{_OPTION}""", r"""run_module\(\s*["']([\w.]+)["']""")
_IMPORTED = r"""import_module\(\s*["'](\.[\w.]+)["'],\s*(?:package=)?__(?:package|name)__"""


def scan(source: Source) -> None:
    for match in (match for pattern in _RUN for match in source.matches(pattern)):
        if not source.is_secret(*match.span(1)):
            source.refer("names.modules", match.start(1), f"{match[1]}.__main__", match[1])
    for match in source.matches(_IMPORTED):
        source.refer("names.modules", match.start(1), match[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    """The first of the reference's names that is a module."""
    resolver = ws.resolver(path)
    for spec in reference.parts:
        located = resolver.locate_cached(path, Import(spec, "", "", 0, "")) if resolver else ()
        if modules := [module for module in located if module[0]]:
            return edges_to("string", modules, reference)
    return ()
