"""The report of `forgot cache`."""

from typing import Any

from foreknow.render.shared.text import visible
from foreknow.usecases.commit.history_cache import CacheState


def as_json(state: CacheState) -> dict[str, Any]:
    caches = [{"path": path, "bytes": size} for path, size in state.files.items()]
    return {"path": state.path, "bytes": state.size, "cleared": state.cleared, "caches": caches, "degraded": []}


def as_text(state: CacheState) -> str:
    if not state.files:
        return "Nothing is cached."
    total = f"{sum(state.files.values()) / 1e6:.1f} MB"
    head = f"Cache cleared: {total}" if state.cleared else f"The caches take {total}. --clear deletes them."
    return "\n".join([head, *(f"  {visible(path)} ({size / 1e6:.1f} MB)" for path, size in state.files.items())])
