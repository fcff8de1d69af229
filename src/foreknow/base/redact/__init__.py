"""Finds and masks secrets in text.

`redact` errs towards masking, for text that is stored or quoted. `find_secrets` errs towards silence, for findings. The
detectors are imported on first use, since many runs need only `MARK`.
"""

import os
from collections.abc import Iterable

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact import files

MARK = "[redacted]"


class Secret(NamedTuple):
    """Where a secret is in a text, and its kind, such as "GitHub token"."""

    kind: str
    start: int
    end: int


def redact(text: str, known: Iterable[str] = ()) -> str:
    """The text with a mark in place of each likely secret, each `known` value and each secret of the environment.

    A known value is also found where it has been shortened, escaped or cut up by a diff.
    """
    return replace_spans(text, _secret_spans(text, known, is_settings=False))


def redact_file(path: str, text: str, known: Iterable[str] = ()) -> str:
    """As `redact`, for the text of a file. Every line keeps its number."""
    return replace_spans(text, _secret_spans(text, known, files.is_settings(path)), keep_lines=True)


def find_secrets(text: str) -> list[Secret]:
    """The parts of a text that are most probably real secrets, in order, without placeholders and plain words."""
    from foreknow.base.redact import patterns, values

    kept: list[Secret] = []
    for secret in sorted(map(Secret._make, patterns.find(text, strict=True)), key=lambda secret: secret.start):
        if not (kept and secret.start < kept[-1].end) and not values.is_placeholder(text[secret.start : secret.end]):
            kept.append(secret)
    return kept


def holds_secret(text: str, known: tuple[str, ...]) -> bool:
    """Whether `find_secrets` finds anything in the text, or the text has one of the `known` values."""
    from foreknow.base.redact import fragments

    return bool(find_secrets(text) or fragments.find(text, known))


def _secret_spans(text: str, known: Iterable[str], is_settings: bool) -> list[tuple[int, int]]:
    from foreknow.base.redact import fragments, patterns, values

    spans = [(start, end) for _, start, end in patterns.find(text, is_settings=is_settings)]
    return spans + fragments.find(text, (*known, *values.environment_secrets(os.environ)))


def replace_spans(text: str, spans: list[tuple[int, int]], mark: str = MARK, keep_lines: bool = False) -> str:
    """The text with `mark` in place of each span. Spans that touch or overlap get one mark."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], mark]
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join(pieces) + text[position:]
