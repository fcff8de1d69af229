"""The report of `forgot cache`."""

from typing import Any

from foreknow.render.text import visible
from foreknow.usecases.history_cache import CacheState


def as_json(state: CacheState) -> dict[str, Any]:
    return {"path": state.path, "bytes": state.size, "cleared": state.cleared, "degraded": []}


def as_text(state: CacheState) -> str:
    if not state.size:
        return "No history is stored."
    stored = f"{visible(state.path)} ({state.size / 1e6:.1f} MB)"
    return f"Cache cleared: {stored}" if state.cleared else f"History is stored in {stored}. --clear deletes it."
