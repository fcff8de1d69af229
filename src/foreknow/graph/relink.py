"""Links the files that wait for it, and stores their edges."""

import re
from typing import TYPE_CHECKING

from foreknow.deadline import Deadline
from foreknow.graph import manifests, problems
from foreknow.graph.listing import Listing
from foreknow.graph.refresh import Progress
from foreknow.graph.schema import loaded_path
from foreknow.graph.snapshots import Snapshot
from foreknow.graph.update import unlink
from foreknow.store.database import Database, pack, unpack

if TYPE_CHECKING:
    from foreknow.graph.link import Linked

_MANY = 20
# What a resolver's own mistake raises. Faults of the cache, of git and of the deadline are not among them.
_MISTAKES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError, NameError, RuntimeError),
    *(StopIteration, SyntaxError, TypeError, ValueError, re.error),
)


def link_pending(db: Database, snapshot: Snapshot, deadline: Deadline, progress: Progress) -> None:
    # `files` is the inner table, so that a short queue costs no scan.
    pending = db.rows("SELECT path, id, content, problem FROM pending CROSS JOIN files ON id = file ORDER BY file")
    if not pending:
        return
    from foreknow.graph.link import link
    from foreknow.graph.workspace import Workspace

    listing = Listing(db)
    if len(pending) > _MANY and len(pending) * 10 > db.value("SELECT count(*) FROM files"):
        listing.load()
    workspace = Workspace(db, listing, lambda path, content: manifests.text(db, snapshot, path, content))
    for done, (stored, file, content, problem) in enumerate(pending):
        if done:
            deadline.check(f"linking files ({done} of {len(pending)})")
        path = loaded_path(stored)
        references = unpack(db.value("SELECT refs FROM contents WHERE id = ?", content))
        try:
            linked = link(workspace.begin(path), path, references)
        except _MISTAKES as error:
            problems.show(error)
            linked = None
        unlink(db, file)
        if linked is None:
            db.write("UPDATE files SET problem = ? WHERE id = ?", problems.UNLINKED, file)
        else:
            _store(db, file, linked, listing)
            if problem == problems.UNLINKED:
                db.write(
                    "UPDATE files SET problem = (SELECT problem FROM contents WHERE id = ?) WHERE id = ?", content, file
                )
        db.write("INSERT INTO probes VALUES (?, ?)", file, pack(workspace.asked()))
        progress("Linking files", done + 1, len(pending))
    workspace.close()


def _store(db: Database, file: int, linked: "Linked", listing: Listing) -> None:
    uses = []
    names: dict[int, int] = {}
    for (path, name), edge in (*linked.uses.items(), *linked.guesses.items()):
        found = listing.file(path) if path else (0, 0)
        if found is None:
            continue
        target = found[0]
        owners = "\n".join([*sorted(edge.owners), ""])
        uses.append((file, target, name, edge.kind, edge.line, owners))
        if target and target != file:
            names[target] = names.get(target, 0) + bool(name)
    imported = {found[0] for path in linked.imported if (found := listing.file(path))}
    db.write_many("INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?)", uses)
    links = [(file, target, target in imported, count) for target, count in names.items()]
    db.write_many("INSERT INTO links VALUES (?, ?, ?, ?)", links)
