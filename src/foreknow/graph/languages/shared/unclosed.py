"""Closes the blocks that a half-written file leaves open, at the places where its indentation says that they end.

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


class _RepairedText(str):
    """Marks text that has been repaired once, so that it is not repaired again."""


class _Block:
    def __init__(self, closer: str, min_indent: int) -> None:
        self.closer = closer
        self.min_indent = min_indent
        self.indent: int | None = None  # of its body


def extract_with_blocks_closed(
    syntax: Syntax, root: "Node", text: str, closers: Mapping[str, str] = BRACKETS
) -> Facts | None:
    """The facts of the file after closing its open blocks, or None if none was open. Call it from `refine`."""
    if not root.has_error or isinstance(text, _RepairedText):
        return None
    tokens = list(_tokens(root))
    lines = [*text.split("\n"), ""]
    missing = list(_missing_closers(tokens, lines, closers))
    for row, closer in reversed(missing):
        lines[row] = f"{closer}; {lines[row]}"
    if not missing:
        return None
    return extract(syntax, _RepairedText("\n".join(lines)))._replace(broken=True)


def _missing_closers(
    tokens: list[tuple[str, int]], lines: list[str], closers: Mapping[str, str]
) -> Iterator[tuple[int, str]]:
    """Yields each missing closer with the row at whose start it belongs."""
    missing = Counter(closers[kind] for kind, _ in tokens if kind in closers) - Counter(kind for kind, _ in tokens)
    blocks: list[_Block] = []
    last_row, indent = -1, 0
    for kind, row in tokens:
        is_closer = kind in closers.values()
        if row != last_row and row < len(lines):
            last_row, line = row, lines[row].strip()
            indent = len(lines[row]) - len(lines[row].lstrip())
            for block in takewhile(lambda block: block.indent is None, reversed(blocks)):
                block.indent = max(indent, block.min_indent)
            is_label = line.startswith(_LABELS) or line.endswith(":")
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
    """Yields the kind and row of each token in the source.

    The kind is empty for names, literals and modifier keywords.
    """
    stack = [(root, "")]
    while stack:
        node, parent = stack.pop()
        if node.child_count and "string" not in node.type:
            stack += [(child, node.type) for child in reversed(node.children)]
        elif not node.is_missing and "comment" not in node.type:
            yield "" if node.is_named or parent.endswith("_modifier") else node.type, node.start_point[0]
