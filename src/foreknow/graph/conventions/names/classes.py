"""A class's full name in text: a Spring bean, a service loader's list, `Class.forName`, Symfony's services."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.code import definitions_among, refer_to_code
from foreknow.graph.conventions.shared.nearest import classes_named, nearest
from foreknow.graph.parse.facts import HERE, StringReference, container_of
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_JVM = r"((?:[a-z]\w*+\.)++)([A-Z][A-Za-z\d]*+)"
_IN_CODE = rf"""["']{_JVM}(?:\$\w+|#(\w+))?["']"""
_IN_XML = rf"""["'>]{_JVM}(?:\$\w+)?["'<]"""
_IN_A_LIST = rf"(?<![\w.\\])(?:{_JVM}|((?:[A-Z]\w*+\\)++)([A-Z]\w*+))(?![.\\])"


def scan(source: Source) -> None:
    if source.language in ("xml", "classes"):
        text = blanked(r"(?s)<!--.*?(?:-->|\Z)" if source.language == "xml" else r"#.*", source.text)
        matches = re.finditer(_IN_XML if source.language == "xml" else _IN_A_LIST, text)
    else:
        matches = source.matches(_IN_CODE)
        for provider in source.matches(r"""@MethodSource\("(\w+)"\)"""):
            owner = container_of(source.owner(provider.start()))
            refer_to_code(source, provider.start(), "string", (HERE + owner, provider[1]))
    for match in matches:
        package, *names = filter(None, match.groups())
        if not source.is_secret(match.start() + 1, match.end() - 1):
            source.refer("names.classes", match.start(), package[:-1], *names)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    package, name, *method = reference.parts
    classes = [
        target for target in classes_named(ws, name, (".java", ".kt", ".php")) if ws.package(target[0]) == package
    ]
    targets = nearest(path, classes)
    methods = [(file, f"{owner}.{member}") for file, owner in targets for member in method]
    return edges_to("string", definitions_among(ws, methods) or targets, reference)
