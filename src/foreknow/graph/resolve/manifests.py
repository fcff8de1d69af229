"""Caches the text of files that resolvers read, such as package.json, since reading one from a commit runs git."""

import re
from collections.abc import Iterable, Mapping

from foreknow.base import textfile
from foreknow.base.redact.literals import masked_manifest
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.graph.schema import loaded_path

Texts = list[tuple[int, str | None]]  # by the id of their content

# Most edits of a manifest only raise a version. That moves no import, so it must not link a whole project again.
_VERSION = (
    r"""(?<=["'>@:])(?:[\^~]\d+|[\^~]?\d+\.\d+)\.\d+(?:\.\d+)?(?:-[\w.]+)?(?=["'<])"""
    r"""|(?<=version = ")[\d.]+(?=")|(?<=\sv)\d+\.\d+\.\d+[\w.+-]*(?=\s)"""
)


def text(db: Database, snapshot: Snapshot, path: str, content: int) -> str:
    """A manifest's text, with every version number as 0.0.0 and every secret as 0."""
    cached: str | None = _cached_text(db, content)
    if cached is None:
        listed_blob = db.value("SELECT key FROM contents WHERE id = ?", content).partition(".")[0]
        [(blob, data)] = snapshot.read([(path, listed_blob)])
        cached = re.sub(_VERSION, "0.0.0", textfile.decode(data) or "") if data and len(data) <= MAX_BYTES else ""
        cached = masked_manifest(path, cached)
        db.write("REPLACE INTO manifests VALUES (?, ?)", content, cached if blob == listed_blob else None)
    return cached


def cached_texts(db: Database, contents: Iterable[int]) -> Texts:
    """The cached text of each content, for `store_texts`."""
    return [(content, _cached_text(db, content)) for content in contents]


def store_texts(db: Database, texts: Texts) -> None:
    """Stores the texts that a worker read. If a file changed between two workers' reads, its text counts as unknown."""
    sql = "INSERT INTO manifests VALUES (?1, ?2) ON CONFLICT (content) DO UPDATE SET text = NULL WHERE text IS NOT ?2"
    db.write_many(sql, texts)


def read_edited(db: Database, snapshot: Snapshot, keys: Mapping[str, str]) -> None:
    """Caches the new content of each known manifest that changed, for `may_differ`."""
    for path in map(loaded_path, db.column("SELECT path FROM manifests CROSS JOIN files USING (content)")):
        if path in keys:
            text(db, snapshot, path, db.value("SELECT id FROM contents WHERE key = ?", keys[path]))


def may_differ(db: Database, old: int, key: str) -> bool:
    """Whether a resolver read the old content, and the new content's text may be different."""
    rows = db.rows("SELECT text FROM manifests WHERE content = ?", old)
    if not rows:
        return False
    return rows[0][0] is None or bool(
        rows[0][0] != _cached_text(db, db.value("SELECT id FROM contents WHERE key = ?", key))
    )


def _cached_text(db: Database, content: int) -> str | None:
    kept: str | None = db.value("SELECT text FROM manifests WHERE content = ?", content)
    return kept
