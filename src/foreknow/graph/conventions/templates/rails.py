"""Which views Rails renders: by `render`, and for a controller or a mailer by the names of its methods."""

import re
from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.conventions.shared.controllers import views_named
from foreknow.graph.conventions.shared.inflection import plural, singular
from foreknow.graph.parse.facts import StringReference, simple_name
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, LinkedFile, edges_to
from foreknow.graph.resolve.workspace import Targets, Workspace

HELPER_METHOD = "helper method "  # before a name, as a `Registration.key`
_NAME = r"""(?:["']([\w/.-]+)["']|:(\w+))"""
_KEYS = "partial|template|action|layout|file"
_RENDER = (
    rf"render(?:_to_string)?[( ]\s*(?:{_NAME}(?!\s*=>)|@(\w+)\b(?![.(]))"
    rf"|(?:\b({_KEYS}):|:({_KEYS})\s*=>|^[ \t]*+(layout))\s*{_NAME}"
)


def scan(source: Source) -> None:
    for match in source.matches(f"(?m){_RENDER}"):
        key = match[4] or match[5] or match[6] or ""
        if match[3]:  # a record or a list of them
            source.refer(
                "templates.rails", match.start(), "partial", f"{plural(singular(match[3]))}/{singular(match[3])}"
            )
        elif (
            key in ("", "partial", "layout")
            or "render" in source.text[source.text.rfind("\n", 0, match.start()) + 1 : match.start()]
        ):
            source.refer("templates.rails", match.end() - 1, key, match[1] or match[2] or match[7] or match[8])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    key, written = reference.parts
    views, own = _view_folders(path)
    folder, name = paths.folder(written), paths.basename(written).partition(".")[0]
    folders = [paths.join(views, folder)] if folder else [own, f"{views}/application"]
    is_partial = key == "partial" or (key in ("", "layout") and not path.endswith(".rb"))
    if key == "layout" and not is_partial:
        folders = [paths.join(views, "layouts", folder)]
    targets = next(filter(None, (views_named(ws, each, "_" * is_partial + name) for each in folders)), ())
    return edges_to("template", targets if views else (), reference)


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    """Each action's view, and the class's layout."""
    views, own = _view_folders(file.path)
    for qualname, definition in ws.outline(file.path).definitions.items() if views else ():
        targets: Targets = ()
        if definition.kind == "method":
            targets = views_named(ws, own, simple_name(qualname))
        elif definition.kind == "class" and file.path.endswith("_component.rb"):
            targets = views_named(ws, paths.folder(file.path), paths.stem(file.path))
        elif definition.kind == "class":
            targets = views_named(ws, f"{views}/layouts", own[len(views) + 1 :])
        yield from (Edge("template", target, definition.line, (qualname,)) for target in targets)


def _view_folders(path: str) -> tuple[str, str]:
    """The application's folder of views, and the one in it that belongs to this file."""
    match = re.match(r"((?:.*/)?app)/(\w+)/(.*)", path)
    if not match:
        return "", ""
    own = paths.folder(match[3]) if match[2] == "views" else match[3].removesuffix(".rb").removesuffix("_controller")
    return f"{match[1]}/views", paths.join(match[1], "views", own)
