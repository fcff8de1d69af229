"""Drops contents that no file has any more. The latest stay, so that a revert or a branch switch parses nothing."""

from contextlib import suppress

from foreknow.base.errors import DeadlinePassed, GitError
from foreknow.base.git import files
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import LARGE, LINK, UNREADABLE, Snapshot
from foreknow.search import words

_ALWAYS_SPARED = 100_000  # characters
_PER_FILE = 300  # what a row costs, counted in characters
_AT_ONCE = 2000  # so that no refresh spends long here


def last_spare(db: Database) -> int:
    """What is set aside after this call has a higher number."""
    return int(db.value("SELECT max(number) FROM spare") or 0)


def set_aside(db: Database, content: int, path: bytes) -> None:
    """Notes a content that may be without a file by the end of this refresh."""
    db.write("INSERT INTO spare VALUES (NULL, ?, ?, 0)", content, path)


def prune(db: Database, snapshot: Snapshot, earlier: int) -> None:
    """`earlier` is `last_spare` from before this refresh. What the refresh itself replaced is kept at any size."""
    db.write("DELETE FROM spare WHERE EXISTS (SELECT 1 FROM files WHERE files.content = spare.content)")
    db.write("DELETE FROM spare WHERE number NOT IN (SELECT max(number) FROM spare GROUP BY content)")
    if dropped := sorted({*_deleted_for_good(db, snapshot), *_over_budget(db, earlier)}):
        words.remove(db, dropped)
        for table, column in (("contents", "id"), ("manifests", "content"), ("spare", "content")):
            db.write_many(f"DELETE FROM {table} WHERE {column} = ?", [(content,) for content in dropped])


def _over_budget(db: Database, earlier: int) -> list[int]:
    """The oldest, until the spare contents are no larger than the project."""
    sql = "SELECT number, content, size + ? FROM spare CROSS JOIN contents ON id = content ORDER BY number"
    rows = db.rows(sql, _PER_FILE)
    excess = sum(size for *_, size in rows) - _ALWAYS_SPARED
    if excess > 0:
        excess -= db.value("SELECT sum(size + ?) FROM files", _PER_FILE) or 0
    oldest = []
    for number, content, size in rows[:_AT_ONCE]:
        if excess <= 0 or number > earlier:
            break
        oldest.append(content)
        excess -= size
    return oldest


def _deleted_for_good(db: Database, snapshot: Snapshot) -> list[int]:
    """The contents of deleted files that git does not have either, so that nothing of them outlives the file."""
    if snapshot.commit:  # it lacks the untracked files, which are still there
        return []
    rows = db.rows(
        """SELECT content, key FROM spare CROSS JOIN contents ON id = content
        WHERE NOT in_git AND NOT EXISTS (SELECT 1 FROM files WHERE files.path = spare.path)"""
    )
    blobs = {content: blob for content, key in rows if (blob := key.partition(".")[0]) not in (LARGE, LINK, UNREADABLE)}
    if not blobs or snapshot.repo is None:
        return list(blobs)
    with suppress(DeadlinePassed, GitError):  # the next refresh asks again
        found = dict(zip(blobs, files.read_blobs(snapshot.repo, list(blobs.values()), 0), strict=True))
        in_git = [(content,) for content, data in found.items() if data is not None]
        db.write_many("UPDATE spare SET in_git = 1 WHERE content = ?", in_git)
        return [content for content, data in found.items() if data is None]
    return []
