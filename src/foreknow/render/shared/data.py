"""A JSON answer made fit for an agent's context."""

from typing import Any

from foreknow.render.shared.text import clipped, visible_lines

_LONGEST_STRING = 1000
_PASSAGES = ("text", "task", "clarify", "advisory")  # these have lines, and a budget or a limit of their own


def cleaned(value: Any) -> Any:
    """Spells out control characters, and bytes that are not UTF-8, which strict JSON readers refuse."""
    if isinstance(value, str):
        return clipped(value, _LONGEST_STRING)
    if isinstance(value, dict):
        return {
            cleaned(key): visible_lines(one) if key in _PASSAGES and isinstance(one, str) else cleaned(one)
            for key, one in value.items()
        }
    return list(map(cleaned, value)) if isinstance(value, list | tuple) else value
