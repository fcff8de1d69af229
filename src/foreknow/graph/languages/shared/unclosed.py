"""Closes the blocks that a half-written file leaves open, where its indentation says that they end.

Otherwise all that follows is read as part of the open block, and gets the wrong qualified name.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING

from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import Facts
from foreknow.graph.parse.syntax import Syntax

if TYPE_CHECKING:
    from tree_sitter import Node

BRACKETS = {"{": "}", "(": ")", "[": "]"}
_LABELS = ("case ", "default", "when ", "else", "elsif", "rescue", "ensure", "public:", "private:", "protected:")


class _Mended(str):
    """Text that has had its one try."""


class _Block:
    def __init__(self, closer: str, least: int) -> None:
        self.closer = closer
        self.least = least
        self.indent: int | None = None  # of its body


def read_closed(syntax: Syntax, root: "Node", text: str, closers: Mapping[str, str] = BRACKETS) -> Facts | None:
    """For `refine`: the facts of the file with its blocks closed, or None if none was open."""
    if not root.has_error or isinstance(text, _Mended):
        return None
    tokens = list(_tokens(root))
    lines = [*text.split("\n"), ""]
    found = list(_ends(tokens, lines, closers))
    for row, closer in reversed(found):
        lines[row] = f"{closer}; {lines[row]}"
    if not found:
        return None
    return extract(syntax, _Mended("\n".join(lines)))._replace(broken=True)


def _ends(tokens: list[tuple[str, int]], lines: list[str], closers: Mapping[str, str]) -> Iterator[tuple[int, str]]:
    """Each missing closer, with the row before whose text it belongs."""
    missing = Counter(closers[kind] for kind, _ in tokens if kind in closers) - Counter(kind for kind, _ in tokens)
    blocks: list[_Block] = []
    last, indent = -1, 0
    for kind, row in tokens:
        is_closer = kind in closers.values()
        if row != last and row < len(lines):
            last, written = row, lines[row].strip()
            indent = len(lines[row]) - len(lines[row].lstrip())
            for block in takewhile(lambda block: block.indent is None, reversed(blocks)):
                block.indent = max(indent, block.least)
            is_label = written.startswith(_LABELS) or written.endswith(":")
            # A closer stands to the left of its own body, but not of the body around that.
            while not is_label and len(blocks) > is_closer and (blocks[-1 - is_closer].indent or 0) > indent:
                if missing[blocks[-1].closer] <= 0:
                    break
                missing[blocks[-1].closer] -= 1
                yield row, blocks.pop().closer
        if kind in closers:
            blocks.append(_Block(closers[kind], 0 if kind == "{" else indent + 1))
        elif is_closer and blocks:
            blocks.pop()
    yield from ((len(lines) - 1, closer) for closer in missing.elements())


def _tokens(root: "Node") -> Iterator[tuple[str, int]]:
    """The kind and row of each token that was written. A keyword that opens no block has no kind."""
    waiting = [(root, "")]
    while waiting:
        node, parent = waiting.pop()
        if node.child_count and "string" not in node.type:
            waiting += [(child, node.type) for child in reversed(node.children)]
        elif not node.is_missing and "comment" not in node.type:
            yield "" if node.is_named or parent.endswith("_modifier") else node.type, node.start_point[0]
