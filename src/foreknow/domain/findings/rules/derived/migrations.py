"""Database models that changed with no new migration, and migrations that the dumped schema does not follow."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from foreknow.base import paths
from foreknow.domain.diff import blocks, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Query, Suspicion
from foreknow.domain.findings.finding import DERIVED, WARN, Finding, Place, quote
from foreknow.domain.findings.orm import DJANGO, ENTITY, MAPPERS, SCHEMA_DUMPS, Mapper, migrations_folder

_ALTERS_A_TABLE = r"(?m)^\s*(?:add|remove|rename|change|create|drop)_(?:column|table|index|reference|foreign_key)"


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for diff in code.edited:
        if zones.zone_of(diff.path) in (zones.CODE, zones.CONFIG) and diff.status in "AM":
            for mapper in MAPPERS:
                if diff.path.endswith(mapper.suffixes) and mapper.mark in (diff.new_text or ""):
                    yield Suspicion(
                        [_snapshots_of(diff)] * (mapper is ENTITY), partial(_unmigrated, code, diff, mapper)
                    )
    for diff in code.causes:
        if diff.status == "A" and "/db/migrate/" in f"/{diff.path}" and diff.path.endswith(".rb"):
            yield Suspicion([], partial(_stale_dump, code, diff))


def _snapshots_of(diff: FileDiff) -> Query:
    return Query(f"ModelSnapshot {paths.stem(diff.path)}")


def _unmigrated(code: Codebase, diff: FileDiff, mapper: Mapper) -> Iterator[Finding]:
    if mapper is ENTITY:
        snapshots = code.files_with(_snapshots_of(diff), records=True) or ()
        if not any(f'.{paths.stem(diff.path)}"' in code.text(path) for path in snapshots):
            return
    edit = next((edit for edit in diff.edits if _alters_a_column(diff, edit, mapper)), None)
    if not edit or not (folder := migrations_folder(code.paths, diff.path, mapper)):
        return
    # An unreleased migration may be edited in place, and a project may have a folder for each database.
    changed = [
        other for other in code.diffs.values() if zones.is_migration(other.path) or other.path.startswith(folder)
    ]
    if mapper is DJANGO:
        changed = [other for other in changed if other.path.startswith(folder)]
    if any(
        other.status != "A" or "RunPython" not in code.text(other.path) or _has_operations(code, other)
        for other in changed
    ):
        return
    verb = "changes" if edit.new else "is gone from"
    detail = f"{quote(edit.new or edit.old)} {verb} a database model, and no migration is added for it"
    fix = mapper.fix.format(app=shlex.quote(paths.basename(paths.folder(folder[:-1]))))
    yield Finding(DERIVED, "migration", WARN, detail, Place(diff.path, edit.new_line), [Place(folder)], fix)


def _has_operations(code: Codebase, migration: FileDiff) -> bool:
    return bool(
        re.search(r"migrations\.(?:Add|Alter|Remove|Rename|Create|Delete|Separate|RunSQL)", code.text(migration.path))
    )


def _alters_a_column(diff: FileDiff, edit: LineEdit, mapper: Mapper) -> bool:
    lines = diff.new_text_lines if edit.new else (diff.old_text or "").split("\n")
    around = list(_enclosing(lines, edit.new_line if edit.new else edit.old_line))
    if not around or _is_restyled(diff, edit):
        return False
    if diff.language == "python":
        if any(line.startswith(("def ", "async def ")) for line in around):
            return False
        if mapper is DJANGO and "/models" not in f"/{diff.path}" and "models.Model" not in around[-1]:
            return False
        if mapper.mark == "table=True" and not re.match(r"class .*(?:table=True|Base\()", around[-1]):
            return False
    if mapper is not DJANGO:  # elsewhere only the database's side of a column is migrated
        return bool(re.match(mapper.column, around[0])) and (not (edit.old and edit.new) or _changes_its_type(edit))
    if any(re.match(mapper.column, line) for line in around):
        return "abstract" not in around[0]
    # A list of choices is part of each field that takes it.
    constant = re.match(
        r"(?:class )?(\w+)", around[-1 if not around[-1].startswith("class ") else max(-2, -len(around))]
    )
    if not constant:
        return False
    names, text = [constant[1]], diff.new_text or ""
    if not (edit.old and edit.new):  # and so is the number of entries in a list that the choices are made from
        names += re.findall(rf"(?m)^(\w+) = .*\b{constant[1]}\b", text)
    return any(re.search(rf"choices=(?:\w+\.)?{name}\b", text) for name in names)


def _enclosing(lines: Sequence[str], number: int) -> Iterator[str]:
    """Yields a line, and then the header of each block around it."""
    while 0 < number <= len(lines):
        yield lines[number - 1].strip()
        number = blocks.header_of(lines, number)


def _is_restyled(diff: FileDiff, edit: LineEdit) -> bool:
    """Whether the edit's hunk only wraps its lines anew, or adds a type annotation."""
    for hunk in diff.hunks:
        start, side = (hunk.new_start, hunk.added) if edit.new else (hunk.old_start, hunk.removed)
        if 0 <= (edit.new_line if edit.new else edit.old_line) - start < len(side):
            old, new = ([re.sub(r"^(\s*\w+):[^=]+=|#.*", r"\1", line) for line in side] for side in hunk[2:])
            return re.findall(r"\w+", " ".join(old)) == re.findall(r"\w+", " ".join(new))
    return False


def _changes_its_type(edit: LineEdit) -> bool:
    start, old, new = edit.replaced()
    words = set(terms.names(f"{edit.old[:start].rpartition(',')[2]} {old} {new}"))
    return start == 0 or words.isdisjoint(("default", "onupdate", "doc", "description", "Mapped", "relation", "map"))


def _stale_dump(code: Codebase, migration: FileDiff) -> Iterator[Finding]:
    home = paths.folder(paths.folder(migration.path))
    dumps = [path for name in SCHEMA_DUMPS if (path := paths.join(home, name)) in code.paths]
    if dumps and code.diffs.keys().isdisjoint(dumps) and re.search(_ALTERS_A_TABLE, code.text(migration.path)):
        detail = f"{quote(migration.path)} alters the database, and the dumped schema is unchanged"
        yield Finding(DERIVED, "schema", WARN, detail, Place(migration.path), [Place(dumps[0])], "bin/rails db:migrate")
