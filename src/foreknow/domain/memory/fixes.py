"""Which definitions differ between two states of some files, and so what a lesson is about."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import roles
from foreknow.domain.memory.pins import Pin, Source, overlaps
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import Symbol
from foreknow.graph.languages import registry

MOST_PINS = 6


class Shape(NamedTuple):
    """Enough of a file to tell later what changed in it, without any of its text."""

    hashes: dict[str, str]  # by definition; the empty name is the file, and is absent where there is none
    lines: list[int]


class DefinitionEdit(NamedTuple):
    before: Shape
    after: Source


def parsed(path: str, text: str) -> Source:
    """For a state of a file that the atlas does not hold."""
    if not language_of(path):
        return Source(path, text, [])
    from foreknow.graph.files.problems import TooSlow
    from foreknow.graph.parse.extract import extract

    try:
        found = extract(registry.syntax_of(path), text).definitions
    except TooSlow:
        found = []
    symbols = [Symbol(path, one.qualname, one.kind, one.line, one.end, one.signature) for one in found]
    return Source(path, text, sorted(symbols, key=lambda one: one.line))


def shape(source: Source | None) -> Shape:
    if source is None:
        return Shape({}, [])
    return Shape({name: source.hash(name) for name in ("", *source.symbols)}, sorted(set(map(_sum, source.lines))))


def telling(edits: Sequence[DefinitionEdit]) -> list[DefinitionEdit]:
    """Source before settings, and those before tests. Documents come last, since they seldom make a test pass."""

    def rank(edit: DefinitionEdit) -> int:
        path = edit.after.path
        return 3 if roles.is_doc(path) else 2 if roles.is_test(path) else int(not language_of(path))

    real = [edit for edit in edits if edit.before.hashes.get("") != edit.after.hash()]
    best = min(map(rank, real), default=0)
    return [edit for edit in real if rank(edit) == best]


def pins_of(edits: Sequence[DefinitionEdit], reached: Sequence[tuple[str, str]] = ()) -> list[Pin]:
    """Only what is reached, if any is. Nothing for a change too wide to say what it was about."""
    narrow = [(edit.after, name) for edit in edits for name in changed(edit) or [""]]
    near = [one for one in narrow if any(path == one[0].path and overlaps(name, one[1]) for path, name in reached)]
    narrow = near or narrow
    chosen = (
        narrow if len(narrow) <= MOST_PINS else [(source, "") for source in dict.fromkeys(one for one, _ in narrow)]
    )
    return [source.pin(name) for source, name in chosen] if len(chosen) <= MOST_PINS else []


def changed(edit: DefinitionEdit) -> list[str]:
    """The innermost definitions that differ."""
    names = [name for name in edit.after.symbols if edit.before.hashes.get(name) != edit.after.hash(name)]
    return [name for name in names if not any(other.startswith(f"{name}.") for other in names)]


def added(edit: DefinitionEdit, name: str = "") -> list[str]:
    """The new lines of a definition, or of the file."""
    known = set(edit.before.lines)
    return [line.strip() for line in edit.after.text_of(name).split("\n") if line.strip() and _sum(line) not in known]


def _sum(line: str) -> int:
    return zlib.crc32(line.strip().encode("utf-8", "replace"))
