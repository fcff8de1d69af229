"""Writes changed files into the graph, and marks the files that they may affect as pending, to be linked again."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from foreknow.base.deadline import Deadline
from foreknow.base.errors import CacheDamaged
from foreknow.base.store.database import Database, unpack
from foreknow.graph.refresh import prune
from foreknow.graph.resolve import invalidation_keys, listing, manifests
from foreknow.graph.resolve.outline import Outline, load_outline
from foreknow.graph.schema import ROUTE_TABLE, stored_path

Changes = dict[str, str | None]  # each path's new content key, or None where the file is gone
_OutlineData = tuple[str, list[Any], list[Any], list[Any]]  # the arguments of an `Outline`
_FEW_KEYS = 12  # up to here, it is quicker to search for each
_EMPTY: _OutlineData = ("", [], [], [])


def apply(db: Database, changes: Changes, undo: Changes, deadline: Deadline) -> None:
    """Stores the changes, and fills `undo` with each path's old key. At the deadline it stops between two files."""
    has_linked_files = db.value("SELECT 1 FROM probes") is not None
    if not has_linked_files:
        db.write("INSERT OR IGNORE INTO pending VALUES (?)", ROUTE_TABLE)
    if deadline.remaining() is None and db.value("SELECT 1 FROM sqlite_sequence WHERE name = 'files'") is None:
        keys = {path: key for path, key in changes.items() if key}
        _insert_all(db, keys)
        undo.update(dict.fromkeys(keys))
        return
    invalidated: set[int] = set()
    done = 0
    for path, key in changes.items():
        if len(undo) >= 20 and deadline.passed():
            break
        done += 1
        rows = db.rows("SELECT id, key, content FROM files WHERE path = ?", stored_path(path))
        file, old_key, old_content = rows[0] if rows else (0, None, 0)
        if key == old_key:
            continue
        undo[path] = old_key
        if file:
            db.write("INSERT INTO spare VALUES (?, ?, ?, ?)", *prune.spare_row(old_content, stored_path(path)))
        new_outline = _replace(db, file, path, key) if key else _remove(db, file)
        if not (key and file):
            folders = list((listing.add_folders if key else listing.remove_folders)(db, path))
            invalidated.update(invalidation_keys.keys_for_added_or_removed(path, folders) if has_linked_files else ())
        elif manifests.may_differ(db, old_content, key):
            invalidated.add(invalidation_keys.lookup_key("text", path))
        if has_linked_files:
            invalidated.update(
                invalidation_keys.keys_for_edit(path, load_outline(db, old_content), Outline(*new_outline))
            )
    mark_stale(db, invalidated)
    if done < len(changes):
        deadline.check(f"storing files ({done} of {len(changes)})")


def mark_stale(db: Database, invalidated: set[int]) -> None:
    """Marks as pending the files that recorded one of these invalidation keys."""
    if not invalidated:
        return
    rows = db.rows("SELECT file, asked FROM probes")
    if len(invalidated) > _FEW_KEYS:
        stale = {file for file, keys in rows if not invalidated.isdisjoint(memoryview(keys).cast("I"))}
    else:  # a match across two keys only costs a needless relink
        joined, ends = b"".join([row[1] for row in rows]), list(accumulate([len(row[1]) for row in rows]))
        stale = set()
        for needle in (invalidation_keys.packed([key]) for key in invalidated):
            position = -1
            while (position := joined.find(needle, position + 1)) >= 0:
                stale.add(rows[bisect_right(ends, position)][0])
    db.write_many("INSERT OR IGNORE INTO pending VALUES (?)", [(file,) for file in stale])


def unlink(db: Database, file: int) -> None:
    """Deletes a file's outgoing edges and invalidation keys, and takes it out of `pending`."""
    for table, column in (("uses", "source"), ("links", "source"), ("probes", "file"), ("pending", "file")):
        db.write(f"DELETE FROM {table} WHERE {column} = ?", file)


def _remove(db: Database, file: int) -> _OutlineData:
    db.write("INSERT OR IGNORE INTO pending SELECT source FROM links WHERE target = ?", file)
    unlink(db, file)
    for table, column in (
        ("files", "id"),
        ("symbols", "file"),
        ("registered", "file"),
        ("uses", "target"),
        ("links", "target"),
    ):
        db.write(f"DELETE FROM {table} WHERE {column} = ?", file)
    return _EMPTY


def _replace(db: Database, file: int, path: str, key: str) -> _OutlineData:
    row, outline = _file_row(db, path, key)
    if file:
        db.write("DELETE FROM files WHERE id = ?", file)  # REPLACE would keep a journal, for a new file too
        db.write("DELETE FROM symbols WHERE file = ?", file)
        db.write("DELETE FROM registered WHERE file = ?", file)
        unlink(db, file)
    file = db.write("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", file or None, *row)
    if outline is not _EMPTY:
        db.write("INSERT INTO pending VALUES (?)", file)
        db.write_many("INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", _symbol_rows(file, outline))
        db.write_many("INSERT INTO registered VALUES (?, ?, ?)", _registered_rows(file, outline))
    return outline


def _insert_all(db: Database, keys: dict[str, str]) -> None:
    """Does `_replace` for every file in bulk. Only for a graph that has never had a file."""
    with (
        db.inserting("files") as add_files,
        db.inserting("symbols", on_conflict="IGNORE") as add_symbols,
        db.inserting("registered") as add_registered,
        db.inserting("pending") as add_pending,
    ):
        for file, (path, key) in enumerate(keys.items(), 1):
            row, outline = _file_row(db, path, key)
            add_files([(file, *row)])
            if outline is not _EMPTY:
                add_pending([(file,)])
                add_symbols(_symbol_rows(file, outline))
                add_registered(_registered_rows(file, outline))
    listing.add_all_folders(db, keys)


def _file_row(db: Database, path: str, key: str) -> tuple[tuple[object, ...], _OutlineData]:
    """A file's row without its id, and its outline."""
    rows = db.rows("SELECT id, problem, size, outline FROM contents WHERE key = ?", key)
    if not rows:
        raise CacheDamaged("a file's content is missing")
    content, problem, size, stored = rows[0]
    outline: _OutlineData = unpack(stored) if stored else _EMPTY
    folder, _, name = (whole := stored_path(path)).rpartition(b"/")
    return (whole, folder, name, key, content, problem, size, outline[0]), outline


def _symbol_rows(file: int, outline: _OutlineData) -> list[tuple[object, ...]]:
    """A file's rows for `symbols`. Insert with IGNORE: of two with one name on one line, the first counts."""
    return [
        (file, line, qualname, qualname.rpartition(".")[2], kind, end, signature)
        for qualname, kind, line, end, _, _, signature in outline[1]
    ]


def _registered_rows(file: int, outline: _OutlineData) -> list[tuple[object, ...]]:
    return list({(key, file, owner): None for key, owner, _ in outline[3]})
