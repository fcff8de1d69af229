"""Invalidation keys: checksums of the lookups made while linking a file, and of those that a change may affect.

A file is linked again when a change yields one of the keys that its last linking recorded.
"""

from collections.abc import Iterable, Iterator
from zlib import crc32

from foreknow.base import paths
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.graph.resolve.outline import Outline

SHIFT = 2  # numbers of 30 bits are the quickest to store, load and hash


def lookup_key(kind: str, subject: str) -> int:
    """The key of one lookup. A collision only costs a needless relink."""
    return crc32(f"{kind}\0{subject}".encode("utf-8", "surrogatepass")) >> SHIFT


ROUTES_KEY = lookup_key("routes", "")


def packed(keys: Iterable[int]) -> bytes:
    """Four bytes for each key, so that one can be searched for as bytes."""
    from array import array

    return array("I", keys).tobytes()


def partial_key(kind: str, prefix: str) -> int:
    """The unfinished checksum of a lookup, to be continued for many subjects with the same prefix."""
    return crc32(f"{kind}\0{prefix}".encode("utf-8", "surrogatepass"))


def basename_key(name: str) -> int:
    """The key of a search by base name. A `*.ext` search is keyed by its last extension."""
    return lookup_key("called", "*." + name.rpartition(".")[2] if name.startswith("*.") else name)


def keys_for_edit(path: str, old: Outline, new: Outline) -> Iterator[int]:
    """The keys that an edit of a file invalidates."""
    for name, _ in old.interface() ^ new.interface():
        yield lookup_key(path, name)
    for qualname in old.definitions.keys() ^ new.definitions.keys():
        yield from (lookup_key("named", simple_name(qualname)), lookup_key(path, f"{container_of(qualname)}."))
    for key in old.registrations.keys() | new.registrations.keys():
        if old.registrations.get(key) != new.registrations.get(key):
            yield from (lookup_key("registered", key), lookup_key(path, f" {key}"))
    if old.package != new.package:
        yield from (lookup_key("package", old.package), lookup_key("package", new.package))


def keys_for_added_or_removed(path: str, folders: Iterable[str]) -> Iterator[int]:
    """The keys that adding or removing a file invalidates. `folders` are those added or removed with it."""
    yield from (
        lookup_key("exists", path),
        lookup_key("text", path),
        lookup_key("children", paths.folder(path)),
        lookup_key("package", ""),
    )
    yield from (basename_key(paths.basename(path)), basename_key(f"*.{path}"))
    for folder in folders:
        yield from (
            lookup_key("folder", folder),
            lookup_key("folders in", paths.folder(folder)),
            basename_key(paths.basename(folder)),
        )
