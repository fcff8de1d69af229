"""Shows or deletes the caches of a repository."""

import os

from foreknow.base.git.repo import open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store import cache_paths, database
from foreknow.history import cache


class CacheState(NamedTuple):
    path: str  # of the stored history
    size: int  # of that, in bytes, before any clearing; 0 if there is none
    cleared: bool
    files: dict[str, int]  # the size of every cache, the history too


def inspect_caches(folder: str, clear: bool) -> CacheState:
    """The caches of every work tree, deleted if `clear` is set. Local state, such as stamps and lessons, stays."""
    folders = cache.folders(open_repo(folder))
    files = {path: os.path.getsize(path) for path in cache_paths.cache_files(cache_paths.related_folders(folders))}
    candidates = [database.cache_path(cache_folder, cache.SCHEMA) for cache_folder in folders]
    present = [path for path in candidates if path in files]
    for path in files if clear else ():
        database.delete(path)
    return CacheState((present or candidates)[0], sum(files[path] for path in present), clear, files)
