"""Finds the chains of names in masked Python source."""

import re
from keyword import iskeyword

from foreknow.graph.languages.python.layout import PythonLayout
from foreknow.graph.parse.chains import MAX_CHAIN_LENGTH, UNKNOWN_CHAIN, Chains, PlacedChain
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
_MAX_CACHED_TOKENS = 100_000

# A piece of text's chain, which is empty for a keyword; its length with and without a `(`; whether a `.` starts it.
_Token = tuple[Chain, int, int, bool]
_TOKEN_CACHE: dict[str, _Token] = {}  # most tokens recur


class PythonChains(Chains):
    def __init__(self, source: bytes, code: bytes, layout: PythonLayout, matches: Matches) -> None:
        super().__init__(source)
        self._code = (code.replace(b"\\\n", b"  ") if b"\\" in code else code).decode("latin-1")
        self._partner = layout.partner
        if len(_TOKEN_CACHE) > _MAX_CACHED_TOKENS:
            _TOKEN_CACHE.clear()
        by_end = self.whole = self._by_end
        members, cached_token, position = [], _TOKEN_CACHE.get, 0
        parts = iter(_DOTTED.split(_blank_skipped(self._code, matches)))
        for gap, text in zip(parts, parts, strict=False):
            chain, size, name_length, is_member = cached_token(text) or _parse_token(text)
            position += len(gap)
            if chain:
                by_end[position + name_length] = position, chain
                if is_member:
                    members.append(position + name_length)
            position += size
        for declared in matches.declared.values():
            if declared.end in by_end:
                del by_end[declared.end]
        for end in members:
            if end in by_end:
                dot, tail = by_end[end]
                start, before = self._ending_at(dot) or UNKNOWN_CHAIN
                by_end[end] = (start, before + tail) if len(before) < MAX_CHAIN_LENGTH else (dot, (UNKNOWN, *tail))
        self._ends = list(by_end)

    def _ending_at(self, end: int) -> PlacedChain | None:
        # Most values end in a call.
        if self._code[end - 1 : end] == ")" and (called := self._by_end.get(self._partner.get(end - 1, -1))):
            return called
        return super()._ending_at(end)

    def _opener(self, end: int, closer: str) -> int | None:
        return self._partner.get(end - 1) if closer == ")" else None


def _blank_skipped(code: str, matches: Matches) -> str:
    """The code with spaces in place of the skipped spans."""
    parts: list[str] = []
    position = 0
    for start, end in sorted(matches.skipped):
        if start >= position:
            parts += code[position:start], " " * (end - start)
            position = end
    return "".join([*parts, code[position:]])


def _parse_token(text: str) -> _Token:
    is_member, is_called = text[0] == ".", text[-1] == "("
    plain = text if text.isascii() else text.encode("latin-1").decode("utf-8", "replace")
    if is_member:
        plain = plain[1:].lstrip()
    names = (plain[:-1] if is_called else plain).split(".")
    if iskeyword(names[0]):
        names = [UNKNOWN, *names[1:]] if len(names) > 1 else []
    if names and is_called:
        names.append(CALL)
    token = _TOKEN_CACHE[text] = tuple(names), len(text), len(text) - is_called, is_member
    return token
