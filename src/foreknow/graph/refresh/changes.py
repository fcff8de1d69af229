"""Finds what differs between the atlas and a snapshot, and has it read and written."""

from typing import NamedTuple

from foreknow.base import textfile
from foreknow.base.deadline import Deadline
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.paths import LEDGER
from foreknow.base.records import Progress
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import UNREADABLE, Snapshot
from foreknow.graph.refresh import contents, prune, update
from foreknow.graph.refresh.update import Changes
from foreknow.graph.resolve import manifests
from foreknow.graph.schema import loaded_path

Attributes = list[tuple[str, str]]  # the path and text of each `.gitattributes` that says what is foreign

_MOST_STRAYED = 2000


class _Base(NamedTuple):
    """The last commit that the atlas stood at. From there, git can say what a later commit changes."""

    commit: str
    exclude: tuple[str, ...]
    attributes: Attributes
    strayed: Changes  # what would take the atlas back there


def catch_up(
    db: Database, snapshot: Snapshot, exclude: tuple[str, ...], deadline: Deadline, progress: Progress
) -> list[str] | None:
    """Replaces the files that differ, and names them. None if one no longer held what was listed when it was read."""
    base = _Base(*stored) if (stored := db.get("base")) else None
    if base and base.exclude == exclude and (changes := _since(base, snapshot)) is not None:
        attributes = base.attributes
    else:
        blobs = snapshot.blobs(db, deadline)
        attributes = _attributes(snapshot, blobs)
        changes = _between(db, _wanted(blobs, exclude, attributes))
    listed = {path: key for path, key in changes.items() if key}
    earlier = prune.last_spare(db)
    read = contents.store_missing(db, snapshot, listed, deadline, progress)
    manifests.read_edited(db, snapshot, read)
    undo: Changes = {}
    try:
        update.apply(db, changes | read, undo, deadline)
    finally:
        db.put("base", base and _strayed(base, undo))
    prune.prune(db, snapshot, earlier)
    if snapshot.commit:
        db.put("base", (snapshot.commit, exclude, attributes, {}))
    return list(undo) if snapshot.commit or read == listed else None


def _since(base: _Base, snapshot: Snapshot) -> Changes | None:
    if not snapshot.repo or not snapshot.commit:
        return None
    try:
        moved = (
            files.tree_changes(snapshot.repo, base.commit, snapshot.commit) if base.commit != snapshot.commit else {}
        )
    except GitError:  # that commit was pruned
        return None
    if any(map(_is_attributes, moved)):
        return None
    present = {path: blob for path, blob in moved.items() if blob}
    return base.strayed | dict.fromkeys(moved) | _keyed(_wanted(present, base.exclude, base.attributes))


def _between(db: Database, wanted: dict[str, str]) -> Changes:
    # As two strings, since a row for each file would be most of a small refresh. No path holds `//`.
    sql = "SELECT CAST(group_concat(path, '//') AS BLOB), group_concat(key, ' ') FROM files"
    [(names, keys)] = db.rows(sql)
    known = dict(zip(loaded_path(names).split("//"), keys.split(" "), strict=True)) if names else {}
    changed = {path: blob for path, blob in wanted.items() if not known.pop(path, "").startswith(blob)}
    return dict.fromkeys(sorted(known)) | _keyed(changed)


def _strayed(base: _Base, undo: Changes) -> tuple[object, ...] | None:
    strayed = undo | base.strayed
    # A blob that a partial clone lacked may have come since, so there is no going back to that.
    if len(strayed) > _MOST_STRAYED or any(key and key.startswith(UNREADABLE) for key in strayed.values()):
        return None
    return tuple(base._replace(strayed=strayed))


def _keyed(blobs: dict[str, str]) -> dict[str, str]:
    return {path: contents.key_of(path, blob) for path, blob in blobs.items()}


def _wanted(blobs: dict[str, str], exclude: tuple[str, ...], attributes: Attributes) -> dict[str, str]:
    left_out = {path for path in blobs if path[0] == "." and path.startswith(LEDGER)}
    if exclude or attributes:
        from foreknow.graph.files import patterns

        left_out |= patterns.left_out(blobs, exclude, attributes)
    return {path: blob for path, blob in blobs.items() if path not in left_out} if left_out else blobs


def _attributes(snapshot: Snapshot, blobs: dict[str, str]) -> Attributes:
    wanted = [(path, blob) for path, blob in blobs.items() if ".git" in path and _is_attributes(path)]
    texts = (textfile.decode(data or b"") or "" for _, data in snapshot.read(wanted))
    return [(path, text) for (path, _), text in zip(wanted, texts, strict=True) if "linguist-" in text]


def _is_attributes(path: str) -> bool:
    return path.endswith("/.gitattributes") or path == ".gitattributes"
