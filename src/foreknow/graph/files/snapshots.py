"""Snapshots, the states of a project's files that the graph can be refreshed to: the work tree, or one commit."""

import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.store.database import RACY_NS, Database
from foreknow.graph.files.stamps import NO_FILE, UNSETTLED, Checksums, Listing, StampTable, checksums, stamp_of
from foreknow.graph.files.work_tree_text import MAX_BYTES, read_file
from foreknow.graph.schema import loaded_path, stored_path

# Placeholders for the blob id of a file that is not read.
LARGE, LINK, UNREADABLE = "large", "link", "unreadable"

_MIN_FILES_FOR_UNTRACKED_CACHE = 2000
_MAX_KEPT_BYTES = 48 << 20


class Snapshot:
    repo: Repo | None
    commit = ""  # set if this is exactly a commit's tree

    def fingerprint(self, db: Database, deadline: Deadline = NEVER) -> object:
        """Scans the files, and returns a value that changes whenever they do."""
        return self.commit

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        """The blob id of each file, as of the last call of `fingerprint`."""
        raise NotImplementedError

    def edited_since(self, fingerprint: object) -> dict[str, str] | None:
        """The new blob id of each file that differs from an earlier `fingerprint`, if that is known without a search.

        It is None too if a file has come or gone.
        """
        return None

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        """For each (path, blob id), yields the id of what was really read, and its bytes."""
        raise NotImplementedError


class CommitTree(Snapshot):
    """The files of one commit."""

    repo: Repo

    def __init__(self, repo: Repo, commit: str) -> None:
        self.repo = repo
        self.commit = commit

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        return files.tree(self.repo, self.commit) if self.commit else {}

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        blobs = [blob for _, blob in wanted]
        # Git's end is not waited for: workers that were forked meanwhile may hold its input open.
        for blob, data in zip(blobs, files.read_blobs(self.repo, blobs, MAX_BYTES + 1), strict=False):
            yield UNREADABLE if data is None else blob, data


