"""The global usings that an MSBuild project declares as `<Using>` items."""

import re

from foreknow.base import paths
from foreknow.graph.languages.csharp.syntax import EVERYWHERE, using
from foreknow.graph.languages.shared.builds import XML_COMMENT
from foreknow.graph.languages.shared.notes import dotted
from foreknow.graph.parse.facts import Import
from foreknow.graph.resolve.workspace import Workspace

# Not an XML parser: a project that is half edited still counts, and no entity is ever expanded.
_ITEM = re.compile(r"<Using\s([^<>]*)>((?:\s*<(?:Alias|Static)>[^<]*</\w+>)*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_CHILD = re.compile(r"<(\w+)>([^<]*)")
_TYPE_ARGUMENTS = re.compile(r"&lt;.*&gt;")


def usings(ws: Workspace, projects: tuple[str, ...]) -> list[Import]:
    """In MSBuild's order: the nearest Directory.Build.props, the project, the nearest Directory.Build.targets."""
    found: list[Import] = []
    for project in projects:
        for file in (
            _above(ws, project, "Directory.Build.props"),
            project,
            _above(ws, project, "Directory.Build.targets"),
        ):
            for attributes, children in _ITEM.findall(XML_COMMENT.sub("", ws.text(file))):
                item = {key.lower(): value.strip() for key, value in _CHILD.findall(children)}
                item.update((key.lower(), value.strip()) for key, _, value in _ATTRIBUTE.findall(attributes))
                removed, is_static = _names(item.get("remove", "")), item.get("static", "").lower() == "true"
                found = [entry for entry in found if entry.spec not in removed]
                for name in _names(item.get("include", "")):
                    found.append(using(name, item.get("alias", ""), is_static, EVERYWHERE, 0))
    return found


def _names(listed: str) -> list[str]:
    return [name for part in _TYPE_ARGUMENTS.sub("", listed).split(";") if (name := dotted(part))]


def _above(ws: Workspace, project: str, name: str) -> str:
    return next((file for folder in paths.ancestors(project) if ws.exists(file := paths.join(folder, name))), "")
