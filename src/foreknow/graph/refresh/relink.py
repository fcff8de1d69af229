"""Links the pending files, on two cores if there are many, and stores their edges."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from foreknow.base.deadline import Deadline
from foreknow.base.errors import ProcessError
from foreknow.base.process import workers
from foreknow.base.records import Progress
from foreknow.base.store.database import Database
from foreknow.graph.conventions import registry as conventions
from foreknow.graph.files import problems
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.languages import registry
from foreknow.graph.refresh.update import mark_stale, unlink
from foreknow.graph.resolve import manifests
from foreknow.graph.resolve.invalidation_keys import ROUTES_KEY
from foreknow.graph.resolve.linker import LinkedRows, Linker, PendingFile
from foreknow.graph.schema import ROUTE_TABLE

_MIN_FILES_FOR_PRELOAD = 20
_MIN_FILES_FOR_WORKER = 1000
_BATCH = 25


def link_pending(db: Database, snapshot: Snapshot, deadline: Deadline, progress: Progress) -> None:
    """Links every file in the `pending` table. At the deadline it raises, and the rest stay pending."""
    if db.value("SELECT 1 FROM pending WHERE file = ?", ROUTE_TABLE):
        _build_route_table(db, snapshot)
    # `files` is the inner table, so that a short queue costs no scan.
    pending = db.rows(
        """SELECT path, id, content, problem, id IN (SELECT file FROM probes)
        FROM pending CROSS JOIN files ON id = file ORDER BY file"""
    )
    preload = len(pending) > _MIN_FILES_FOR_PRELOAD and len(pending) * 10 > db.value("SELECT count(*) FROM files")
    linked = _link_files(db, snapshot, [row[:3] for row in pending], preload, deadline)
    with db.inserting("uses") as add_uses, db.inserting("links") as add_links, db.inserting("probes") as add_keys:
        for done, (rows, (_, file, content, problem, was_linked)) in enumerate(zip(linked, pending, strict=True), 1):
            if was_linked:
                unlink(db, file)
            else:
                db.write("DELETE FROM pending WHERE file = ?", file)
            add_uses(rows.uses)
            add_links(rows.links)
            add_keys([(file, rows.lookup_keys)])
            if rows.failed:
                db.write("UPDATE files SET problem = ? WHERE id = ?", problems.UNLINKED, file)
            elif problem == problems.UNLINKED:
                sql = "UPDATE files SET problem = (SELECT problem FROM contents WHERE id = ?) WHERE id = ?"
                db.write(sql, content, file)
            progress("Linking files", done, len(pending))


def _build_route_table(db: Database, snapshot: Snapshot) -> None:
    """Stores the routes. If they differ, the files that looked one up become pending."""
    linker = Linker(db, snapshot, registry.resolver, conventions, preload=False)
    routes, lookup_keys = linker.route_table()
    linker.close()
    unlink(db, ROUTE_TABLE)
    db.write("INSERT INTO probes VALUES (?, ?)", ROUTE_TABLE, lookup_keys)
    db.put("routes failed", routes is None)
    if (routes or []) != (db.get("routes") or []):
        db.put("routes", routes)
        mark_stale(db, {ROUTES_KEY})


def _link_files(
    db: Database, snapshot: Snapshot, files: Sequence[PendingFile], preload: bool, deadline: Deadline
) -> Iterator[LinkedRows]:
    done = 0
    # Under a deadline, the batches in flight would overrun it.
    if preload and len(files) >= _MIN_FILES_FOR_WORKER and deadline.remaining() is None and workers.can_fork():
        with suppress(ProcessError):  # what a dead worker leaves is linked here
            for rows in _link_with_worker(db, snapshot, files):
                done += 1
                yield rows
    if done < len(files):
        linker = Linker(db, snapshot, registry.resolver, conventions, preload=preload)
        for number in range(done, len(files)):
            if number:
                deadline.check(f"linking files ({number} of {len(files)})")
            yield linker.rows(files[number])
        linker.close()


def _link_with_worker(db: Database, snapshot: Snapshot, files: Sequence[PendingFile]) -> Iterator[LinkedRows]:
    """Shares the files with a forked worker. Both read a copy in memory: a file connection must not cross a fork.

    There is only one worker, since each would resolve the widely used definitions again, and hold them in memory.
    """
    with db.copy() as copy:
        if copy is None:
            return
        linker = Linker(copy, snapshot, registry.resolver, conventions, preload=True)

        def link_batch(batch: Sequence[PendingFile]) -> tuple[list[LinkedRows], manifests.Texts]:
            return list(map(linker.rows, batch)), linker.take_manifests()

        batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
        for rows, texts in workers.map_with_one_worker(link_batch, batches):
            manifests.store_texts(db, texts)
            yield from rows
        linker.close()
