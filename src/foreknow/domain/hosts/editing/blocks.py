"""Edits a block of lines between two marker comments, in a file that is otherwise the user's."""

import re

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone, append_lines, cut, newline_of

BEGIN, END = "foreknow:begin", "foreknow:end"
_MARKER = re.compile(r"^[ \t]*(?:<!--|#) foreknow:(begin|end)\b(.*)\n?", re.MULTILINE)
_READ_LIMIT = 32 * 1024  # bytes; some tools read no more of AGENTS.md, so in a longer file our block goes first


class Span(NamedTuple):
    start: int
    end: int
    label: str  # what follows the first marker on its line


def find(text: str) -> Span | None:
    """Where our block is, or None. Raises `LeftAlone` if the markers do not form one pair."""
    marks = list(_MARKER.finditer(text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != ["begin", "end"]:
        raise LeftAlone(f"it must have one {BEGIN} line and then one {END} line, or neither")
    return Span(marks[0].start(), marks[1].end(), marks[0][2].strip().removesuffix("-->").strip())


def with_hash_markers(lines: str, indent: str = "") -> str:
    """The lines as a block for a shell script or YAML."""
    return "".join(f"{indent}{line}\n" for line in (f"# {BEGIN}", *lines.splitlines(), f"# {END}"))


def insert(text: str, offset: int, block: str) -> str:
    """The text with the block at `offset`, which is the start of a line or the end of the file."""
    if offset and text[offset - 1] != "\n":
        block = "\n" + block.removesuffix("\n")
    return text[:offset] + block.replace("\n", newline_of(text)) + text[offset:]


def remove(text: str) -> str:
    """The text without our block. It undoes `insert`."""
    if (span := find(text)) is None:
        return text
    before = text[: span.start]
    return before + text[span.end :] if text[span.end - 1] == "\n" else before.removesuffix(newline_of(text))


class MarkdownBlock(NamedTuple):
    """Our block in a Markdown file. A block that is there already is updated in place."""

    body: str
    label: str = ""
    equivalent: str = ""  # a pattern; if the user's text matches it, the block is not needed

    def add(self, text: str) -> str:
        newline, block = newline_of(text), self.by_hand()
        if span := find(text):
            old = text[span.start : span.end]
            if old.split() == block.split():  # a formatter may wrap the lines as it likes
                return text
            block = block if old.endswith("\n") else block.rstrip()
            return text[: span.start] + block.replace("\n", newline) + text[span.end :]
        if self.equivalent and re.search(self.equivalent, text):
            return text
        if len((text + block).encode("utf-8", "replace")) > _READ_LIMIT and not text.startswith("---"):
            return (block + "\n").replace("\n", newline) + text
        return append_lines(text, block)

    def remove(self, text: str) -> str:
        span = find(text)
        return cut(text, span.start, span.end) if span else text

    def by_hand(self) -> str:
        return f"<!-- {f'{BEGIN} {self.label}'.strip()} -->\n\n{self.body}\n\n<!-- {END} -->\n"


class WholeFile(NamedTuple):
    """A file that is wholly ours. An existing one that contains `marker` is accepted, and kept as the user's."""

    content: str
    marker: str

    def add(self, text: str) -> str:
        if text.strip() and self.marker not in text:
            raise LeftAlone("it holds something else")
        return text if text.strip() else self.content

    def remove(self, text: str) -> str:
        return "" if text.split() == self.content.split() else text

    def by_hand(self) -> str:
        return self.content
