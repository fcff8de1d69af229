"""Finds the files that differ between the graph and a snapshot, and has them read and stored."""

from collections.abc import Mapping, Sequence

from foreknow.base import textfile
from foreknow.base.deadline import Deadline
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.paths import LEDGER
from foreknow.base.records import Progress
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import UNREADABLE, Snapshot
from foreknow.graph.refresh import contents, prune, update
from foreknow.graph.refresh.update import Changes
from foreknow.graph.resolve import manifests
from foreknow.graph.schema import loaded_path, stored_path

Attributes = list[tuple[str, str]]  # the path and text of each `.gitattributes` with linguist attributes

_MAX_UNDO = 2000
_FEW_EDITS = 200  # up to here, it is quicker to look up each than to compare every file


class _BaseCommit(NamedTuple):
    """The last commit that the graph was refreshed to. Git can cheaply list what another commit changes from there."""

    commit: str
    exclude: tuple[str, ...]
    attributes: Attributes
    undo: Changes  # the changes that would take the graph back to that commit


def catch_up(
    db: Database,
    snapshot: Snapshot,
    exclude: tuple[str, ...],
    edited: Mapping[str, str] | None,
    deadline: Deadline,
    progress: Progress,
) -> list[str] | None:
    """Replaces the files that differ, and returns their paths; None if one changed between being listed and read.

    `edited` has the blob ids of the files that were edited in place, if nothing else has changed.
    """
    base = _BaseCommit(*stored) if (stored := db.get("base")) else None
    if base and base.exclude == exclude and (changes := _changes_since(base, snapshot)) is not None:
        attributes = base.attributes
    elif edited is not None and len(edited) <= _FEW_EDITS and not any(map(_is_attributes, edited)):
        attributes, changes = [], _changes_in_place(db, edited)
    else:
        blobs = snapshot.blobs(db, deadline)
        attributes = _read_attributes(snapshot, blobs)
        changes = _changes_from_stored(db, _included(blobs, exclude, attributes))
    listed = {path: key for path, key in changes.items() if key}
    earlier = prune.last_spare(db)
    stored_keys = contents.store_missing(db, snapshot, listed, deadline, progress)
    manifests.read_edited(db, snapshot, stored_keys)
    undo: Changes = {}
    try:
        update.apply(db, changes | stored_keys, undo, deadline)
    finally:
        db.put("base", base and _base_after(base, undo))
    prune.prune(db, snapshot, earlier)
    if snapshot.commit:
        db.put("base", (snapshot.commit, exclude, attributes, {}))
    return list(undo) if snapshot.commit or stored_keys == listed else None


def included_files(snapshot: Snapshot, blobs: dict[str, str], exclude: Sequence[str]) -> dict[str, str]:
    """Those of a snapshot's blobs, by path, that the graph would take in."""
    return _included(blobs, tuple(exclude), _read_attributes(snapshot, blobs))


def _changes_since(base: _BaseCommit, snapshot: Snapshot) -> Changes | None:
    """The changes that lead to a commit's snapshot, by git's diff from the base; None if that cannot be used."""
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
    return base.undo | dict.fromkeys(moved) | _content_keys(_included(present, base.exclude, base.attributes))


def _changes_in_place(db: Database, edited: Mapping[str, str]) -> Changes:
    """The changes for files that were only edited. One that the graph lacks is excluded, and stays so."""
    sql = "SELECT 1 FROM files WHERE path = ?"
    return {path: contents.content_key(path, blob) for path, blob in edited.items() if db.value(sql, stored_path(path))}


def _changes_from_stored(db: Database, wanted: dict[str, str]) -> Changes:
    """The changes that lead from the stored files to the wanted blobs."""
    # As two strings, since a row for each file would be most of a small refresh. No path holds `//`.
    sql = "SELECT CAST(group_concat(path, '//') AS BLOB), group_concat(key, ' ') FROM files"
    [(names, keys)] = db.rows(sql)
    known = dict(zip(loaded_path(names).split("//"), keys.split(" "), strict=True)) if names else {}
    changed = {path: blob for path, blob in wanted.items() if not known.pop(path, "").startswith(blob)}
    return dict.fromkeys(sorted(known)) | _content_keys(changed)


def _base_after(base: _BaseCommit, undo: Changes) -> tuple[object, ...] | None:
    """The base to store after more changes; None once it is no longer usable."""
    all_undo = undo | base.undo
    # A blob that a partial clone lacked may have been fetched since, so that state must not be restored.
    if len(all_undo) > _MAX_UNDO or any(key and key.startswith(UNREADABLE) for key in all_undo.values()):
        return None
    return tuple(base._replace(undo=all_undo))


def _content_keys(blobs: dict[str, str]) -> dict[str, str]:
    return {path: contents.content_key(path, blob) for path, blob in blobs.items()}


def _included(blobs: dict[str, str], exclude: tuple[str, ...], attributes: Attributes) -> dict[str, str]:
    """The blobs without those of the ledger and of excluded, vendored and generated files."""
    left_out = {path for path in blobs if path[0] == "." and path.startswith(LEDGER)}
    if exclude or attributes:
        from foreknow.graph.files import patterns

        left_out |= patterns.excluded_paths(blobs, exclude, attributes)
    return {path: blob for path, blob in blobs.items() if path not in left_out} if left_out else blobs


def _read_attributes(snapshot: Snapshot, blobs: dict[str, str]) -> Attributes:
    wanted = [(path, blob) for path, blob in blobs.items() if ".git" in path and _is_attributes(path)]
    texts = (textfile.decode(data or b"") or "" for _, data in snapshot.read(wanted))
    return [(path, text) for (path, _), text in zip(wanted, texts, strict=True) if "linguist-" in text]


def _is_attributes(path: str) -> bool:
    return path.endswith("/.gitattributes") or path == ".gitattributes"
