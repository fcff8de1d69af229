"""The names that Python's parameters, targets and expressions bind."""

import re
from collections.abc import Iterator
from keyword import iskeyword

from foreknow.graph.languages.python.layout import Layout
from foreknow.graph.parse.matches import Declared, Matches, Span

_NAME = re.compile(r"[A-Za-z_]\w*")
_PARAMETER = re.compile(r"(\**)\s*([A-Za-z_]\w*)\s*(:)?")
_TYPE_END = re.compile(r"[(),=]")
_CLOSER = re.compile(r"[()]")
_IN = re.compile(r"[()]|\bin\b")
_GUARD = re.compile(r"[():]|\bif\b")
_CAPTURE = re.compile(r"(?<![\w.])[A-Za-z_]\w*+(?!\s*[.(=])")
_COLON = re.compile(r"[():]")
_END = re.compile(r"[(),:;]|\b(?:for|async|lambda)\b")
_PRIMARY_END = re.compile(r"[^\w.\x01]")
# Each starts with its text, which makes the search quick.
_FOR = re.compile(r"for(?<!\wfor)\b")
_LAMBDA = re.compile(r"lambda(?<!\wlambda)\b")
_YIELD = re.compile(r"yield(?<!\wyield)\b(?:\s+from\b)?")
_DEEPEST = 10


class Bindings:
    def __init__(self, layout: Layout, matches: Matches) -> None:
        self.annotations: list[Span] = []
        self._layout = layout
        self._shape = layout.shape
        self._matches = matches

    def parameters(self, start: int, end: int, injected: bool = False) -> None:
        """`injected` says that pytest fills those without a default."""
        for at, stop in self._layout.items(start, end):
            if not (match := _PARAMETER.match(self._shape, at, stop)):
                self._matches.broken |= self._shape[at:stop] not in ("*", "/")
                continue
            declared, rest = self._matches.declare(*match.span(2)), match.end()
            if match[3]:
                rest = min(stop, self._layout.until(_TYPE_END, rest))
                self.annotations.append((match.end(), rest))
                declared.type = None if match[1] else (match.end(), rest)
            if injected and rest == stop and not match[1] and match[2] not in ("self", "cls"):
                self._matches.injected[declared.start] = match.span(2)

    def targets(self, start: int, end: int, depth: int = 0) -> Iterator[Declared]:
        """The plain names in `a, (b, *c), d.e`."""
        for at, stop in self._layout.items(start, end):
            at += self._shape[at] == "*"
            if _NAME.fullmatch(self._shape, at, stop):
                yield self._matches.declare(at, stop)
            elif self._layout.partner.get(at) == stop - 1 and depth < _DEEPEST:
                yield from self.targets(at + 1, stop - 1, depth + 1)

    def loop(self, start: int, limit: int) -> None:
        """What follows a `for`."""
        end = self._layout.until(_IN, start)
        if end < limit:
            list(self.targets(start, end))
        else:
            self._matches.broken = True

    def pattern(self, start: int, end: int) -> None:
        """What follows a `case`."""
        for name in _CAPTURE.finditer(self._shape, start, min(end, self._layout.until(_GUARD, start))):
            if name[0] == "_":
                self._matches.skipped.append(name.span())
            elif not iskeyword(name[0]):
                self._matches.declare(*name.span())

    def returned(self, start: int, end: int) -> None:
        """Only a name, a member or a call says what type comes back."""
        value = self._shape[start:end].strip()
        start = self._shape.find(value[:1], start)
        end = start + len(value)
        if self._layout.partner.get(start) != end - 1 and value and self._layout.until(_PRIMARY_END, start) >= end:
            self._matches.returns.append((start, end))

    def in_expressions(self) -> list[Span]:
        """Reads comprehensions, lambdas, `:=` and `yield`. Returns the head of each lambda, with its colon."""
        layout, shape, matches = self._layout, self._shape, self._matches
        for match in _FOR.finditer(shape):
            if layout.flat[match.start()] != "f":  # else it is a statement
                end = layout.until(_CLOSER, match.end())
                matches.scopes.add((layout.partner[end], end + 1))
                self.loop(match.end(), end)
        heads = []
        for match in _LAMBDA.finditer(shape):
            colon = layout.until(_COLON, match.end())
            if colon < self._line_end(match.start()) and shape[colon] == ":":
                self.parameters(match.end(), colon)
                matches.scopes.add((match.start(), self._expression_end(colon + 1)))
                heads.append((match.start(), colon + 1))
        for match in re.finditer(":=", shape):
            before = shape[max(0, match.start() - 200) : match.start()]
            if name := _NAME.match(shape, match.start() - len(before) + _last_word(before)):
                matches.declare(*name.span()).value = match.end(), self._expression_end(match.end())
        for match in _YIELD.finditer(shape):
            end = self._expression_end(match.end())
            if shape[end : end + 1] != ",":
                self.returned(match.end(), end)
        return heads

    def _expression_end(self, start: int) -> int:
        limit = self._line_end(start)
        while (end := self._layout.until(_END, start)) < limit and self._shape.startswith("lambda", end):
            start = self._layout.until(_COLON, end) + 1
        return min(end, limit)

    def _line_end(self, at: int) -> int:
        end = self._layout.flat.find("\n", at)
        return len(self._shape) if end < 0 else end


def _last_word(text: str) -> int:
    return len(text.rstrip().rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
