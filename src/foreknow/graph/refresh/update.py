"""Writes changed files into the atlas, and marks whatever they may affect to be linked again."""

from typing import Any

from foreknow.base.deadline import Deadline
from foreknow.base.errors import CacheDamaged
from foreknow.base.store.database import Database, unpack
from foreknow.graph.refresh import prune
from foreknow.graph.resolve import invalidation_keys, listing, manifests
from foreknow.graph.resolve.outline import Outline, load_outline
from foreknow.graph.schema import stored_path

Changes = dict[str, str | None]  # each path's new content key, or None where the file is gone
_Stored = tuple[str, list[Any], list[Any]]  # what an `Outline` is made from; a first build needs none
_EMPTY: _Stored = ("", [], [])


def apply(db: Database, changes: Changes, undo: Changes, deadline: Deadline) -> None:
    """Fills `undo` with what each path had before. At the deadline it stops between two files."""
    if deadline.remaining() is None and db.value("SELECT 1 FROM sqlite_sequence WHERE name = 'files'") is None:
        keys = {path: key for path, key in changes.items() if key}
        _fill(db, keys)
        undo.update(dict.fromkeys(keys))
        return
    linked = db.value("SELECT 1 FROM probes") is not None
    touched: set[int] = set()
    done = 0
    for path, key in changes.items():
        if len(undo) >= 20 and deadline.passed():
            break
        done += 1
        rows = db.rows("SELECT id, key, content FROM files WHERE path = ?", stored_path(path))
        file, old_key, old = rows[0] if rows else (0, None, 0)
        if key == old_key:
            continue
        undo[path] = old_key
        if file:
            prune.set_aside(db, old, stored_path(path))
        new = _replace(db, file, path, key) if key else _remove(db, file)
        if not (key and file):
            folders = list((listing.add_folders if key else listing.remove_folders)(db, path))
            touched.update(invalidation_keys.of_listing(path, folders) if linked else ())
        elif manifests.may_differ(db, old, key):
            touched.add(invalidation_keys.probe("text", path))
        if linked:
            touched.update(invalidation_keys.of_edit(path, load_outline(db, old), Outline(*new)))
    if touched:
        rows = db.rows("SELECT file, asked FROM probes WHERE file NOT IN pending")
        stale = [(file,) for file, asked in rows if not touched.isdisjoint(unpack(asked))]
        db.write_many("INSERT INTO pending VALUES (?)", stale)
    if done < len(changes):
        deadline.check(f"storing files ({done} of {len(changes)})")


def unlink(db: Database, file: int) -> None:
    for table, column in (("uses", "source"), ("links", "source"), ("probes", "file"), ("pending", "file")):
        db.write(f"DELETE FROM {table} WHERE {column} = ?", file)


def _remove(db: Database, file: int) -> _Stored:
    db.write("INSERT OR IGNORE INTO pending SELECT source FROM links WHERE target = ?", file)
    unlink(db, file)
    for table, column in (("files", "id"), ("symbols", "file"), ("uses", "target"), ("links", "target")):
        db.write(f"DELETE FROM {table} WHERE {column} = ?", file)
    return _EMPTY


def _replace(db: Database, file: int, path: str, key: str) -> _Stored:
    row, outline = _described(db, path, key)
    if file:
        db.write("DELETE FROM files WHERE id = ?", file)  # REPLACE would keep a journal, for a new file too
        db.write("DELETE FROM symbols WHERE file = ?", file)
        unlink(db, file)
    file = db.write("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", file or None, *row)
    if outline is not _EMPTY:
        db.write("INSERT INTO pending VALUES (?)", file)
        db.write_many("INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", _symbols(file, outline))
    return outline


def _fill(db: Database, keys: dict[str, str]) -> None:
    """`_replace` for every file of an atlas that has never had one."""
    with (
        db.inserting("files") as add_files,
        db.inserting("symbols", on_conflict="IGNORE") as add_symbols,
        db.inserting("pending") as add_pending,
    ):
        for file, (path, key) in enumerate(keys.items(), 1):
            row, outline = _described(db, path, key)
            add_files([(file, *row)])
            if outline is not _EMPTY:
                add_pending([(file,)])
                add_symbols(_symbols(file, outline))
    listing.add_all_folders(db, keys)


def _described(db: Database, path: str, key: str) -> tuple[tuple[object, ...], _Stored]:
    """A file's row without its id, and its outline."""
    rows = db.rows("SELECT id, problem, size, outline FROM contents WHERE key = ?", key)
    if not rows:
        raise CacheDamaged("a file's content is missing")
    content, problem, size, stored = rows[0]
    outline: _Stored = unpack(stored) if stored else _EMPTY
    folder, _, name = (whole := stored_path(path)).rpartition(b"/")
    return (whole, folder, name, key, content, problem, size, outline[0]), outline


def _symbols(file: int, outline: _Stored) -> list[tuple[object, ...]]:
    """Of two definitions with one name on one line, only the first is to be stored."""
    return [
        (file, line, qualname, qualname.rpartition(".")[2], kind, end, signature)
        for qualname, kind, line, end, _, _, signature in outline[1]
    ]
