"""The brackets and logical lines of masked Python source."""

import re
from collections.abc import Iterator

from foreknow.graph.files.problems import TooSlow
from foreknow.graph.languages.python.mask import FILLER
from foreknow.graph.parse.language_parser import patience
from foreknow.graph.parse.matches import Span

_PLAINER = bytes.maketrans(b"[{]}\t\r\f" + bytes(range(128, 256)), b"(())  \n" + b"x" * 128)
_ONE_BRACKET = bytes.maketrans(b")", b"(")
_OPENER = ord("(")
_LEADING_BACKSLASH = rb"(?m)^(?<!\\\n)(?= *\\\n)(?:\\\n)*( *)(?:\\\n *)*"
_ITEM_END = re.compile(r"[(),]")


class Layout:
    """Two views of the source, in which everything keeps its offset.

    In `shape`, all brackets are round and all letters ASCII. `flat` also has `FILLER` for what is inside brackets, so
    each of its lines is a logical line.
    """

    def __init__(self, code: bytes) -> None:
        shape = bytearray(_joined(code.translate(_PLAINER)))
        self.partner: dict[int, int] = {}  # each bracket's other half
        flat, unpaired = self._pair(shape)
        self.is_balanced = not unpaired
        if unpaired:  # as if they were not there, since they would swallow the rest of the file
            for at in unpaired:
                shape[at : at + 1] = b" "
            flat, _ = self._pair(shape)
        self.shape, self.flat = shape.decode("ascii"), flat.decode("ascii")
        self._is_late = patience(code)

    def check_time(self) -> None:
        if self._is_late():
            raise TooSlow

    def until(self, stops: re.Pattern[str], at: int) -> int:
        """Where `stops` next matches outside of brackets that open on the way. It must also match any bracket."""
        self.check_time()  # thousands of clauses in one expression take quadratic time
        while match := stops.search(self.shape, at):
            if match[0] != "(":
                return match.start()
            at = self.partner[match.start()] + 1
        return len(self.shape)

    def items(self, start: int, end: int) -> Iterator[Span]:
        """What commas separate, without the spaces around it."""
        shape, at = self.shape, start
        while start < end:
            match = _ITEM_END.search(shape, at, end)
            at = match.start() if match else end
            if match and match[0] == "(":
                at = self.partner[at] + 1
                continue
            if item := shape[start:at].strip():
                start = shape.find(item[0], start)
                yield start, start + len(item)
            start = at = at + 1

    def _pair(self, shape: bytearray) -> tuple[bytearray, list[int]]:
        flat, partner = shape.copy(), self.partner
        opened: list[int] = []
        strays, view, text, at = [], memoryview(flat), bytes(shape), -1
        for between in text.translate(_ONE_BRACKET).split(b"(")[:-1]:
            at += len(between) + 1
            if text[at] == _OPENER:
                opened.append(at)
            elif opened:
                partner[at] = start = opened.pop()
                partner[start] = at
                if not opened and at - start > 1:
                    view[start + 1 : at] = FILLER * (at - start - 1)
            else:
                strays.append(at)
        return flat, opened + strays


def _joined(code: bytes) -> bytes:
    """Joins the lines that end in a backslash. One that starts a statement adds nothing to its indentation."""
    if b"\\" not in code:
        return code
    code = re.sub(_LEADING_BACKSLASH, lambda match: match[1].rjust(len(match[0]), b"\n"), code)
    return code.replace(b"\\\n", b"  ")
