"""Checksums of the questions that linking a file asked, and which of them a change may answer differently."""

from collections.abc import Iterable, Iterator
from zlib import crc32

from foreknow.base import paths
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.resolve.outline import Outline

SHIFT = 2  # numbers of 30 bits are the quickest to store, load and hash


def probe(kind: str, subject: str) -> int:
    """Two questions with one checksum only cost a needless relink."""
    return crc32(f"{kind}\0{subject}".encode("utf-8", "surrogatepass")) >> SHIFT


def begun(kind: str, prefix: str) -> int:
    """The checksum so far, for many subjects that start alike."""
    return crc32(f"{kind}\0{prefix}".encode("utf-8", "surrogatepass"))


def of_name(name: str) -> int:
    return probe("called", "*." + name.rpartition(".")[2] if name.startswith("*.") else name)


def of_edit(path: str, old: Outline, new: Outline) -> Iterator[int]:
    for name, _ in old.meanings() ^ new.meanings():
        yield probe(path, name)
    for qualname in old.definitions.keys() ^ new.definitions.keys():
        yield probe("named", simple_name(qualname))
    if old.package != new.package:
        yield from (probe("package", old.package), probe("package", new.package))


def of_listing(path: str, folders: Iterable[str]) -> Iterator[int]:
    """For a file that comes or goes, and the folders that do so with it."""
    yield from (probe("exists", path), probe("text", path), probe("children", paths.folder(path)), probe("package", ""))
    yield from (of_name(paths.basename(path)), of_name(f"*.{path}"))
    for folder in folders:
        yield from (probe("folder", folder), probe("folders in", paths.folder(folder)), of_name(paths.basename(folder)))
