"""Reads the manifests of other tools leniently: whatever is malformed, or of the wrong type, is empty."""

import json
import re
from typing import Any

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*")|,(?=\s*[}\]])')


def parse_json(text: str) -> dict[str, Any]:
    """The object in a JSON text, which may have comments and trailing commas; empty if it cannot be parsed."""
    for is_strict in (True, False) if text else ():
        try:
            relaxed = text if is_strict else _TRAILING_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))
            return as_dict(json.loads(relaxed, strict=False))
        except (ValueError, RecursionError):
            continue
    return {}


def as_dict(value: object) -> dict[str, Any]:
    """The value if it is a dict, or else an empty one."""
    return value if isinstance(value, dict) else {}


def as_strings(value: object) -> list[str]:
    """The strings of a setting that may be one string or a list, with backslashes turned into slashes."""
    return [
        item.replace("\\", "/") for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
