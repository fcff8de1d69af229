"""The methods of a MyBatis mapper reach the XML file that holds their SQL."""

import re
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.workspace import Workspace


def scan(source: Source) -> None:
    text = blanked(r"(?s)<!--.*?(?:-->|\Z)", source.text)
    if mapper := re.search(r"""<mapper\s+namespace=["']([\w.]+)""", text):
        statements = re.findall(r"""<(?:select|insert|update|delete)\s[^<>]*?\bid=["'](\w+)""", text)
        source.register("mybatis", "")
        source.register(f"mapper {mapper[1]}", "", *statements)


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    name = paths.stem(file.path)
    for xml, entry in ws.registered(f"mapper {ws.package(file.path)}.{name}"):
        methods = (f"{name}.{statement}" for statement in entry.value)
        yield Edge("file", (xml, ""), 0, tuple(filter(ws.outline(file.path).definitions.__contains__, methods)))
