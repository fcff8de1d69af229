"""Splits the arguments of a call, or the items of a list, in any language."""

import re

from foreknow.graph.parse.literals import token_patterns
from foreknow.graph.parse.matches import Span


class Brackets:
    """The brackets of one text. Each is read once, however many calls around it are asked for."""

    def __init__(self, language: str, text: str) -> None:
        comments, strings = token_patterns(language)
        self._token = re.compile(rf"{comments}|{strings}|([][(){{}},])", re.DOTALL)
        self._lead = re.compile(rf"(?:\s++|(?![\"'])(?:{comments}))*+", re.DOTALL)
        self._text = text
        self._cuts: dict[int, list[int]] = {}  # for an opening bracket, its commas and then its closing bracket

    def end(self, opening: int) -> int:
        """The position after the bracket that closes this one; the text's end if none does."""
        return self._cuts_of(opening)[-1] + 1

    def items(self, opening: int) -> list[Span]:
        """The spans between the commas of a bracket, without the spaces and comments before them."""
        spans, start = [], opening + 1
        for cut in self._cuts_of(opening):
            lead = self._lead.match(self._text, start, cut)
            if lead and lead.end() < cut:
                spans.append((lead.end(), cut))
            start = cut + 1
        return spans

    def _cuts_of(self, opening: int) -> list[int]:
        if opening not in self._cuts:
            open_cuts = [self._cuts.setdefault(opening, [])]
            for token in self._token.finditer(self._text, opening + 1):
                if (mark := token[1]) is None:
                    continue
                if mark in "([{":
                    open_cuts.append([])
                    self._cuts[token.start()] = open_cuts[-1]
                    continue
                (open_cuts[-1] if mark == "," else open_cuts.pop()).append(token.start())
                if not open_cuts:
                    break
            for unclosed in open_cuts:
                unclosed.append(len(self._text))
        return self._cuts[opening]
