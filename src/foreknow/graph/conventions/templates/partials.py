"""The includes of Handlebars, EJS, Pug and Thymeleaf, which name a template without its extension."""

import re
from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.conventions.shared.files import find_files
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"([\w./-]{1,200})"
# By a text that the file must have.
_INCLUDES = {
    "{{": rf"""\{{\{{~?#?>\s*["']?{_NAME}""",
    "<%": rf"""<%[-=_]?\s*(?:await )?include[( ]\s*["']?{_NAME}""",
    "th:": rf"""(?:th:(?:replace|insert|include)|layout:decorate)="(?:~\{{)?{_NAME}""",
}
_IN_PUG = rf"(?m)^[ \t]*(?:include|extends) +{_NAME}"


def scan(source: Source) -> None:
    patterns = (
        [_IN_PUG] if source.language == "indented" else [_INCLUDES[mark] for mark in _INCLUDES if mark in source.text]
    )
    for match in (match for pattern in patterns for match in re.finditer(pattern, source.text)):
        source.refer("templates.partials", match.start(1), match[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    name = reference.parts[0]
    name += "" if paths.suffix(name) else f".{paths.suffix(path)}"
    files = find_files(ws, path, f"./{name}") or find_files(ws, path, f"partials/{name}")
    return edges_to("template", [(file, "") for file in files], reference)