class WorkTree(Snapshot):
    """The files on disk, plus those in git's index that a sparse checkout leaves out."""

    def __init__(self, root: str, repo: Repo | None, overlay: Mapping[str, str] | None = None) -> None:
        """`overlay` maps paths to committed blobs that replace those files, for queries about deleted code."""
        self.repo = repo
        self._root = os.path.join(root, "")
        self._overlay = overlay or {}
        self._head: dict[str, str] | None = None
        self._listing = Listing(self._root, ())
        self._sparse_blobs: dict[str, str] = {}  # the blob of each file that is not checked out
        self._listed_blobs: list[str] | None = None  # in the order of the listing
        self._last_edits: tuple[object, dict[str, str]] | None = None  # with the fingerprint before them
        self._hashed_bytes = 0
        self._kept: dict[str, tuple[str, bytes]] = {}  # a first build reads next what it has just hashed

    def fingerprint(self, db: Database, deadline: Deadline = NEVER) -> object:
        self._listing, self._listed_blobs, self._last_edits = Listing(self._root, self._list_files(db)), None, None
        self._sparse_blobs = self._find_sparse_blobs(self._listing.off_disk)
        # Most queries find no file touched, and then need not know any file's blob.
        label = self._listing.label_at_rest(db) or self._hash_touched(db, deadline)
        from_git = self._sparse_blobs | dict(self._overlay)
        return (label, checksums(*from_git, *from_git.values())) if from_git else label

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        if self._listed_blobs is None:
            self._hash_touched(db, deadline)
        listed = zip(self._listing.paths, self._listed_blobs or (), strict=True)
        return {path: blob for path, blob in listed if blob != NO_FILE} | self._sparse_blobs | dict(self._overlay)

    def edited_since(self, fingerprint: object) -> dict[str, str] | None:
        if self._sparse_blobs or self._overlay or not self._last_edits or self._last_edits[0] != fingerprint:
            return None
        return self._last_edits[1]

    def _hash_touched(self, db: Database, deadline: Deadline) -> Checksums:
        """Reads the files whose stamp is not the stored one, and returns the label of all the files on disk."""
        table, settled_before = StampTable(db, self._listing), time.time_ns() - RACY_NS
        edited: dict[str, str] = {}
        is_in_place, has_new_stamps = table.old_label is not None, False
        for position in table.touched():
            if has_new_stamps and deadline.passed():
                table.save()
                deadline.check("listing files")
            path, old_blob = self._listing.paths[position], table.blobs[position]
            stamp, blob = self._hash_file(path, settled_before, keep=table.is_first)
            table.stamps[position], table.blobs[position] = stamp, blob
            has_new_stamps |= stamp != UNSETTLED
            if blob != old_blob:
                edited[path] = blob
                is_in_place &= NO_FILE not in (blob, old_blob)
        self._listed_blobs, self._last_edits = table.blobs, (table.old_label, edited) if is_in_place else None
        return table.save()

    def _hash_file(self, path: str, settled_before: int, keep: bool) -> tuple[int, str]:
        """A file's stamp and blob id. The stamp is `UNSETTLED` unless it will show the next change."""
        try:
            status = os.lstat(self._root + path)
        except OSError:
            return UNSETTLED, NO_FILE
        if not stat.S_ISREG(status.st_mode):
            blob = LINK if stat.S_ISLNK(status.st_mode) else NO_FILE
        else:
            blob, data = self._load(path)
            if keep and data is not None and self._hashed_bytes < _MAX_KEPT_BYTES:
                self._kept[path] = blob, data
        is_settled = max(status.st_mtime_ns, status.st_ctime_ns) <= settled_before and blob != UNREADABLE
        return stamp_of(status) if is_settled else UNSETTLED, blob

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        from_git: dict[str, Iterator[tuple[str, bytes | None]]] = {}
        for index, (path, blob) in enumerate(wanted):
            if path in from_git:
                yield next(from_git[path])
            elif blob in (LARGE, LINK):
                yield blob, None
            elif path not in self._overlay and (on_disk := self._read_from_disk(path, blob)):
                yield on_disk
            elif self.repo and blob != UNREADABLE:
                # One git process serves this file and all later ones like it.
                rest = [(path, blob), *(later for later in wanted[index + 1 :] if self._is_only_in_git(*later))]
                from_git = dict.fromkeys((other for other, _ in rest), CommitTree(self.repo, "").read(rest))
                yield next(from_git[path])
            else:
                yield UNREADABLE, None

    def _read_from_disk(self, path: str, blob: str) -> tuple[str, bytes | None] | None:
        """The blob id and bytes of a file; None if it is not on disk."""
        if (kept := self._kept.pop(path, None)) and kept[0] == blob:
            return kept
        loaded = self._load(path)
        return None if loaded[0] == UNREADABLE and not os.path.lexists(self._root + path) else loaded

    def _is_only_in_git(self, path: str, blob: str) -> bool:
        is_off_disk = path in self._overlay or not os.path.lexists(self._root + path)
        return is_off_disk and blob not in (LARGE, LINK, UNREADABLE)

    def _find_sparse_blobs(self, off_disk: list[str]) -> dict[str, str]:
        """The blob ids of those missing files that were not deleted, but left out by a sparse checkout."""
        if not (off_disk and self.repo):
            return {}
        from foreknow.base.git import sparse

        skipped = sparse.skipped_blobs(self.repo, files.limiting_paths(off_disk))
        blobs = {path: skipped[path] for path in off_disk if path in skipped}
        absent = files.unfetched_blobs(self.repo, blobs.values())
        return {path: UNREADABLE if blob in absent else blob for path, blob in blobs.items()}

    def _list_files(self, db: Database) -> Iterator[list[str]]:
        """Yields the tracked files, then the untracked, which git looks for while the caller stamps the first."""
        if self.repo is None:
            from foreknow.graph.files.folder import walk

            yield list(walk(self._root))
            return
        tracked = _tracked_files(self.repo, db)
        if len(tracked) < _MIN_FILES_FOR_UNTRACKED_CACHE:
            find_untracked = files.start_untracked(self.repo)
        else:
            from foreknow.graph.files import untracked_cache

            find_untracked = untracked_cache.untracked_later(self.repo, db, tracked)
        yield tracked
        yield find_untracked()

    def _load(self, path: str) -> tuple[str, bytes | None]:
        try:
            data = read_file(self._root + path)
        except OSError:
            return UNREADABLE, None
        if data is None:
            return LARGE, None
        if b"\r" in data and b"\0" not in data:
            # Where git converts line ends on checkout, every file would otherwise differ from its commit.
            plain = data.replace(b"\r\n", b"\n")
            if b"\r" not in plain and (blob := self._blob_id(plain)) == self._head_blobs().get(path):
                return blob, plain
        return self._blob_id(data), data

    def _blob_id(self, data: bytes) -> str:
        """The id that git would give the data, so that the work tree and a commit share parse results."""
        self._hashed_bytes += len(data)
        digest = _hash_function("sha256" if self.repo and len(self.repo.head) == 64 else "sha1", self._hashed_bytes)
        return str(digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest())

    def _head_blobs(self) -> dict[str, str]:
        if self._head is None:
            self._head = files.tree(self.repo, self.repo.head) if self.repo and self.repo.head else {}
        return self._head


def _tracked_files(repo: Repo, db: Database) -> list[str]:
    """The paths in git's index. Many are stored, until git writes the index again, which it does by replacing it."""
    try:
        status = os.stat(os.path.join(repo.git_dir, "index"))
    except OSError:
        return files.tracked(repo)
    # A commit hook may be given another index.
    is_reliable = (
        "GIT_INDEX_FILE" not in os.environ and max(status.st_mtime_ns, status.st_ctime_ns) < time.time_ns() - RACY_NS
    )
    if is_reliable and (stored := db.get("tracked")) and stored[0] == stamp_of(status):
        return loaded_path(stored[1]).split("\0")
    tracked = files.tracked(repo)
    if is_reliable and len(tracked) >= _MIN_FILES_FOR_UNTRACKED_CACHE:
        db.put("tracked", (stamp_of(status), stored_path("\0".join(tracked))))
    return tracked


def _hash_function(name: str, hashed: int) -> Callable[..., Any]:
    """The constructor of a hash. `_sha1` serves for the first megabyte, since importing hashlib costs as much."""
    try:
        module = __import__("_sha1" if name == "sha1" and hashed < 1 << 20 else "hashlib")
    except ImportError:
        module = __import__("hashlib")
    digest: Callable[..., Any] = getattr(module, name)
    return digest
