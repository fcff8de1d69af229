"""Reads Python's chains of names from its masked text."""

import re
from bisect import bisect_left
from itertools import accumulate, compress, repeat
from keyword import iskeyword
from operator import sub

from foreknow.graph.chains import LONGEST, NOWHERE, Chains
from foreknow.graph.facts import CALL, UNKNOWN, Chain
from foreknow.graph.languages.py.layout import Layout
from foreknow.graph.matches import Matches

# `W` stands for any character of a name, spelled out since that is quicker than `\w`. The pattern starts with one
# set, which lets the search skip ahead.
_DOTTED = re.compile(
    r"""([.A-Z_a-z\x80-\xff]
        (?: (?<=\.) (?<![.\d].) \s*+ (?=W)(?!\d)                      # a member, but not of `...` or of `1.`
          | (?<!W.|\..) (?<!\.) (?:(?!W*+[ ]*=[^=]) | (?<=\x01.)) )  # no keyword argument, but f"{name=}"
        W*+ (?:\.W++)*+ \(?)""".replace("W", r"[0-9A-Z_a-z\x80-\xff]"),
    re.VERBOSE | re.ASCII,
)
_MOST_KEPT = 50_000


class _Spelled(dict[str, Chain]):
    """The chain for each piece of text, since most recur. It is empty for a keyword."""

    def __missing__(self, text: str) -> Chain:
        plain = text if text.isascii() else text.encode("latin-1").decode("utf-8", "replace")
        names = plain.removeprefix(".").lstrip().removesuffix("(").split(".")
        if iskeyword(names[0]):
            names = [UNKNOWN, *names[1:]] if len(names) > 1 else []
        chain = self[text] = (*names, CALL) if names and text[-1] == "(" else tuple(names)
        return chain


_SPELLED = _Spelled()


class PythonChains(Chains):
    def __init__(self, source: bytes, code: bytes, layout: Layout, matches: Matches) -> None:
        super().__init__(source)
        self._code, self._partner = code.replace(b"\\\n", b"  ").decode("latin-1"), layout.partner
        if len(_SPELLED) > _MOST_KEPT:
            _SPELLED.clear()
        # Whole lists at a time, since there are too many names for a loop.
        parts = _DOTTED.split(self._code)
        texts, places = parts[1::2], list(accumulate(map(len, parts)))
        starts, chains = places[:-1:2], list(map(_SPELLED.__getitem__, texts))
        ends = list(map(sub, places[1::2], map(str.endswith, texts, repeat("("))))
        for start, end in matches.skipped:
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            chains[first:last] = [()] * (last - first)
        placed = zip(starts, chains, strict=True)
        by_end = self.whole = self._by_end = dict(compress(zip(ends, placed, strict=True), chains))
        for declared in matches.declared.values():
            by_end.pop(declared.end, None)
        for end in compress(ends, map(str.startswith, texts, repeat("."))):
            if end in by_end:
                dot, own = by_end[end]
                start, before = self._ending_at(dot) or NOWHERE
                by_end[end] = (start, before + own) if len(before) < LONGEST else (dot, (UNKNOWN, *own))
        self._ends = list(by_end)

    def _opener(self, end: int, closer: str) -> int | None:
        return self._partner.get(end - 1) if closer == ")" else None
