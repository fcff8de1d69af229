"""Django's own lookups by name: `settings.NAME`, and a management command."""

from collections.abc import Iterable

from foreknow.base import roles
from foreknow.graph.conventions.shared.code import with_members
from foreknow.graph.conventions.shared.nearest import files_ending, nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_SETTING, _COMMAND = "setting", "command"


def scan(source: Source) -> None:
    facts = source.facts
    if any(entry[2] == "settings" and entry[0] == "django.conf" for entry in facts.imports):
        for _, chain, line, owners in facts.references:
            if chain[0] == "settings" and chain[1:] and chain[1].isupper():
                source.refer_from("names.django", line, owners, _SETTING, chain[1])
    for call in source.matches(r"""call_command\(\s*["'](\w+)["']"""):
        source.refer("names.django", call.start(1), _COMMAND, call[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, name = reference.parts
    if what == _COMMAND:
        commands = [(file, "Command") for file in files_ending(ws, f"management/commands/{name}.py")]
        defined = tuple(target for target in nearest(path, commands) if ws.definition(*target))
        return edges_to("string", with_members(ws, defined), reference)
    # Any of the settings modules may be the one in use.
    settings = [
        (file, qualname)
        for file, qualname in ws.definitions_named(name)
        if qualname == name and "settings" in "/".join(file.split("/")[-2:]) and not roles.is_test(file)
    ]
    return edges_to("string", settings, reference)
