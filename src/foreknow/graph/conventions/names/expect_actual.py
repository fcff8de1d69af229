"""In Kotlin Multiplatform, an `expect` declaration reaches the `actual` one of each platform."""

from collections.abc import Iterable

from foreknow.graph.parse.facts import StringReference, simple_name
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace


def scan(source: Source) -> None:
    for keyword in source.matches(r"expect(?<![\w.]expect) [a-z]"):
        declared = source.owner(keyword.start())
        for entry in source.facts.definitions if declared else ():
            if f"{entry.qualname}.".startswith(f"{declared}."):
                source.refer_from("names.expect_actual", entry.line, (entry.qualname,), entry.qualname)
    if any(source.matches(r"actual(?<![\w.]actual) [a-z]")):
        source.register("actual", "")


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    [expected] = reference.parts
    actuals = [
        (file, qualname)
        for file, qualname in ws.definitions_named(simple_name(expected))
        if qualname == expected and ws.registrations(file, "actual") and ws.package(file) == ws.package(path)
    ]
    return edges_to("call", [target for target in actuals if target[0] != path], reference)
