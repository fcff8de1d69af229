"""Reads the global usings that an MSBuild project declares as `<Using>` items."""

import re

from foreknow.base import paths
from foreknow.graph.languages.csharp.syntax import EVERYWHERE, make_using
from foreknow.graph.languages.shared.builds import XML_COMMENT
from foreknow.graph.languages.shared.notes import dotted_name
from foreknow.graph.parse.facts import Import
from foreknow.graph.resolve.workspace import Workspace

# Not an XML parser: a project that is half edited still counts, and no entity is ever expanded.
_ITEM = re.compile(r"<Using\s([^<>]*)>((?:\s*<(?:Alias|Static)>[^<]*</\w+>)*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_CHILD = re.compile(r"<(\w+)>([^<]*)")
_TYPE_ARGUMENTS = re.compile(r"&lt;.*&gt;")


def project_usings(ws: Workspace, projects: tuple[str, ...]) -> list[Import]:
    """The projects' global usings.

    Files are read in MSBuild's order: the nearest Directory.Build.props, the project, then the nearest
    Directory.Build.targets.
    """
    project_usings: list[Import] = []
    for project in projects:
        for file in (
            _nearest_file(ws, project, "Directory.Build.props"),
            project,
            _nearest_file(ws, project, "Directory.Build.targets"),
        ):
            for attributes, children in _ITEM.findall(XML_COMMENT.sub("", ws.text(file))):
                item = {key.lower(): value.strip() for key, value in _CHILD.findall(children)}
                item.update((key.lower(), value.strip()) for key, _, value in _ATTRIBUTE.findall(attributes))
                removed, is_static = _names(item.get("remove", "")), item.get("static", "").lower() == "true"
                project_usings = [entry for entry in project_usings if entry.spec not in removed]
                for name in _names(item.get("include", "")):
                    project_usings.append(make_using(name, item.get("alias", ""), is_static, EVERYWHERE, 0))
    return project_usings


def _names(listed: str) -> list[str]:
    return [name for part in _TYPE_ARGUMENTS.sub("", listed).split(";") if (name := dotted_name(part))]


def _nearest_file(ws: Workspace, project: str, name: str) -> str:
    return next((file for folder in paths.ancestors(project) if ws.exists(file := paths.join(folder, name))), "")
