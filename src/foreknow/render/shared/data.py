"""Makes a JSON result safe and short enough for an agent's context."""

from typing import Any

from foreknow.render.shared.text import clipped, visible_lines

_LONGEST_STRING = 1000
_MULTILINE_KEYS = ("text", "task", "clarify", "advisory")  # not clipped: each has its own limit


def sanitized(value: Any) -> Any:
    """A copy with long strings clipped, and with escapes for control characters and for bytes that are not UTF-8.

    Strict JSON readers refuse such bytes.
    """
    if isinstance(value, str):
        return clipped(value, _LONGEST_STRING)
    if isinstance(value, dict):
        return {
            sanitized(key): visible_lines(item) if key in _MULTILINE_KEYS and isinstance(item, str) else sanitized(item)
            for key, item in value.items()
        }
    return list(map(sanitized, value)) if isinstance(value, list | tuple) else value
