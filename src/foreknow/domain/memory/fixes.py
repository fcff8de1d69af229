"""Compares two versions of some files to find the changed definitions that a lesson should be pinned to."""

import zlib
from collections.abc import Sequence

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.memory.pins import Pin, PinSource, overlaps
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.problems import TooSlow
from foreknow.graph.languages import registry
from foreknow.graph.parse.facts import Symbol

MOST_PINS = 6


class FileHashes(NamedTuple):
    """Hashes of a file's definitions and lines: enough to find later what changed, without storing its text."""

    hashes: dict[str, str]  # by qualified name; "" is the whole file, and is absent if the file does not exist
    lines: list[int]  # checksums


class EditedFile(NamedTuple):
    """One file before and after a change."""

    before: FileHashes
    after: PinSource


def parse_source(path: str, text: str) -> PinSource:
    """Parses a version of a file that is not in the code graph."""
    if not language_of(path):
        return PinSource(path, text, [])
    from foreknow.graph.parse.extract import extract

    try:
        definitions = extract(registry.syntax_of(path), text).definitions
    except TooSlow:
        definitions = []
    symbols = [
        Symbol(path, entry.qualname, entry.kind, entry.line, entry.end, entry.signature) for entry in definitions
    ]
    return PinSource(path, text, sorted(symbols, key=lambda symbol: symbol.line))


def hash_file(source: PinSource | None) -> FileHashes:
    if source is None:
        return FileHashes({}, [])
    return FileHashes(source.all_hashes(), sorted(set(map(_line_checksum, source.lines))))


def likeliest_fixes(edits: Sequence[EditedFile]) -> list[EditedFile]:
    """The edits most likely to be a fix, from the first group that has any: source, settings, tests, documents."""

    def rank(edit: EditedFile) -> int:
        path = edit.after.path
        return 3 if roles.is_doc(path) else 2 if roles.is_test(path) else int(not language_of(path))

    effective = [edit for edit in edits if edit.before.hashes.get("") != edit.after.hash()]
    best = min(map(rank, effective), default=0)
    return [edit for edit in effective if rank(edit) == best]


def pins_of(edits: Sequence[EditedFile], reached: Sequence[tuple[str, str]] = ()) -> list[Pin]:
    """Pins for the changed definitions, narrowed to the `reached` (path, name) pairs if any of those changed.

    Over `MOST_PINS` definitions, whole files are pinned. Over that many files, nothing is.
    """
    edited = [(edit.after, name) for edit in edits for name in changed_names(edit) or [""]]
    edited_and_reached = [
        (source, name)
        for source, name in edited
        if any(path == source.path and overlaps(reached_name, name) for path, reached_name in reached)
    ]
    chosen = edited_and_reached or edited
    if len(chosen) > MOST_PINS:
        chosen = list(dict.fromkeys((source, "") for source, _ in chosen))
    return [source.pin(name) for source, name in chosen] if len(chosen) <= MOST_PINS else []


def changed_names(edit: EditedFile) -> list[str]:
    """The names of the innermost definitions that differ."""
    names = [name for name in edit.after.symbols if edit.before.hashes.get(name) != edit.after.hash(name)]
    return [name for name in names if not any(other.startswith(f"{name}.") for other in names)]


def added_lines(edit: EditedFile, name: str = "") -> list[str]:
    """The new lines of a definition, or of the file."""
    known = set(edit.before.lines)
    return [
        line.strip()
        for line in edit.after.text_of(name).split("\n")
        if line.strip() and _line_checksum(line) not in known
    ]


def _line_checksum(line: str) -> int:
    return zlib.crc32(line.strip().encode("utf-8", "replace"))
