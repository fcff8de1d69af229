"""Has the files that wait for it linked, on two cores if they are many, and stores their edges."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from foreknow.base import process
from foreknow.base.deadline import Deadline
from foreknow.base.errors import ProcessError
from foreknow.base.records import Progress
from foreknow.base.store.database import Database
from foreknow.graph.conventions.registry import CONVENTIONS
from foreknow.graph.files import problems
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.languages import registry
from foreknow.graph.refresh.update import unlink
from foreknow.graph.resolve import manifests
from foreknow.graph.resolve.linker import Linker, Rows, Waiting

_MANY = 20
_WORTH_WORKERS = 1000
# One worker only: each works out the much-used definitions for itself, and holds them in memory.
_WORKERS_SHARE = 0.56  # this process also stores the rows
_BATCH = 200


def link_pending(db: Database, snapshot: Snapshot, deadline: Deadline, progress: Progress) -> None:
    # `files` is the inner table, so that a short queue costs no scan.
    pending = db.rows(
        """SELECT path, id, content, problem, id IN (SELECT file FROM probes)
        FROM pending CROSS JOIN files ON id = file ORDER BY file"""
    )
    is_most = len(pending) > _MANY and len(pending) * 10 > db.value("SELECT count(*) FROM files")
    linked = _linked(db, snapshot, [row[:3] for row in pending], is_most, deadline)
    with db.inserting("uses") as add_uses, db.inserting("links") as add_links, db.inserting("probes") as add_probes:
        for done, (rows, (_, file, content, problem, was_linked)) in enumerate(zip(linked, pending, strict=True), 1):
            if was_linked:
                unlink(db, file)
            else:
                db.write("DELETE FROM pending WHERE file = ?", file)
            add_uses(rows.uses)
            add_links(rows.links)
            add_probes([(file, rows.probes)])
            if rows.failed:
                db.write("UPDATE files SET problem = ? WHERE id = ?", problems.UNLINKED, file)
            elif problem == problems.UNLINKED:
                sql = "UPDATE files SET problem = (SELECT problem FROM contents WHERE id = ?) WHERE id = ?"
                db.write(sql, content, file)
            progress("Linking files", done, len(pending))


def _linked(
    db: Database, snapshot: Snapshot, files: Sequence[Waiting], is_most: bool, deadline: Deadline
) -> Iterator[Rows]:
    done = 0
    # Under a deadline, the batches in flight would overrun it.
    if is_most and len(files) >= _WORTH_WORKERS and deadline.remaining() is None and process.forks_pay():
        with suppress(ProcessError):  # what a dead worker leaves is linked here
            for rows in _with_a_worker(db, snapshot, files):
                done += 1
                yield rows
    if done < len(files):
        linker = Linker(db, snapshot, registry.resolver, CONVENTIONS, preload=is_most)
        for number in range(done, len(files)):
            if number:
                deadline.check(f"linking files ({number} of {len(files)})")
            yield linker.rows(files[number])
        linker.close()


def _with_a_worker(db: Database, snapshot: Snapshot, files: Sequence[Waiting]) -> Iterator[Rows]:
    """Both read a copy in memory, since a connection to a file must not cross a fork."""
    with db.copy() as copy:
        if copy is None:
            return
        linker = Linker(copy, snapshot, registry.resolver, CONVENTIONS, preload=True)

        def work(batch: Sequence[Waiting]) -> tuple[list[Rows], manifests.Texts]:
            return list(map(linker.rows, batch)), linker.take_manifests()

        batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
        cut = int(_BATCH * _WORKERS_SHARE)
        theirs = process.spread(work, (batch[:cut] for batch in batches), 1)
        for batch, first_part in zip(batches, theirs, strict=True):
            for rows, texts in (first_part, work(batch[cut:])):
                manifests.adopt(db, texts)
                yield from rows
        linker.close()
