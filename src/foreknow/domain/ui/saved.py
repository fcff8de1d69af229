"""Loads and saves the minted fingerprint, a file that the team commits."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from foreknow.base import textfile
from foreknow.base.errors import NewerFormat, StoreError
from foreknow.base.store.state import write_atomically
from foreknow.domain.ui.fingerprint import Fingerprint, format_value
from foreknow.domain.ui.reading import StyleContext
from foreknow.domain.ui.records import COLOUR, FONT, KINDS, RADIUS, SHADOW, SPACING, Value

PATH = ".forge/fingerprint.json"
VERSION = 1

_LENGTH = r"-?\d[\d.]*(?:e\+\d+)?(?:px)?"
_LAYER = rf"(?:inset )?{_LENGTH}(?: {_LENGTH}){{3}}(?: #[0-9a-f]+)?"
_VALUE_PATTERNS = {
    COLOUR: "#[0-9a-f]{6}",
    SPACING: _LENGTH,
    RADIUS: _LENGTH,
    FONT: "(?s).+",
    SHADOW: f"{_LAYER}(?:, {_LAYER})*",
}


def load(root: str) -> Fingerprint | None:
    """The project's fingerprint, or None if it has none. Raises `StoreError` if the file is damaged."""
    try:
        stored = _read_json(root)
        if stored is None:
            return None
        values = {kind: dict(_parse_entry(kind, *entry) for entry in stored[kind].items()) for kind in KINDS}
        variables = dict(zip(stored["variables"], _require_strings(list(stored["variables"].values())), strict=True))
        context = StyleContext(variables, frozenset(_require_strings(stored["classes"])))
        return Fingerprint(
            values, frozenset(_require_strings(stored["weakPairs"])), context, _require_strings(stored["sources"])
        )
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise StoreError(f"cannot read {PATH} ({cause}); `forge uicheck fingerprint --mint` writes it anew") from error


def save(root: str, fingerprint: Fingerprint) -> None:
    with suppress(ValueError, AttributeError, RecursionError):  # a damaged one is replaced, and a newer one is not
        _read_json(root)
    full = os.path.join(root, PATH)
    if os.path.dirname(os.path.realpath(full)) != os.path.join(root, ".forge"):
        raise StoreError(f"{PATH} is reached through a link, so it is not written")
    sections: dict[str, Any] = {
        "sources": sorted(fingerprint.sources),
        **{
            kind: {format_value(value): names for value, names in sorted(fingerprint.values[kind].items())}
            for kind in KINDS
        },
        "weakPairs": sorted(fingerprint.weak_pairs),
        "classes": sorted(fingerprint.context.classes),
        "variables": dict(sorted(item for item in fingerprint.context.variables.items() if "url(" not in item[1])),
    }
    parts = [f'"version": {VERSION}', *(f'"{name}": {_format_section(section)}' for name, section in sections.items())]
    write_atomically(full, ("{\n  " + ",\n  ".join(parts) + "\n}\n").encode())


def _format_section(section: dict[str, Any] | list[str]) -> str:
    """JSON with one entry per line, so that a change reads well in a diff."""
    if isinstance(section, dict):
        rows, brackets = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in section.items()], "{}"
    else:
        rows, brackets = [json.dumps(entry) for entry in section], "[]"
    return f"{brackets[0]}\n    " + ",\n    ".join(rows) + f"\n  {brackets[1]}" if rows else brackets


def _read_json(root: str) -> Any:
    if not os.path.isfile(full := os.path.join(root, PATH)):
        return None
    with open(full, "rb") as file:
        stored = json.loads(textfile.decode_any(file.read()) or "")
    version = stored.get("version")
    if isinstance(version, int) and version > VERSION:
        raise NewerFormat(f"{PATH} has version {version}, and this foreknow reads {VERSION}; upgrade it")
    if version != VERSION:
        raise ValueError(f"its version is {version!r}")
    return stored


def _parse_entry(kind: str, value: str, names: Any) -> tuple[Value, list[str]]:
    if not re.fullmatch(_VALUE_PATTERNS[kind], value):
        raise ValueError(f"{value!r} is not a value under {kind}")
    return float(value.removesuffix("px")) if kind in (SPACING, RADIUS) else value, _require_strings(names)


def _require_strings(entries: Any) -> list[str]:
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValueError(f"{entries!r:.60} is not a list of texts")
    return entries
