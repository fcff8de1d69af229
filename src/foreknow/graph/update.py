"""Writes changed files into the atlas, and marks whatever they may affect to be linked again."""

from typing import Any

from foreknow import paths
from foreknow.deadline import Deadline
from foreknow.errors import CacheDamaged
from foreknow.graph import listing, manifests, probes
from foreknow.graph.outline import Outline, load_outline
from foreknow.graph.schema import stored_path
from foreknow.store.database import Database, unpack

Changes = dict[str, str | None]  # each path's new content key, or None where the file is gone
_Stored = tuple[str, list[Any], list[Any]]  # what an `Outline` is made from; a first build needs none
_EMPTY: _Stored = ("", [], [])


def apply(db: Database, changes: Changes, undo: Changes, deadline: Deadline) -> None:
    """Fills `undo` with what each path had before. At the deadline it stops between two files."""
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
        new = _replace(db, file, path, key) if key else _remove(db, file)
        if not (key and file):
            folders = list((listing.add_folders if key else listing.remove_folders)(db, path))
            touched.update(probes.of_listing(path, folders) if linked else ())
        elif manifests.may_differ(db, old, key):
            touched.add(probes.probe("text", path))
        if linked:
            touched.update(probes.of_edit(path, load_outline(db, old), Outline(*new)))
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
    rows = db.rows("SELECT id, problem, size, outline FROM contents WHERE key = ?", key)
    if not rows:
        raise CacheDamaged("a file's content is missing")
    content, problem, size, stored = rows[0]
    outline: _Stored = unpack(stored) if stored else _EMPTY
    package, definitions, _ = outline
    if file:
        db.write("DELETE FROM files WHERE id = ?", file)  # REPLACE would keep a journal, for a new file too
        db.write("DELETE FROM symbols WHERE file = ?", file)
        unlink(db, file)
    place = map(stored_path, (path, paths.folder(path), paths.basename(path)))
    row = (file or None, *place, key, content, problem, size, package)
    file = db.write("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
    if stored:
        db.write("INSERT INTO pending VALUES (?)", file)
        db.write_many(
            "INSERT OR IGNORE INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (file, line, qualname, qualname.rpartition(".")[2], kind, end, signature)
                for qualname, kind, line, end, _, _, signature in definitions
            ],
        )
    return outline
