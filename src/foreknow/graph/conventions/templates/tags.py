"""The tags of Django, Jinja, Twig, Nunjucks, Liquid and Go templates: other templates, routes, files and helpers."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.routes.names import refer_to_route
from foreknow.graph.conventions.shared.files import find_files
from foreknow.graph.conventions.shared.nearest import files_ending, is_saved_page, nearest, nearest_registration
from foreknow.graph.conventions.templates.delimiters import EXPRESSION, STATEMENT, live_text
from foreknow.graph.conventions.templates.expressions import read_expression, refer_to_helper
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

DEFINED = "template "  # before the name in a Go template's `define`, as a `Registration.key`
_TEMPLATE, _NAMED, _ASSET, _LIBRARY = "template", "named", "asset", "library"
_INCLUDERS = frozenset({"extends", "include", "import", "from", "embed", "use", "render", "layout", "include_relative"})
_BUILT_IN = frozenset({"if", "elif", "else", "for", "block", "with", "set", "macro", "empty", "csrf_token", "trans"})
_STRING = r"""["']([\w./@:-]{1,200})["']"""
_CALL = (
    rf"""\b(url_for|path|url|route|include|static|asset)(?:\(\s*| (?=")){_STRING}"""
    rf"""(?:\s*,\s*(?:filename|path)\s*=\s*{_STRING})?"""
)


def scan(source: Source) -> None:
    if "{%" not in source.text and "{{" not in source.text:
        return
    text = live_text(source)
    for tag in re.finditer(STATEMENT, text):
        if tag[3] and tag[1] and not tag[1].startswith("end"):
            _read_statement(source, text, tag)
    for tag in re.finditer(EXPRESSION, text):
        if not tag[2]:
            continue
        if named := re.match(rf"-?\s*(template|define|block|partial|include)\s+{_STRING}", tag[1]):
            if named[1] in ("define", "block"):
                source.register(DEFINED + named[2], "")
            else:
                source.refer("templates.tags", tag.start(), _NAMED, named[2])
        _read_code(source, text, *tag.span(1))


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, name = reference.parts
    if what == _ASSET and is_saved_page(path):
        return ()
    if what == _LIBRARY:
        libraries = [(file, "") for file in files_ending(ws, f"templatetags/{name}.py")]
        return edges_to("import", nearest(path, libraries), reference, goes_on=False)
    files = [file for file, _ in nearest_registration(ws, path, DEFINED + name)] if what == _NAMED else []
    spellings = [name] if "." in name or what == _ASSET else [f"{name}.{path.rpartition('.')[2]}"]
    files = files or [file for spelling in spellings for file in find_files(ws, path, spelling)]
    # No test of a page runs its scripts and styles, so a walk ends at the page.
    is_asset = what == _ASSET
    return edges_to("file" if is_asset else "template", [(file, "") for file in files], reference, not is_asset)


def refer_to_asset(source: Source, position: int, written: str) -> None:
    source.refer("templates.tags", position, _ASSET, written)


def _read_statement(source: Source, text: str, tag: re.Match[str]) -> None:
    name, position = tag[1], tag.start()
    first = re.match(rf"\s*{_STRING}", tag[2])
    if name in _INCLUDERS:
        for written in re.findall(_STRING, re.split(r"\s(?:with|import|as)\s|,\s*\w+:", tag[2])[0]):
            source.refer("templates.tags", position, _TEMPLATE, re.sub(r"^@\w+/", "", written))
    elif name == "url" and first:
        refer_to_route(source, position, first[1])
    elif name == "static" and first:
        refer_to_asset(source, position, first[1])
    elif name == "load":
        for library in re.findall(r"\w+", tag[2].rpartition(" from ")[2]):
            source.refer("templates.tags", position, _LIBRARY, library)
        return
    elif name not in _BUILT_IN:
        refer_to_helper(source, position, "tag", name)
    if name != "block":
        _read_code(source, text, *tag.span(2))


def _read_code(source: Source, text: str, start: int, end: int) -> None:
    read_expression(source, text, start, end)
    for call in (
        re.compile(_CALL).finditer(text, start, end) if '"' in text[start:end] or "'" in text[start:end] else ()
    ):
        if call[3] or call[1] in ("static", "asset"):
            refer_to_asset(source, call.start(), call[3] or call[2])
        elif call[1] == "include":
            source.refer("templates.tags", call.start(), _TEMPLATE, call[2])
        else:
            refer_to_route(source, call.start(), call[2])
