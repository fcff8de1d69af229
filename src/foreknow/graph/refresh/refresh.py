"""Brings the graph up to date with a snapshot. The result equals a fresh build, whatever was indexed before."""

import gc
from collections.abc import Sequence

from foreknow.base.deadline import Deadline
from foreknow.base.records import Progress
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import Snapshot

# The last few small refreshes are logged, so that an index built on the graph can follow without scanning every file.
_MAX_STEP_FILES, _STEPS_KEPT = 16, 30


def refresh(db: Database, snapshot: Snapshot, exclude: Sequence[str], deadline: Deadline, progress: Progress) -> None:
    """Stores and links what changed. After `DeadlinePassed` the caller may commit, and the next refresh resumes."""
    # Indexing makes millions of objects and hardly a cycle, so collecting would only cost time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        _refresh(db, snapshot, tuple(exclude), deadline, progress)
    finally:
        if was_collecting:
            gc.enable()


def _refresh(
    db: Database, snapshot: Snapshot, exclude: tuple[str, ...], deadline: Deadline, progress: Progress
) -> None:
    fingerprint = (snapshot.fingerprint(db, deadline), exclude)
    if db.get("label") == fingerprint and not db.value("SELECT 1 FROM pending"):
        return
    from foreknow.graph.refresh import changes  # a query that finds nothing new never loads it

    db.lock()
    if (before := db.get("label")) != fingerprint:  # else another run got there first
        db.put("label", None)
        edited = snapshot.edited_since(before[0]) if before and before[1] == exclude else None
        if (changed := changes.catch_up(db, snapshot, exclude, edited, deadline, progress)) is not None:
            db.put("label", fingerprint)
            is_small = before is not None and len(changed) <= _MAX_STEP_FILES
            db.put("steps", [*(db.get("steps") or [])[-_STEPS_KEPT:], (before, changed)] if is_small else [])
    if db.value("SELECT 1 FROM pending"):
        from foreknow.graph.refresh import relink  # it loads the resolvers, which an edit of a document does not need

        relink.link_pending(db, snapshot, deadline, progress)
