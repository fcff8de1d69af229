"""Balances the brackets of a half-edited file by its indentation, so that a type keeps its members."""

import re
from collections import Counter

_CLOSERS = {"{": "}", "(": ")", "[": "]"}
# A comment, a string that may span lines, a character, or a string that its line may leave open.
_NOT_CODE = re.compile(
    r'(//[^\n]*|/\*.*?\*/)|""".*?"""|@\$?"(?:[^"]|"")*"|\'(?:\\[^\n]|[^\'\\\n])\'|"(?:\\[^\n]|[^"\\\n])*("?)', re.DOTALL
)
_BRACKET = re.compile(r"[][(){}]")


def balanced(text: str, before_brace: str = "") -> str:
    """Closes open strings and brackets, and drops spare braces. Every line keeps its number."""
    text = _NOT_CODE.sub(lambda found: _ended(found[0]) if found[2] == "" else found[0], text)
    code = _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " " if found[1] else "_", found[0]), text)
    edits = _Balance(code).edits
    pieces, done = [], 0
    for at, removed, added in sorted(edits, key=lambda edit: edit[0]):
        pieces += [text[done:at], before_brace + added if added == "}" else added]
        done = max(done, at + removed)
    return "".join(pieces) + text[done:]


def _ended(string: str) -> str:
    """What ends a call at the end of an open string is more likely code than text."""
    inside = string.rstrip(");, \t\r")
    return f'{inside}"{string[len(inside) :]}'


class _Balance:
    """Indentation is believed only about a kind of bracket whose count is off."""

    def __init__(self, code: str) -> None:
        self.edits: list[tuple[int, int, str]] = []  # where, how many characters go, and what comes
        self._owed = Counter({closer: code.count(opener) - code.count(closer) for opener, closer in _CLOSERS.items()})
        self._open: list[tuple[str, int | None]] = []  # each closer, with the indent of the next line once known
        self._code = code
        end = 0
        for line in re.finditer(r"^([ \t]*)([^\s#](?:.*\S)?)", code, re.MULTILINE):
            self._dedent(len(line[1].expandtabs(4)), line[2], end)
            for bracket in _BRACKET.finditer(code, line.start(), line.end()):
                self._take(bracket[0], bracket.start(), len(line[1].expandtabs(4)))
            end = line.end()
            if line[2].endswith("."):  # a member that is yet to be typed
                self.edits.append((end - 1, 1, ";"))
        while self._open:
            self._close(end)

    def _dedent(self, indent: int, line: str, end: int) -> None:
        # A line that is no deeper than the block around it does not continue a call.
        body = next((deep for closer, deep in reversed(self._open) if closer == "}"), 0)
        self._open = [
            (closer, deep if deep is not None else indent + (closer != "}" and indent <= (body or 0)))
            for closer, deep in self._open
        ]
        left = sum(indent < (deep or 0) for _, deep in self._open) - (len(line) - len(line.lstrip("})]")))
        while left > 0 and self._owed[self._open[-1][0]] > 0:
            self._close(end)
            left -= 1

    def _take(self, bracket: str, at: int, indent: int) -> None:
        if bracket in _CLOSERS:
            self._open.append((_CLOSERS[bracket], None))
            return
        while self._open and self._open[-1][0] != bracket and self._owed[self._open[-1][0]] > 0:
            self._close(at)
        closer, deep = self._open[-1] if self._open else ("", None)
        if self._owed[bracket] < 0 and (closer != bracket or (bracket == "}" and deep and indent >= deep)):
            self._owed[bracket] += 1
            self.edits.append((at, 1, " "))
        elif closer == bracket:
            self._open.pop()

    def _close(self, at: int) -> None:
        closer, _ = self._open.pop()
        self._owed[closer] -= 1
        self.edits.append((at - (closer != "}" and self._code[at - 1] == ";"), 0, closer))
