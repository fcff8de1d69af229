"""A mock that names a member in a string or a symbol: `patch.object`, `spyOn`, `allow(...).to receive`."""

from collections.abc import Iterable

from foreknow.graph.conventions.shared.code import chain_of, targets_of
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_OWNER_AND_NAME = r"""\(\s*([A-Za-z_$][\w$.]*),\s*["'](\w+)["']"""
_MOCKS = {
    "python": (rf"patch\.object{_OWNER_AND_NAME}", rf"monkeypatch\.(?:set|del)attr{_OWNER_AND_NAME}"),
    "javascript": (rf"spyOn{_OWNER_AND_NAME}", rf"\.(?:stub|spy|replace|method){_OWNER_AND_NAME}"),
    "ruby": (
        r"(?:allow|expect)(?:_any_instance_of)?\(([\w:@]+)\)\s*\.(?:not_to|to_not|to) (?:have_)?received?\(:(\w+[?!]?)",
        r"(?<![\w:])([A-Z][\w:]*+)(?:\.any_instance)?\.(?:stubs?|expects)[( ]:(\w+[?!]?)",
    ),
}


def scan(source: Source) -> None:
    for pattern in _MOCKS[source.language]:
        for match in source.matches(pattern):
            owner = (name for name in chain_of(match[1].lstrip("@:")) if name not in ("prototype", ""))
            source.refer("names.mocks", match.start(2), *owner, match[2])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    """The member. On a local variable it is a guess, and on a library's object nothing."""
    chain = reference.parts
    targets = targets_of(ws, path, chain)
    is_local = not chain[0][0].isupper() and not ws.outline(path).bindings.get(chain[0])
    return edges_to("string", targets or [("", chain[-1])] * is_local, reference)
