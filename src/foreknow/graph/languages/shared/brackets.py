"""Repairs the brackets of a half-edited file from its indentation, so that a type keeps its members.

This works on the text, for Java, Kotlin and C#. `unclosed` does the same job from a syntax tree's tokens.
"""

import re
from collections import Counter

_CLOSERS = {"{": "}", "(": ")", "[": "]"}
# A comment, a string that may span lines, a character, or a string that its line may leave open.
_NOT_CODE = re.compile(
    r'(//[^\n]*|/\*.*?\*/)|""".*?"""|@\$?"(?:[^"]|"")*"|\'(?:\\[^\n]|[^\'\\\n])\'|"(?:\\[^\n]|[^"\\\n])*("?)', re.DOTALL
)
_BRACKET = re.compile(r"[][(){}]")


def balance_brackets(text: str, before_brace: str = "") -> str:
    """The text with open strings and brackets closed, and spare braces dropped. Every line keeps its number."""
    text = _NOT_CODE.sub(lambda match: _close_string(match[0]) if match[2] == "" else match[0], text)
    code = _NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " " if match[1] else "_", match[0]), text)
    edits = _BracketRepair(code).edits
    pieces, copied_to = [], 0
    for position, removed, added in sorted(edits, key=lambda edit: edit[0]):
        pieces += [text[copied_to:position], before_brace + added if added == "}" else added]
        copied_to = max(copied_to, position + removed)
    return "".join(pieces) + text[copied_to:]


def _close_string(string: str) -> str:
    """Adds the closing quote. It goes before any trailing `);`, which is more likely code than text."""
    inside = string.rstrip(");, \t\r")
    return f'{inside}"{string[len(inside) :]}'


class _BracketRepair:
    """Works out the `edits` that balance the code.

    Indentation is used only for a kind of bracket whose count is off.
    """

    def __init__(self, code: str) -> None:
        self.edits: list[tuple[int, int, str]] = []  # position, number of characters to remove, text to insert
        self._missing = Counter(
            {closer: code.count(opener) - code.count(closer) for opener, closer in _CLOSERS.items()}
        )
        self._open: list[tuple[str, int | None]] = []  # each closer, with the indent of the next line once known
        self._code = code
        end = 0
        for line in re.finditer(r"^([ \t]*)([^\s#](?:.*\S)?)", code, re.MULTILINE):
            self._close_dedented(len(line[1].expandtabs(4)), line[2], end)
            for bracket in _BRACKET.finditer(code, line.start(), line.end()):
                self._read_bracket(bracket[0], bracket.start(), len(line[1].expandtabs(4)))
            end = line.end()
            if line[2].endswith("."):  # a member that is yet to be typed
                self.edits.append((end - 1, 1, ";"))
        while self._open:
            self._close(end)

    def _close_dedented(self, indent: int, line: str, end: int) -> None:
        """Closes, at `end`, the brackets that this line's indentation shows to have ended."""
        # A line that is no deeper than the block around it does not continue a call.
        body = next((body_indent for closer, body_indent in reversed(self._open) if closer == "}"), 0)
        self._open = [
            (closer, body_indent if body_indent is not None else indent + (closer != "}" and indent <= (body or 0)))
            for closer, body_indent in self._open
        ]
        leading_closers = len(line) - len(line.lstrip("})]"))
        to_close = sum(indent < (body_indent or 0) for _, body_indent in self._open) - leading_closers
        while to_close > 0 and self._missing[self._open[-1][0]] > 0:
            self._close(end)
            to_close -= 1

    def _read_bracket(self, bracket: str, position: int, indent: int) -> None:
        if bracket in _CLOSERS:
            self._open.append((_CLOSERS[bracket], None))
            return
        while self._open and self._open[-1][0] != bracket and self._missing[self._open[-1][0]] > 0:
            self._close(position)
        closer, body_indent = self._open[-1] if self._open else ("", None)
        is_misplaced = closer != bracket or (bracket == "}" and body_indent and indent >= body_indent)
        if self._missing[bracket] < 0 and is_misplaced:
            self._missing[bracket] += 1
            self.edits.append((position, 1, " "))
        elif closer == bracket:
            self._open.pop()

    def _close(self, position: int) -> None:
        closer, _ = self._open.pop()
        self._missing[closer] -= 1
        self.edits.append((position - (closer != "}" and self._code[position - 1] == ";"), 0, closer))
