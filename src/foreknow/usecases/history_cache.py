"""Shows or deletes the stored history."""

import os
from typing import NamedTuple

from foreknow.git.repo import open_repo
from foreknow.history import cache
from foreknow.store import database


class CacheState(NamedTuple):
    path: str
    size: int  # in bytes, before any clearing; 0 if there is none
    cleared: bool


def inspect(folder: str, clear: bool) -> CacheState:
    folders = cache.folders(open_repo(folder))
    candidates = [database.location(one, cache.SCHEMA) for one in folders]
    present = [path for path in candidates if os.path.isfile(path)]
    state = CacheState((present or candidates)[0], sum(map(os.path.getsize, present)), clear)
    if clear:
        database.clear(folders, cache.SCHEMA)
    return state
