"""The brackets and logical lines of masked Python source."""

import re
from collections.abc import Iterator

from foreknow.graph.files.problems import TooSlow
from foreknow.graph.languages.python.mask import FILLER
from foreknow.graph.parse.language_parser import start_timer
from foreknow.graph.parse.matches import Span

_TO_SHAPE = bytes.maketrans(b"[{]}\t\r\f" + bytes(range(128, 256)), b"(())  \n" + b"x" * 128)
_ONE_BRACKET = bytes.maketrans(b")", b"(")
_OPENER = ord("(")
_LEADING_BACKSLASH = rb"(?m)^(?<!\\\n)(?= *\\\n)(?:\\\n)*( *)(?:\\\n *)*"
_ITEM_END = re.compile(r"[(),]")


class PythonLayout:
    """Two views of the source, in which everything keeps its offset.

    In `shape`, all brackets are round and all letters ASCII. `flat` also has `FILLER` for what is inside brackets, so
    each of its lines is a logical line.
    """

    def __init__(self, code: bytes) -> None:
        shape = bytearray(_join_continued_lines(code.translate(_TO_SHAPE)))
        self.partner: dict[int, int] = {}  # each bracket's other half
        flat, unpaired = self._pair_brackets(shape)
        self.is_balanced = not unpaired
        if unpaired:  # as if they were not there, since they would swallow the rest of the file
            for position in unpaired:
                shape[position : position + 1] = b" "
            flat, _ = self._pair_brackets(shape)
        self.shape, self.flat = shape.decode("ascii"), flat.decode("ascii")
        self._is_late = start_timer(code)

    def check_time(self) -> None:
        """Raises `TooSlow` if this file has taken far too long."""
        if self._is_late():
            raise TooSlow

    def until(self, stops: re.Pattern[str], position: int) -> int:
        """The next match of `stops`, skipping brackets that open on the way. `stops` must match both round brackets."""
        self.check_time()  # thousands of clauses in one expression take quadratic time
        while match := stops.search(self.shape, position):
            if match[0] != "(":
                return match.start()
            position = self.partner[match.start()] + 1
        return len(self.shape)

    def items(self, start: int, end: int) -> Iterator[Span]:
        """Yields the spans of the comma-separated items in a range, without surrounding spaces."""
        shape, position = self.shape, start
        while start < end:
            match = _ITEM_END.search(shape, position, end)
            position = match.start() if match else end
            if match and match[0] == "(":
                position = self.partner[position] + 1
                continue
            if item := shape[start:position].strip():
                start = shape.find(item[0], start)
                yield start, start + len(item)
            start = position = position + 1

    def _pair_brackets(self, shape: bytearray) -> tuple[bytearray, list[int]]:
        """Fills `partner`. Returns the flat view, and the positions of the unpaired brackets."""
        flat, partner = shape.copy(), self.partner
        opened: list[int] = []
        strays, view, text, position = [], memoryview(flat), bytes(shape), -1
        for between in text.translate(_ONE_BRACKET).split(b"(")[:-1]:
            position += len(between) + 1
            if text[position] == _OPENER:
                opened.append(position)
            elif opened:
                partner[position] = start = opened.pop()
                partner[start] = position
                if not opened and position - start > 1:
                    view[start + 1 : position] = FILLER * (position - start - 1)
            else:
                strays.append(position)
        return flat, opened + strays


def _join_continued_lines(code: bytes) -> bytes:
    """Joins lines that end in a backslash. A backslash that starts a statement adds nothing to its indentation."""
    if b"\\" not in code:
        return code
    code = re.sub(_LEADING_BACKSLASH, lambda match: match[1].rjust(len(match[0]), b"\n"), code)
    return code.replace(b"\\\n", b"  ")
