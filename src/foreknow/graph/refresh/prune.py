"""Drops spare contents, which no file has any more. The latest stay, so a revert or a branch switch parses nothing."""

from contextlib import suppress

from foreknow.base.errors import DeadlinePassed, GitError
from foreknow.base.git import files
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import LARGE, LINK, UNREADABLE, Snapshot
from foreknow.search import words

_MIN_SPARE_BUDGET = 100_000  # characters
_ROW_COST = 300  # what a row costs, counted in characters
_MAX_DROPPED = 2000  # so that no refresh spends long here


def last_spare(db: Database) -> int:
    """The number of the newest spare content. Any that is marked later has a higher one."""
    return int(db.value("SELECT max(number) FROM spare") or 0)


def spare_row(content: int, path: bytes) -> tuple[object, ...]:
    """The row of `spare` that marks a content which may have no file by the end of this refresh."""
    return None, content, path, False


def prune(db: Database, snapshot: Snapshot, earlier: int) -> None:
    """Drops old spare contents. Those numbered above `earlier`, which this refresh replaced, are kept at any size."""
    db.write("DELETE FROM spare WHERE EXISTS (SELECT 1 FROM files WHERE files.content = spare.content)")
    db.write("DELETE FROM spare WHERE number NOT IN (SELECT max(number) FROM spare GROUP BY content)")
    if dropped := sorted({*_unrecoverable(db, snapshot), *_over_budget(db, earlier)}):
        words.remove(db, dropped)
        for table, column in (("contents", "id"), ("manifests", "content"), ("spare", "content")):
            db.write_many(f"DELETE FROM {table} WHERE {column} = ?", [(content,) for content in dropped])


def _over_budget(db: Database, earlier: int) -> list[int]:
    """The oldest spare contents, enough of them that the rest are no larger than the project."""
    sql = "SELECT number, content, size + ? FROM spare CROSS JOIN contents ON id = content ORDER BY number"
    rows = db.rows(sql, _ROW_COST)
    excess = sum(size for *_, size in rows) - _MIN_SPARE_BUDGET
    if excess > 0:
        excess -= db.value("SELECT sum(size + ?) FROM files", _ROW_COST) or 0
    oldest = []
    for number, content, size in rows[:_MAX_DROPPED]:
        if excess <= 0 or number > earlier:
            break
        oldest.append(content)
        excess -= size
    return oldest


def _unrecoverable(db: Database, snapshot: Snapshot) -> list[int]:
    """The contents of deleted files that git does not have either. They are dropped so that none outlives its file."""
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
        git_data = dict(zip(blobs, files.read_blobs(snapshot.repo, list(blobs.values()), 0), strict=True))
        in_git = [(content,) for content, data in git_data.items() if data is not None]
        db.write_many("UPDATE spare SET in_git = 1 WHERE content = ?", in_git)
        return [content for content, data in git_data.items() if data is None]
    return []
