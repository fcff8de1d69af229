"""Extracts the secret values from a secrets file or a settings file, whatever its format."""

import re
from collections.abc import Iterator

from foreknow.base.redact import files, patterns, values

_ENTRY = (
    r"""(?m)(?<![\w.-])(?P<name>[\w.-]{1,80}+)['"\]]{0,2}(?:[ \t]*(?:=>|[:=])|(?<=['"]),)[ \t]*"""
    r"""(?:"(?P<double>(?:[^"\\]|\\.){0,8000}+)"|'(?P<single>[^']{0,8000}+)'|(?P<bare>[^\s'"{\[][^\n]{0,8000}))"""
)
_SHORTEST = 6


def secret_values(path: str, text: str) -> set[str]:
    """The secrets in a file, without ordinary values such as hosts and ports, which other text may rightly hold."""
    is_secret_file = files.holds_secrets(path)
    candidates = {text[start:end] for _, start, end in patterns.find(text, is_settings=files.is_settings(path))}
    entries = list(_entries(text))
    candidates |= {value for name, value in entries if _is_secret(name, value, is_secret_file)}
    if is_secret_file:
        candidates.update(_unnamed_secrets(path, text))
    # A development password is often the name of the user or of the database.
    public = {value for name, value in entries if value.isalpha() and not values.is_secret_name(name)} - {""}
    if encoded := [value for value in candidates if "%" in value]:
        from urllib.parse import unquote  # it takes 4 ms to load, and the prompt hook comes here

        candidates.update(map(unquote, encoded))
    lines = {line.strip() for value in candidates for line in re.split(r"\n|\\n", value) if "-----" not in line}
    return {line for line in lines - public if len(line) >= _SHORTEST and not values.is_ordinary(line)}


def _entries(text: str) -> Iterator[tuple[str, str]]:
    for entry in re.finditer(_ENTRY, text):
        bare = re.split(r"\s#", entry["bare"] or "")[0].strip().rstrip(",")
        yield entry["name"], entry["double"] or entry["single"] or bare


def _is_secret(name: str, value: str, is_secret_file: bool) -> bool:
    if "://" in value:  # `_unnamed_secrets` and the patterns take the secret parts of an address
        return False
    if values.is_secret_name(name):
        return is_secret_file or values.is_secret(name, value, is_literal=True)
    if not is_secret_file:
        return False
    if re.search(r"(?i)(?:^|_)(?:key|pass|pwd|pin|auth|salt|pepper)$", name):
        return not re.fullmatch(r"[a-z_.]{0,15}", value)
    return " " not in value and values.looks_random(value, 10)


def _unnamed_secrets(path: str, text: str) -> Iterator[str]:
    """Secrets that are not assigned to a name: parts of URLs, the lines of a key, a file that is one password."""
    yield from (piece for piece in re.findall(r"[A-Za-z0-9+]{16,}", text) if values.looks_random(piece, 16))
    yield from re.findall(r"(?<!\S)password[ \t]+([^\s=:]\S*)", text if path.endswith("netrc") else "")
    if path.endswith(("pgpass", "htpasswd")):
        yield from (line.rpartition(":")[2] for line in text.split("\n"))
    elif re.fullmatch(r"[^\s=:{<#]+=*", text.strip()):
        yield text.strip()
