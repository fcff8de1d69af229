"""Snapshots, the states of a project's files that the graph can be refreshed to: the work tree, or one commit."""

import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any
from zlib import adler32, crc32

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.paths import LEDGER
from foreknow.base.store.database import RACY_NS, Database
from foreknow.graph.files.work_tree_text import MAX_BYTES, read_file
from foreknow.graph.schema import loaded_path, stored_path

# Placeholders for the blob id of a file that is not read.
LARGE, LINK, UNREADABLE = "large", "link", "unreadable"

_STAMP = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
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
        self._current_stamps: dict[str, int] = {}  # each file's stamp
        self._sparse_blobs: dict[str, str] = {}  # the blob of each file that is not checked out
        self._blobs: dict[str, str] | None = None
        self._hashed_bytes = 0
        self._kept: dict[str, tuple[str, bytes]] = {}  # a first build reads next what it has just hashed

    def fingerprint(self, db: Database, deadline: Deadline = NEVER) -> object:
        self._current_stamps, self._blobs = {}, None
        off_disk: list[str] = []
        for listed in self._listing(db):
            self._current_stamps.update(_stamps(self._root, listed, off_disk))
        self._sparse_blobs = self._find_sparse_blobs(off_disk)
        if self._overlay:
            return checksums(*(blobs := self.blobs(db, deadline)), *blobs.values())
        # Most queries find no file touched, and then need not know any file's blob.
        stamps_digest = (
            checksums(*self._current_stamps, *self._sparse_blobs, *self._sparse_blobs.values()),
            hash(tuple(self._current_stamps.values())),
        )
        if (last := db.get("at rest")) and last[0] == stamps_digest:
            return last[1]
        self._blobs, is_settled = self._hash_changed(db, deadline)
        label = checksums(*self._blobs, *self._blobs.values())
        if is_settled:
            db.put("at rest", (stamps_digest, label))
        return label

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        if self._blobs is None:
            self._blobs = self._hash_changed(db, deadline)[0] | dict(self._overlay)
        return self._blobs

    def _hash_changed(self, db: Database, deadline: Deadline) -> tuple[dict[str, str], bool]:
        """Each file's blob id, and whether the stamps alone will show the next change to any file.

        Only the files whose stamp differs from the stored one are read.
        """
        stored: tuple[dict[str, int], dict[str, str]] = db.get("stamps") or ({}, {})
        stamps, known_blobs = stored
        blobs = {path: known_blobs.get(path, "") for path in self._current_stamps}
        has_new_stamps, is_first = False, not stamps
        settled_before = time.time_ns() - RACY_NS
        for path in [
            path for path, stamp in self._current_stamps.items() if path not in stamps or stamps[path] != stamp
        ]:
            if has_new_stamps and deadline.passed():
                db.put("stamps", (stamps, known_blobs))
                deadline.check("listing files")
            stamps.pop(path, None)
            try:
                status = os.lstat(self._root + path)
            except OSError:
                status = None
            if status is None or not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
                del blobs[path]  # gone, a submodule, or a pipe
                continue
            blob, data = (LINK, None) if stat.S_ISLNK(status.st_mode) else self._load(path)
            blobs[path] = blob
            if data is not None and is_first and self._hashed_bytes < _MAX_KEPT_BYTES:
                self._kept[path] = blob, data
            if max(status.st_mtime_ns, status.st_ctime_ns) <= settled_before and blob != UNREADABLE:
                stamps[path], known_blobs[path], has_new_stamps = hash(_STAMP(status)), blob, True
        if has_new_stamps or len(stamps) > len(blobs):
            stamps = {path: stamps[path] for path in blobs if path in stamps}
            db.put("stamps", (stamps, {path: known_blobs[path] for path in stamps}))
        return blobs | self._sparse_blobs, stamps.keys() >= blobs.keys()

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

    def _listing(self, db: Database) -> Iterator[list[str]]:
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
    is_reliable = "GIT_INDEX_FILE" not in os.environ and max(_STAMP(status)[:2]) < time.time_ns() - RACY_NS
    if is_reliable and (stored := db.get("tracked")) and stored[0] == _STAMP(status):
        return loaded_path(stored[1]).split("\0")
    tracked = files.tracked(repo)
    if is_reliable and len(tracked) >= _MIN_FILES_FOR_UNTRACKED_CACHE:
        db.put("tracked", (_STAMP(status), stored_path("\0".join(tracked))))
    return tracked


def _hash_function(name: str, hashed: int) -> Callable[..., Any]:
    """The constructor of a hash. `_sha1` serves for the first megabyte, since importing hashlib costs as much."""
    try:
        module = __import__("_sha1" if name == "sha1" and hashed < 1 << 20 else "hashlib")
    except ImportError:
        module = __import__("hashlib")
    digest: Callable[..., Any] = getattr(module, name)
    return digest


def _stamps(root: str, listed: list[str], off_disk: list[str]) -> dict[str, int]:
    """Each file's stamp: a hash of its times, size and inode. Missing files are appended to `off_disk`."""
    stamps, lstat = {}, os.lstat
    for path in listed:
        if path[0] != "." or not path.startswith(LEDGER):
            try:
                status = lstat(root + path)
            except OSError:
                off_disk.append(path)
                continue
            # The same as `_STAMP`, but quicker.
            stamps[path] = hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
    return stamps


def checksums(*texts: str) -> tuple[int, int]:
    listing = "\0".join(texts).encode("utf-8", "surrogateescape")
    return crc32(listing), adler32(listing)
