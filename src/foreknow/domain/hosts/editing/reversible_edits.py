"""The interface of an edit that set-up can make and undo, and text helpers for its implementations."""

from typing import Protocol

from foreknow.base.errors import ForeknowError
from foreknow.base.named_tuple import NamedTuple

RULES, MCP, HOOKS, COMMIT = "rules", "mcp", "hooks", "commit"


class LeftAlone(ForeknowError):
    """A file cannot be edited safely. The message says why."""


class ReversibleEdit(Protocol):
    """Adds our part to a file's text, or removes it. Both keep all other text, and change nothing when repeated.

    An absent file is "". Both raise `LeftAlone` if the text cannot be edited safely.
    """

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...

    def by_hand(self) -> str:
        """The text that the user should add if the edit is refused."""


class EditTarget(NamedTuple):
    """A file, with the editor of one of our parts in it."""

    path: str  # from the project's root, with `/`
    kind: str  # RULES, MCP, HOOKS or COMMIT
    editor: ReversibleEdit


def newline_of(text: str) -> str:
    """The line end that most of the text's lines have."""
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def append_lines(text: str, lines: str) -> str:
    """The text with the lines added after a blank one. A missing final line end stays missing, so `cut` can undo it."""
    newline = newline_of(text)
    lines = lines.replace("\n", newline)
    if not text or text.endswith("\n"):
        return text + (newline if text else "") + lines
    return text + 2 * newline + lines.removesuffix(newline)


def cut(text: str, start: int, end: int) -> str:
    """The text without the whole lines from `start` to `end`, and without the blank line that set them apart."""
    newline, before, after = newline_of(text), text[:start], text[end:]
    if not text[:end].endswith("\n"):
        return before.removesuffix(newline).removesuffix(newline)
    if not before:
        return after.removeprefix(newline)
    follows_blank_line = before == newline or before.endswith("\n" + newline)
    return (
        before.removesuffix(newline) + after if follows_blank_line and after[:1] in ("", "\r", "\n") else before + after
    )
