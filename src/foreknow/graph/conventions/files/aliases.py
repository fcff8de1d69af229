"""The aliases in a configuration of webpack, Vite, Rollup, Babel, SvelteKit or Jest, read without running it."""

import re
from collections.abc import Iterator

from foreknow.graph.languages.javascript.aliases import ALIAS
from foreknow.graph.parse.matches import Span
from foreknow.graph.parse.source import Source

_KEY = r"""\s*(?:["']([^"'\n]+)["']|([\w$]+))\s*:"""
_STRING = r"""["'`](?:\$\{\w+\}/?)?([^"'`\n]*)["'`]"""


def scan(source: Source) -> None:
    for key, (start, end) in _entries(source):
        pieces = re.findall(_STRING, source.text[start:end])
        target = "/".join(piece.removeprefix("<rootDir>").removesuffix("$1") for piece in pieces)
        name = re.sub(r"^\^|/?\(\.[*+]\)\$?$|\$$|\\|/\*$", "", key).rstrip("/")
        is_package = source.text[start:end].strip()[:1] in "'\"" and not re.match(r"\.|/|src\b", target)
        if pieces and not is_package and re.fullmatch(r"[\w@~#$./-]+", name) and re.fullmatch(r"[\w@./*-]*", target):
            source.register(ALIAS, "", name, target.removesuffix("/*"))


def _entries(source: Source) -> Iterator[tuple[str, Span]]:
    """Each alias, with the span of the expression that gives its target."""
    text, key = source.text, re.compile(_KEY)
    for opening in source.matches(r"""(?:alias|moduleNameMapper)["']?\s*(?:[:=(]\s*(?:\{\s*entries:\s*)?)[{\[]"""):
        for start, end in source.brackets.items(opening.end() - 1):
            if text[start] == "{":  # { find: "x", replacement: y }
                fields = {
                    name[2]: (name.end(), b) for a, b in source.brackets.items(start) if (name := key.match(text, a, b))
                }
                found = re.search(_STRING, text[slice(*fields.get("find", (0, 0)))])
                if found and "replacement" in fields:
                    yield found[1], fields["replacement"]
            elif name := key.match(text, start, end):
                yield name[1] or name[2], (name.end(), end)
    for assigned in source.matches(r"""alias(?:\[["']([^"'\n]+)["']\] *=|\.(\w+) *=|\.set\(["']([^"'\n]+)["'],)(.*)"""):
        yield assigned[1] or assigned[2] or assigned[3], assigned.span(4)
