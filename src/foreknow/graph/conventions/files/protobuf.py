"""A `.proto` file reaches those that it imports, and the code that uses what is generated from it reaches the file.

The generated code is often not in the repository, so the importer's name for it must do.
"""

import re
from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.conventions.shared.nearest import class_case, files_ending, nearest
from foreknow.graph.parse.facts import Import, StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, LinkedFile, edges_to
from foreknow.graph.resolve.workspace import Targets, Workspace

_GENERATED = (
    r"(?:^|[./])(\w+?)(?:_pb2(?:_grpc)?|(?:_grpc|_services)?_pb|(?:_grpc|\.grpc)?\.pb|_connect)(?:\.[a-z]+){0,2}$"
)
_PACKAGE = r'(?m)(?:option\s+(?:go|java)_package\s*=\s*"|^package )([\w./-]+)'
_JAVA_ENDING = r"(?:Grpc|OrBuilder|OuterClass)$"


def scan(source: Source) -> None:
    text = blanked(r"(?s)/\*.*?(?:\*/|\Z)|//[^\n]*", source.text)
    for match in re.finditer(r'import\s+(?:public\s+|weak\s+)?"([\w./-]+)"', text):
        source.refer("files.protobuf", match.start(), match[1])
    source.register("protobuf", "")
    for match in re.finditer(_PACKAGE, text):
        outer = re.findall(r'java_outer_classname\s*=\s*"(\w+)', text)
        source.register(
            f"protobuf package {match[1]}", "", *outer, *re.findall(r"(?m)^(?:message|enum|service) (\w+)", text)
        )


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    return edges_to("file", nearest(path, [(file, "") for file in files_ending(ws, *reference.parts)]), reference)


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    outline = ws.outline(file.path)
    for target in _source_of(ws, file.path, file.path):
        yield Edge("file", target, 0, ("", *(name for name in outline.definitions if "." not in name)))
    for entry in outline.imports:
        alias = entry.alias or paths.basename(entry.spec)
        for target in _imported(ws, file, entry) if entry.spec else ():
            owners = {owner: None for _, chain, _, owners in file.references if chain[0] == alias for owner in owners}
            yield Edge("file", target, entry.line, (*owners,) or ("",))


def _imported(ws: Workspace, file: LinkedFile, entry: Import) -> Targets:
    if file.language == "go":
        return tuple((proto, "") for proto, _ in ws.registered(f"protobuf package {entry.spec}"))
    if file.language in ("java", "kotlin"):
        names = entry.spec.split(".")
        return tuple(
            (proto, "")
            for cut in range(1, len(names) + 1)
            for proto, registration in ws.registered(f"protobuf package {'.'.join(names[:cut])}")
            if cut == len(names)
            or re.sub(_JAVA_ENDING, "", names[cut]) in (*registration.value, class_case(paths.stem(proto)))
        )
    return _source_of(ws, file.path, entry.spec) or _source_of(ws, file.path, f"{entry.spec}.{entry.name}")


def _source_of(ws: Workspace, path: str, generated: str) -> Targets:
    """The `.proto` file behind the path or the module's name of generated code."""
    match = re.search(_GENERATED, generated) if "pb" in generated or "_connect" in generated else None
    if not match or generated.startswith("google"):
        return ()
    parent = re.split(r"[./]", generated[: match.start()])[-1]
    protos = files_ending(ws, f"{parent}/{match[1]}.proto") or files_ending(ws, f"{match[1]}.proto")
    return nearest(path, [(proto, "") for proto in protos])
