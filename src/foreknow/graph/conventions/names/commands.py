"""A command that code runs by its name: Laravel's Artisan, a Rake task, or a binary of Cargo."""

import re
from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.conventions.shared.code import with_members
from foreknow.graph.conventions.shared.nearest import nearest_registration
from foreknow.graph.parse.facts import StringReference, container_of
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Targets, Workspace

_NAME = r"""["']([\w:-]{1,100})"""
_CALLS = {
    "php": rf"(?:->artisan|Artisan::(?:call|queue)|schedule->command|Schedule::command)\(\s*{_NAME}",
    "ruby": rf"Rake(?:::Task|\.application)\[{_NAME}",
    "rust": r'(?:CARGO_BIN_EXE_|cargo_bin!?\(")([\w-]{1,100})',
}


def scan(source: Source) -> None:
    for call in source.matches(_CALLS[source.language]):
        source.refer("names.commands", call.start(1), source.language, call[1])
    if source.language == "php":
        for signature in source.matches(rf"\$signature = {_NAME}"):
            source.register(f"php command {signature[1]}", container_of(source.owner(signature.start())))
    elif source.language == "ruby":
        names: dict[int, str] = {}  # the namespaces around a line, by their indentation
        for line in source.matches(r"""(?m)^( *)(namespace|task)[ (][:"']?(\w+)"""):
            names = {depth: name for depth, name in names.items() if depth < len(line[1])}
            if line[2] == "task":
                source.register(f"ruby command {':'.join([*names.values(), line[3]])}", "")
            else:
                names[len(line[1])] = line[3]


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    language, name = reference.parts
    if language == "rust":
        return edges_to("string", _cargo_binary(ws, path, name), reference)
    commands = tuple(
        (file, entry.owner) for file, entry in nearest_registration(ws, path, f"{language} command {name}")
    )
    return edges_to("string", with_members(ws, commands), reference)


def _cargo_binary(ws: Workspace, path: str, name: str) -> Targets:
    """The `main` of a binary in the file's own package."""
    for folder in paths.ancestors(path):
        if ws.exists(manifest := paths.join(folder, "Cargo.toml")):
            files = [f"src/bin/{name}.rs", f"src/bin/{name}/main.rs"]
            files += ["src/main.rs"] if re.search(rf'(?m)^name *= *"{name}"', ws.text(manifest)) else []
            mains = ((paths.join(folder, file), "main") for file in files)
            return tuple(main for main in mains if ws.exists(main[0]) and ws.definition(*main))[:1]
    return ()
