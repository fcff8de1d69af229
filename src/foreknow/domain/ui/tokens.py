"""Helpers for tinycss2's component values."""

from collections.abc import Iterable, Iterator
from typing import Any

import tinycss2  # type: ignore[import-untyped]

Token = Any  # a tinycss2 node; the library has no types

_PIXELS = {"px": 1, "rem": 16, "em": 16, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_HUGE = 1e7


def tokens(text: str) -> list[Token]:
    return list(tinycss2.parse_component_value_list(text, skip_comments=True))


def serialize(parts: Iterable[Token]) -> str:
    """Tokens as text on one line, without the comments that tinycss2 puts between adjacent ones."""
    return " ".join("".join(part.serialize() for part in parts).replace("/**/", "").split())


def significant(parts: Iterable[Token]) -> list[Token]:
    return [part for part in parts if part.type not in ("whitespace", "comment")]


def inside(token: Token) -> list[Token]:
    """The tokens within a function or block."""
    return list(token.arguments if token.type == "function" else getattr(token, "content", ()))


def walk(parts: Iterable[Token]) -> Iterator[Token]:
    for part in parts:
        yield part
        yield from walk(inside(part))


def is_call(token: Token, *names: str) -> bool:
    return bool(token.type == "function" and token.lower_name in names)


def split_at_commas(parts: Iterable[Token]) -> list[list[Token]]:
    """Splits tokens at commas, dropping whitespace and comments."""
    groups: list[list[Token]] = [[]]
    for part in significant(parts):
        if part == ",":
            groups.append([])
        else:
            groups[-1].append(part)
    return groups


def arguments(function: Token) -> list[list[Token]]:
    return split_at_commas(function.arguments)


def pixels(token: Token) -> float | None:
    """A length, or a `calc()` of lengths, with 16 pixels to the rem and the em. None if it depends on the layout."""
    if token.type == "number":
        return 0.0 if token.value == 0 else None
    try:
        amount, power = _term(token)
    except (LookupError, ArithmeticError, ValueError):
        return None
    return round(max(-_HUGE, min(_HUGE, amount)), 2) if power == 1 else None


def _term(token: Token) -> tuple[float, int]:
    """Evaluates a `calc()` term. Returns its amount and its dimension: 0 for a number, 1 for a length."""
    if token.type == "number":
        return token.value, 0
    if token.type == "dimension":
        return token.value * _PIXELS[token.lower_unit], 1
    if token.type == "ident" and token.lower_value == "infinity":
        return _HUGE, 0
    if token.type != "() block" and not is_call(token, "calc"):
        raise ValueError(token.type)
    first, *rest = significant(inside(token))
    terms = [_term(first)]
    for operator, operand in zip(rest[::2], rest[1::2], strict=True):
        amount, power = _term(operand)
        if operator == "*":
            terms[-1] = (terms[-1][0] * amount, terms[-1][1] + power)
        elif operator == "/":
            terms[-1] = (terms[-1][0] / amount, terms[-1][1] - power)
        elif operator in ("+", "-"):
            terms.append((amount if operator == "+" else -amount, power))
        else:
            raise ValueError(operator)
    (power,) = {power for _, power in terms}
    return sum(amount for amount, _ in terms), power
