"""Lines between two marker comments, in a file that is otherwise the user's."""

import re
from typing import NamedTuple

from foreknow.domain.hosts.reversible_edits import LeftAlone, appended, cut, newline_of

BEGIN, END = "foreknow:begin", "foreknow:end"
_MARKER = re.compile(r"^[ \t]*(?:<!--|#) foreknow:(begin|end)\b(.*)\n?", re.MULTILINE)
_CODEX_READS = 32 * 1024  # bytes of AGENTS.md


class Span(NamedTuple):
    start: int
    end: int
    label: str  # what follows the first marker on its line


def find(text: str) -> Span | None:
    marks = list(_MARKER.finditer(text))
    if not marks:
        return None
    if [mark[1] for mark in marks] != ["begin", "end"]:
        raise LeftAlone(f"it must have one {BEGIN} line and then one {END} line, or neither")
    return Span(marks[0].start(), marks[1].end(), marks[0][2].strip().removesuffix("-->").strip())


def commented(lines: str, indent: str = "") -> str:
    """A block for a shell script or YAML."""
    return "".join(f"{indent}{line}\n" for line in (f"# {BEGIN}", *lines.splitlines(), f"# {END}"))


def put_at(text: str, at: int, block: str) -> str:
    """`at` starts a line, or ends a file whose last line has no end."""
    if at and text[at - 1] != "\n":
        block = "\n" + block.removesuffix("\n")
    return text[:at] + block.replace("\n", newline_of(text)) + text[at:]


def taken_out(text: str) -> str:
    """Undoes `put_at`."""
    if (span := find(text)) is None:
        return text
    before = text[: span.start]
    return before + text[span.end :] if text[span.end - 1] == "\n" else before.removesuffix(newline_of(text))


class Markdown(NamedTuple):
    body: str
    label: str = ""
    needless_after: str = ""  # a pattern: the user's own text that does the same

    def add(self, text: str) -> str:
        newline, block = newline_of(text), self.by_hand()
        if span := find(text):
            old = text[span.start : span.end]
            if old.split() == block.split():  # a formatter may wrap the lines as it likes
                return text
            block = block if old.endswith("\n") else block.rstrip()
            return text[: span.start] + block.replace("\n", newline) + text[span.end :]
        if self.needless_after and re.search(self.needless_after, text):
            return text
        if len((text + block).encode("utf-8", "replace")) > _CODEX_READS and not text.startswith("---"):
            return (block + "\n").replace("\n", newline) + text
        return appended(text, block)

    def remove(self, text: str) -> str:
        span = find(text)
        return cut(text, span.start, span.end) if span else text

    def by_hand(self) -> str:
        return f"<!-- {f'{BEGIN} {self.label}'.strip()} -->\n\n{self.body}\n\n<!-- {END} -->\n"


class WholeFile(NamedTuple):
    """A file of our own name. One that is there already, and does the same, is the user's."""

    content: str
    sign: str

    def add(self, text: str) -> str:
        if text.strip() and self.sign not in text:
            raise LeftAlone("it holds something else")
        return text if text.strip() else self.content

    def remove(self, text: str) -> str:
        return "" if text.split() == self.content.split() else text

    def by_hand(self) -> str:
        return self.content
