"""Takes code out of its wrapping: a script with only a shebang, a notebook, or a template. Lines keep their numbers."""

import json
import re
from collections.abc import Iterable, Iterator

from foreknow.base.documents import as_dict, parse_json
from foreknow.graph.files.file_types import language_of
from foreknow.graph.languages.registry import syntax_of
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import Facts, Reference
from foreknow.graph.parse.source import blanked

Piece = tuple[int, str]  # code, and its position in the file

_INTERPRETERS = {
    "py": r"python[\d.]*|pypy\d*|uv",
    "js": r"node|nodejs|bun|zx",
    "ts": r"deno|tsx|ts-node",
    "rb": r"ruby",
    "php": r"php[\d.]*",
}
_ERB = r"(?s)<%(?![%#])[=-]{0,2}((?:[^%<]++|%(?!>)|<(?!%))*+)%>"
_BLADE_INERT = r"(?s)\{\{--.*?(?:--\}\}|\Z)|@verbatim.*?(?:@endverbatim|\Z)"
_BLADE = (
    r"(?s)(?<!@)\{\{((?:[^{}]++|\{(?!\{)|\}(?!\}))*+)\}\}|\{!!((?:[^!{]++|!(?!!\})|\{(?!!!))*+)!!\}"
    r"|(?:@php(?!\s*\()|<\?php)(.*?)(?:@endphp|\?>|\Z)"
    r"|(?<![\w@])@(?!media|supports)\w+ ?(\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\))"
)
_FRONT_MATTER = r"(?s)\A\s*---\n(.*?)\n---"
_SCRIPT_TAG = r"(?s)<script\b[^<>]*>(.*?)(?:</script>|\Z)"
_FENCE = r"(?ms)^```.*?(?:^```|\Z)"
_MDX_IMPORT = r"""(?m)^import\s(?:[\w\s{},*$]{0,500}\sfrom\s*)?["'][^"'\n]+["']"""


def unwrap(file_format: str, text: str) -> tuple[str, str, Facts] | None:
    """The language, text and facts of the code in a file; None if it has none that the graph reads.

    Only a script keeps its definitions and syntax errors. Elsewhere the code is in pieces, which nothing can import.
    """
    suffix, code = _code_of(file_format, text)
    if not suffix or not code.strip():
        return None
    facts = extract(syntax_of(f".{suffix}"), code)
    if file_format != "script":
        references = [entry._replace(context="", owners=("",)) for entry in facts.references]
        if file_format in ("astro", "mdx"):  # the markup uses what is imported
            references += [Reference("", (entry.alias,), entry.line, ("",)) for entry in facts.imports if entry.alias]
        facts = Facts("", [], facts.imports, references, False)
    return language_of(f".{suffix}") or "", code, facts


def _code_of(file_format: str, text: str) -> tuple[str, str]:
    """The usual extension of the code's language, and the code."""
    if file_format == "script":
        line = text[:200].partition("\n")[0] if text.startswith("#!") else ""
        named = (suffix for suffix, names in _INTERPRETERS.items() if re.search(rf"[/ ](?:{names})(?:\s|$)", line))
        return next(named, "") if line else "", text
    if file_format == "notebook":
        return "py", _in_place(text, _notebook_lines(text), "")
    if file_format == "builder":
        return "rb", text
    if file_format == "erb":
        pieces = [(match.start(1), match[1].rstrip("-")) for match in re.finditer(_ERB, text)]
        return "rb", _in_place(text, pieces, ";")
    if file_format == "blade":
        return "php", "<?php " + _in_place(text, _blade_pieces(text), ";")
    if file_format == "astro":
        blocks = (*re.finditer(_FRONT_MATTER, text), *re.finditer(_SCRIPT_TAG, text))
        return "ts", _in_place(text, [(match.start(1), match[1]) for match in blocks], ";")
    imports = re.finditer(_MDX_IMPORT, blanked(_FENCE, text))
    return "js", _in_place(text, [(match.start(), match[0]) for match in imports], ";")


def _in_place(text: str, pieces: Iterable[Piece], ending: str) -> str:
    """The pieces, each on the line where it stands in the text, or else on the first free one."""
    parts: list[str] = []
    position, lines_ahead = 0, 0
    for start, code in pieces:
        lines_ahead -= text.count("\n", position, start)
        parts += "\n" * -lines_ahead, code, ending
        position, lines_ahead = max(position, start), max(0, lines_ahead) + code.count("\n")
    return "".join(parts)


def _blade_pieces(text: str) -> Iterator[Piece]:
    for match in re.finditer(_BLADE, blanked(_BLADE_INERT, text)):
        group = match.lastindex or 0
        if text.endswith('action="', 0, match.start()) and match[group].lstrip().startswith("url("):
            continue  # only the markup tells the form's method
        yield (
            match.start(group),
            "list_" + match[4].replace(" as ", ", ").replace("=>", ",") if match[4] else match[group],
        )


def _notebook_lines(text: str) -> Iterator[Piece]:
    """The lines of a Python notebook's code cells, without magics and shell commands."""
    notebook = parse_json(text)
    kernel = as_dict(as_dict(notebook.get("metadata")).get("kernelspec"))
    cells = notebook.get("cells")
    if not isinstance(cells, list) or str(kernel.get("language", "python")).lower() != "python":
        return
    position = 0
    for cell in map(as_dict, cells):
        written = cell.get("source") if cell.get("cell_type") == "code" else None
        lines = [line for line in (written if isinstance(written, list) else [written]) if isinstance(line, str)]
        if lines and re.match(r"%%(?!time|capture)", lines[0]):
            continue
        position = max(position, text.find('"source"', position)) if lines else position
        for line in lines:
            # Only a near match counts, so that a line that is escaped in another way costs no search to the end.
            position = max(position, text.find(json.dumps(line, ensure_ascii=False), position, position + 1_000_000))
            yield position, re.sub(r"(?m)^([ \t]*)[%!?].*", r"\1pass", line).removesuffix("\n") + "\n"
