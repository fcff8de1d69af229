"""A style sheet reaches those that it uses, and its images and fonts: CSS, Sass and Less, also in a component."""

import re
from collections.abc import Iterable, Iterator

from foreknow.base import paths
from foreknow.graph.conventions.shared.code import targets_of
from foreknow.graph.conventions.shared.nearest import files_ending, nearest
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_SHEET, _ASSET = "sheet", "asset"
_COMMENT = r"(?s)/\*.*?(?:\*/|\Z)|//(?<![:(\"']//)[^\n]*"
_RULES = (
    r"""@(?:use|forward|import|require)\s+(?:\([\w, ]+\)\s*)?"""
    r"""((?:url\(\s*)?(?:["'][^"'\n]+["']\s*,\s*)*["']?[^"'\s;)]+)""",
    r"""composes\s*:[\w\s-]{1,200}\sfrom\s+(["'][^"'\n]+)""",
    r"""@value\s[\w\s,-]{1,200}\sfrom\s+(["'][^"'\n]+)""",
)
_EXTENSIONS = ("scss", "sass", "css", "less", "styl")


def scan(source: Source) -> None:
    for start, end in _style_blocks(source):
        text = blanked(_COMMENT, source.text[start:end])
        for match in (match for rule in _RULES for match in re.finditer(rule, text)):
            for written in re.findall(r"""[^"'\s,]+""", match[1].removeprefix("url(")):
                _refer(source, start + match.start(), _SHEET, written)
        for match in re.finditer(r"""url\(\s*["']?([\w./@~-]{1,200})(?=["')?#])""", text):
            _refer(source, start + match.start(), _ASSET, match[1])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, written = reference.parts
    names = list(_spellings(written, paths.suffix(path))) if what == _SHEET else [written]
    beside = (paths.join(paths.folder(path), name) for name in names)
    if found := next((file for file in beside if file != path and ws.exists(file)), ""):
        return edges_to("file", [(found, "")], reference)
    for name in names if not written.startswith(".") else ():
        # An alias or a load path stands before the rest.
        rest = re.sub(r"^(?:~?@/|~/|\$lib/|/)", "", name)
        is_sure = "/" in rest or (what == _SHEET and written[0] != "~")
        targets = targets_of(ws, path, (f"<{name}",)) if path.endswith((".vue", ".svelte")) else ()
        if targets := targets or nearest(
            path, [(file, "") for file in files_ending(ws, rest) if is_sure and file != path]
        ):
            return edges_to("file", targets, reference)
    return ()


def _refer(source: Source, position: int, what: str, written: str) -> None:
    if re.fullmatch(r"[\w./@~$-]+", written) and "//" not in written:
        source.refer("files.styles", position, what, written)


def _style_blocks(source: Source) -> list[tuple[int, int]]:
    if source.language == "style":
        return [(0, len(source.text))]
    return [match.span(1) for match in re.finditer(r"(?s)<style\b[^<>]*>(.*?)(?:</style|\Z)", source.text)]


def _spellings(written: str, own_extension: str) -> Iterator[str]:
    """The files that Sass and Less try for a name: with an extension, as a partial, and as a folder's index."""
    folder, name = written[: len(written) - len(paths.basename(written))], paths.basename(written)
    if paths.suffix(name) in _EXTENSIONS:
        yield from (written, f"{folder}_{name}")
        return
    for extension in sorted(_EXTENSIONS, key=lambda extension: extension != own_extension):
        yield from (f"{folder}{stem}.{extension}" for stem in (f"_{name}", name, f"{name}/_index", f"{name}/index"))
