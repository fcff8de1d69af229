"""Blade's directives and components. Its PHP is read as code."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.code import with_members
from foreknow.graph.conventions.shared.nearest import class_case, classes_named
from foreknow.graph.conventions.templates.delimiters import live_text
from foreknow.graph.conventions.templates.expressions import read_expression, refer_to_helper
from foreknow.graph.conventions.templates.views import refer_to_view
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_INCLUDE = (
    r"""@(?:extends|include(?:If|First)?|component|each|include(?:When|Unless)(?=\())"""
    r"""\s*\((?:\[|[^'"\n@]*?,\s*)?["']([\w.:/-]+)["'](?!\s*\.)"""
)
_FOLDERS = {"x-": "/View/Components/", "livewire:": "/Livewire/"}


def scan(source: Source) -> None:
    text = live_text(source)
    for match in re.finditer(_INCLUDE, text):
        refer_to_view(source, match.start(), match[1])
    for match in re.finditer(r"<(x-|livewire:)([\w.-]+)", text):
        refer_to_view(source, match.start(), f"{'components' if match[1] == 'x-' else 'livewire'}.{match[2]}")
        source.refer("templates.blade", match.start(), _FOLDERS[match[1]], match[2])
    for match in re.finditer(r"@(?<![\w@]@)(\w+)\(", text):
        refer_to_helper(source, match.start(), "tag", match[1])
    for match in re.finditer(r"\$\w+(?:\??->\w+)+", text):
        read_expression(source, text, *match.span(), helpers=False)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    """A component's class."""
    folder, name = reference.parts
    parts = [class_case(part) for part in name.split(".")]
    classes = classes_named(ws, parts[-1], (f"{folder}{'/'.join(parts)}.php",))
    return edges_to("template", with_members(ws, classes), reference)
