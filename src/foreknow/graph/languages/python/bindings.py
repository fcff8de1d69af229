"""Records the names that Python's parameters, assignment targets and expressions bind."""

import re
from collections.abc import Iterator
from keyword import iskeyword

from foreknow.graph.languages.python.layout import PythonLayout
from foreknow.graph.parse.matches import DeclaredName, Matches, Span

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
_MAX_DEPTH = 10


class Bindings:
    def __init__(self, layout: PythonLayout, matches: Matches) -> None:
        self.annotations: list[Span] = []
        self._layout = layout
        self._shape = layout.shape
        self._matches = matches

    def parameters(self, start: int, end: int, injected: bool = False) -> None:
        """Declares a list of parameters. With `injected`, pytest supplies those that have no default."""
        for position, stop in self._layout.items(start, end):
            if not (match := _PARAMETER.match(self._shape, position, stop)):
                self._matches.broken |= self._shape[position:stop] not in ("*", "/")
                continue
            declared, rest = self._matches.declare(*match.span(2)), match.end()
            if match[3]:
                rest = min(stop, self._layout.until(_TYPE_END, rest))
                self.annotations.append((match.end(), rest))
                declared.type = None if match[1] else (match.end(), rest)
            if injected and rest == stop and not match[1] and match[2] not in ("self", "cls"):
                self._matches.injected[declared.start] = match.span(2)

    def targets(self, start: int, end: int, depth: int = 0) -> Iterator[DeclaredName]:
        """Declares and yields the plain names in a target such as `a, (b, *c), d.e`."""
        for position, stop in self._layout.items(start, end):
            position += self._shape[position] == "*"
            if _NAME.fullmatch(self._shape, position, stop):
                yield self._matches.declare(position, stop)
            elif self._layout.partner.get(position) == stop - 1 and depth < _MAX_DEPTH:
                yield from self.targets(position + 1, stop - 1, depth + 1)

    def loop(self, start: int, limit: int) -> None:
        """Declares the variables of a `for`. `start` is just after the keyword."""
        end = self._layout.until(_IN, start)
        if end < limit:
            list(self.targets(start, end))
        else:
            self._matches.broken = True

    def pattern(self, start: int, end: int) -> None:
        """Declares the names that the pattern of a `case` captures."""
        for name in _CAPTURE.finditer(self._shape, start, min(end, self._layout.until(_GUARD, start))):
            if name[0] == "_":
                self._matches.skipped.append(name.span())
            elif not iskeyword(name[0]):
                self._matches.declare(*name.span())

    def record_returned(self, start: int, end: int) -> None:
        """Records a returned expression if it is a name, a member or a call, since only those show its type."""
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
            if name := _NAME.match(shape, match.start() - len(before) + _last_word_start(before)):
                matches.declare(*name.span()).value = match.end(), self._expression_end(match.end())
        for match in _YIELD.finditer(shape):
            end = self._expression_end(match.end())
            if shape[end : end + 1] != ",":
                self.record_returned(match.end(), end)
        return heads

    def _expression_end(self, start: int) -> int:
        limit = self._line_end(start)
        while (end := self._layout.until(_END, start)) < limit and self._shape.startswith("lambda", end):
            start = self._layout.until(_COLON, end) + 1
        return min(end, limit)

    def _line_end(self, position: int) -> int:
        end = self._layout.flat.find("\n", position)
        return len(self._shape) if end < 0 else end


def _last_word_start(text: str) -> int:
    return len(text.rstrip().rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
