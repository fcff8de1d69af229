"""Reads Python's chains of names from its masked text."""

import re
from keyword import iskeyword

from foreknow.graph.languages.python.layout import Layout
from foreknow.graph.parse.chains import LONGEST, NOWHERE, Chains, Placed
from foreknow.graph.parse.facts import CALL, UNKNOWN, Chain
from foreknow.graph.parse.matches import Matches

# `W` stands for the characters of a name, spelled out since that is quicker than `\w`. The pattern starts with one
# set, which lets the search skip ahead.
_DOTTED = re.compile(
    r"""([.A-Z_a-z\x80-\xff]
        (?: (?<![W.].) (?<!\.) [W]*+ (?![ ]*+=[^=])       # a name, but no keyword argument
          | (?<=\.) (?<![.\d].) \s*+ (?!\d) [W]++         # a member, but not of `...` or of `1.`
          | (?<=\x01[^.]) [W]*+ )                         # as in f"{name=}"
        (?:\.[W]++)*+ \(?)""".replace("W", r"0-9A-Z_a-z\x80-\xff"),
    re.VERBOSE | re.ASCII,
)
_MOST_KEPT = 100_000

# A piece of text's chain, which is empty for a keyword; its length with and without a `(`; whether a `.` starts it.
_Spelling = tuple[Chain, int, int, bool]
_SPELLED: dict[str, _Spelling] = {}  # most recur


class PythonChains(Chains):
    def __init__(self, source: bytes, code: bytes, layout: Layout, matches: Matches) -> None:
        super().__init__(source)
        self._code = (code.replace(b"\\\n", b"  ") if b"\\" in code else code).decode("latin-1")
        self._partner = layout.partner
        if len(_SPELLED) > _MOST_KEPT:
            _SPELLED.clear()
        by_end = self.whole = self._by_end
        members, spelled, at = [], _SPELLED.get, 0
        parts = iter(_DOTTED.split(_blanked(self._code, matches)))
        for gap, text in zip(parts, parts, strict=False):
            chain, size, named, is_member = spelled(text) or _spell(text)
            at += len(gap)
            if chain:
                by_end[at + named] = at, chain
                if is_member:
                    members.append(at + named)
            at += size
        for declared in matches.declared.values():
            if declared.end in by_end:
                del by_end[declared.end]
        for end in members:
            if end in by_end:
                dot, own = by_end[end]
                start, before = self._ending_at(dot) or NOWHERE
                by_end[end] = (start, before + own) if len(before) < LONGEST else (dot, (UNKNOWN, *own))
        self._ends = list(by_end)

    def _ending_at(self, end: int) -> Placed | None:
        # Most values end in a call.
        if self._code[end - 1 : end] == ")" and (called := self._by_end.get(self._partner.get(end - 1, -1))):
            return called
        return super()._ending_at(end)

    def _opener(self, end: int, closer: str) -> int | None:
        return self._partner.get(end - 1) if closer == ")" else None


def _blanked(code: str, matches: Matches) -> str:
    parts: list[str] = []
    at = 0
    for start, end in sorted(matches.skipped):
        if start >= at:
            parts += code[at:start], " " * (end - start)
            at = end
    return "".join([*parts, code[at:]])


def _spell(text: str) -> _Spelling:
    is_member, is_called = text[0] == ".", text[-1] == "("
    plain = text if text.isascii() else text.encode("latin-1").decode("utf-8", "replace")
    if is_member:
        plain = plain[1:].lstrip()
    names = (plain[:-1] if is_called else plain).split(".")
    if iskeyword(names[0]):
        names = [UNKNOWN, *names[1:]] if len(names) > 1 else []
    if names and is_called:
        names.append(CALL)
    spelling = _SPELLED[text] = tuple(names), len(text), len(text) - is_called, is_member
    return spelling
