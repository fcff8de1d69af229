"""Masks secrets in the pieces of source text that the code graph stores, so that they can still be parsed."""

import re

from foreknow.base.redact import MARK, files, replace_spans

# Most text fails this test, which spares the commit check the compiling of every pattern.
_SUSPECT_WORDS = "pass|pwd|secret|token|credential|key|auth|://"
_SUSPECT_SHAPES = r"\d[A-Za-z]|[A-Za-z]\d\d|[a-z][A-Z][a-z]?[A-Z]"
_STRING = r""""[^"]{4,}"|'[^']{4,}'|`[^`]{4,}`|""|''|"[^"]*"|'[^']*'"""
_WORDS_AT_THE_END = r"^(?:[a-z_]+\.)+[A-Za-z\d]{0,12}(?:[A-Z][a-z]{4,}){2}$"  # as in auth.PBKDF2SHA1PasswordHasher
_REFERENCE = r"(?:\.{1,2}/|[\w@*.-]+/|workspace:|file:|link:|npm:|catalog:|[\^~<>=]|\d+\.\d)|.*\.[a-z]{1,4}$"


def may_hold_secret(text: str) -> bool:
    """A quick test that is false for most text without a secret."""
    return bool(re.search(_SUSPECT_WORDS, text.lower()) or re.search(_SUSPECT_SHAPES, text))


def masked_signature(signature: str) -> str:
    """The signature with `MARK` in each string that looks like a secret, such as a `password`'s default."""
    if not may_hold_secret(signature):
        return signature
    from foreknow.base.redact import patterns, values

    spans = [(start, end) for _, start, end in patterns.find(signature)]

    def masked(string: re.Match[str]) -> str:
        overlaps_secret = any(start < string.end() and string.start() < end for start, end in spans)
        return (
            string[0][0] + MARK + string[0][0] if overlaps_secret or values.looks_random(string[0], 10) else string[0]
        )

    return re.sub(_STRING, masked, signature)


def is_secret_string(text: str, start: int, end: int) -> bool:
    """Whether the string literal at `text[start:end]` is a secret, by its shape or by what precedes it."""
    line = text[max(start - 60, text.rfind("\n", max(0, start - 60), start) + 1) : end + 1]
    if not may_hold_secret(line):
        return False
    from foreknow.base.redact import patterns, values

    is_random = values.looks_random(text[start:end], 14) and not re.search(_WORDS_AT_THE_END, text[start:end])
    return is_random or any(last >= len(line) - 1 for *_, last in patterns.find(line))


def without_random_parts(text: str, mark: str) -> str:
    """A path or a name with `mark` in place of each word that looks random, as a token in a URL does."""
    if len(text) < 14 or not re.search(_SUSPECT_SHAPES, text):
        return text
    from foreknow.base.redact import values

    return re.sub(r"[\w+-]{14,}", lambda word: mark if values.looks_random(word[0], 14) else word[0], text)


def masked_manifest(path: str, text: str) -> str:
    """The manifest with `0` in place of each secret, which is valid in any format, quoted or not.

    A package or an export may be called `token`, so paths and version ranges stay.
    """
    from foreknow.base.redact import patterns, values

    matches = patterns.find(text, is_settings=files.is_settings(path))
    spans = [
        (start, end)
        for kind, start, end in matches
        if kind != "credential" or not re.match(_REFERENCE, text[start:end]) or values.looks_random(text[start:end], 12)
    ]
    spans += [piece.span() for piece in re.finditer(r"[A-Za-z0-9+]{16,}", text) if values.looks_random(piece[0], 16)]
    return replace_spans(text, spans, "0")
