"""Finds secrets in text. `redact` is generous, for what is stored or quoted; `secrets` is strict, for findings."""

import os
from collections.abc import Iterable
from typing import NamedTuple

MARK = "[redacted]"


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def redact(text: str, known: Iterable[str] = ()) -> str:
    """The text with a mark in place of each likely secret, each `known` value and each secret of the environment.

    A known value is also found where it has been shortened, escaped or cut up by a diff.
    """
    return replaced(text, _spans(text, known, is_settings=False))


def redact_file(path: str, text: str, known: Iterable[str] = ()) -> str:
    """As `redact`, for the text of a file. Every line keeps its number."""
    from foreknow.base.redact.files import is_settings

    return replaced(text, _spans(text, known, is_settings(path)), keep_lines=True)


def secrets(text: str) -> list[Secret]:
    """What is most probably a real secret, in order. Placeholders and plain words are left out."""
    from foreknow.base.redact import patterns, values

    kept: list[Secret] = []
    for secret in sorted(map(Secret._make, patterns.find(text, strict=True)), key=lambda one: one.start):
        if not (kept and secret.start < kept[-1].end) and not values.is_placeholder(text[secret.start : secret.end]):
            kept.append(secret)
    return kept


def holds_secret(text: str, known: tuple[str, ...]) -> bool:
    """As strict as `secrets`, but for the `known` values."""
    from foreknow.base.redact import fragments

    return bool(secrets(text) or fragments.find(text, known))


def _spans(text: str, known: Iterable[str], is_settings: bool) -> list[tuple[int, int]]:
    from foreknow.base.redact import fragments, patterns, values

    spans = [(start, end) for _, start, end in patterns.find(text, is_settings=is_settings)]
    return spans + fragments.find(text, (*known, *values.of_environment(os.environ)))


def replaced(text: str, spans: list[tuple[int, int]], mark: str = MARK, keep_lines: bool = False) -> str:
    """Spans that touch or overlap get one mark."""
    pieces: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start > at or not pieces:
            pieces += [text[at:start], mark]
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(start, at), end))
        at = max(at, end)
    return "".join(pieces) + text[at:]
