"""The unit of set-up: something that can be added to one file's text, and taken out again."""

from typing import NamedTuple, Protocol

from foreknow.base.errors import ForeknowError

RULES, MCP, HOOKS, COMMIT = "rules", "mcp", "hooks", "commit"


class LeftAlone(ForeknowError):
    """A file cannot be edited safely. The message says why."""


class ReversibleEdit(Protocol):
    """Both edits keep all other text as it is, and change nothing when repeated. An absent file is ""."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...

    def by_hand(self) -> str:
        """What a person would add."""


class Target(NamedTuple):
    path: str  # from the project's root, with `/`
    kind: str
    piece: ReversibleEdit


def newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def appended(text: str, lines: str) -> str:
    """Adds lines after a blank one. A file without a last line end stays so, which lets `cut` restore it."""
    newline = newline_of(text)
    lines = lines.replace("\n", newline)
    if not text or text.endswith("\n"):
        return text + (newline if text else "") + lines
    return text + 2 * newline + lines.removesuffix(newline)


def cut(text: str, start: int, end: int) -> str:
    """Takes out whole lines, with the blank line that set them apart."""
    newline, before, after = newline_of(text), text[:start], text[end:]
    if not text[:end].endswith("\n"):
        return before.removesuffix(newline).removesuffix(newline)
    if not before:
        return after.removeprefix(newline)
    is_spare = before == newline or before.endswith("\n" + newline)
    return before.removesuffix(newline) + after if is_spare and after[:1] in ("", "\r", "\n") else before + after
