"""A state of the project's files, which the atlas is brought up to: the work tree, or one commit."""

import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from zlib import adler32, crc32

from foreknow.deadline import NEVER, Deadline
from foreknow.git import files
from foreknow.git.repo import Repo
from foreknow.paths import LEDGER
from foreknow.store.database import Database

MAX_BYTES = 2 << 20
# Stand in place of a blob id for a file that is not read.
LARGE, LINK, UNREADABLE = "large", "link", "unreadable"

# A file written this shortly before it was read may change again with the same time stamp.
_RACY_NS = 2_000_000_000
_STAMP = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_NEVER_SOURCE = frozenset({"node_modules", "__pycache__", "site-packages"})


class Snapshot:
    repo: Repo | None
    commit = ""  # set if this is exactly a commit's tree

    def label(self, db: Database, deadline: Deadline = NEVER) -> object:
        """Looks at the files, and gives what differs whenever they do."""
        return self.commit

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        """The blob id of each file, as `label` last saw it."""
        raise NotImplementedError

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        """For each (path, blob id), the id of what was really read, and its bytes."""
        raise NotImplementedError


class CommitTree(Snapshot):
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
    def __init__(self, root: str, repo: Repo | None, overlay: Mapping[str, str] | None = None) -> None:
        """`overlay` puts committed blobs in place of files, to ask about what was deleted."""
        self.repo = repo
        self._root = os.path.join(root, "")
        self._overlay = overlay or {}
        self._head: dict[str, str] | None = None
        self._seen: dict[str, int] = {}  # each file's stamp
        self._blobs: dict[str, str] | None = None

    def label(self, db: Database, deadline: Deadline = NEVER) -> object:
        self._seen, self._blobs = {}, None
        for listed in self._listing():
            self._seen.update(_stamps(self._root, listed))
        if self._overlay:
            return _checksums(*(blobs := self.blobs(db, deadline)), *blobs.values())
        # Most queries find no file touched, and then need not know any file's blob.
        sight = _checksums(*self._seen), hash(tuple(self._seen.values()))
        if (last := db.get("at rest")) and last[0] == sight:
            return last[1]
        self._blobs, is_settled = self._identify(db, deadline)
        label = _checksums(*self._blobs, *self._blobs.values())
        if is_settled:
            db.put("at rest", (sight, label))
        return label

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        if self._blobs is None:
            self._blobs = self._identify(db, deadline)[0] | dict(self._overlay)
        return self._blobs

    def _identify(self, db: Database, deadline: Deadline) -> tuple[dict[str, str], bool]:
        """The blobs, and whether the stamps alone will show the next change to any of them."""
        before = db.get("stamps") or {}
        stamps: dict[str, tuple[int, str]] = {}
        blobs = {}
        learnt = False
        settled = time.time_ns() - _RACY_NS
        for path, stamp in self._seen.items():
            known = before.get(path)
            if known is None or known[0] != stamp:
                try:
                    status = os.lstat(self._root + path)
                except OSError:
                    continue
                if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
                    continue  # a submodule, or a pipe
                if learnt and deadline.passed():
                    db.put("stamps", before | stamps)
                    deadline.check("listing files")
                known = hash(_STAMP(status)), LINK if stat.S_ISLNK(status.st_mode) else self._load(path)[0]
                if max(status.st_mtime_ns, status.st_ctime_ns) > settled or known[1] == UNREADABLE:
                    blobs[path] = known[1]
                    continue
                learnt = True
            stamps[path] = known
            blobs[path] = known[1]
        if stamps != before:
            db.put("stamps", stamps)
        return blobs, len(stamps) == len(blobs)

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        for path, blob in wanted:
            if path in self._overlay and self.repo:
                yield from CommitTree(self.repo, "").read([(path, blob)])
            else:
                yield (blob, None) if blob in (LARGE, LINK) else self._load(path)

    def _listing(self) -> Iterator[list[str]]:
        if self.repo is None:
            from foreknow.graph.folder import walk

            yield list(walk(self._root, _NEVER_SOURCE))
            return
        lists = files.tracked_then_untracked(self.repo)
        yield next(lists)
        untracked = next(lists)
        # An environment that nobody thought to ignore is still not the project.
        environments = tuple(path[:-10] for path in untracked if path.endswith("/pyvenv.cfg"))
        yield [
            path
            for path in untracked
            if _NEVER_SOURCE.isdisjoint(path.split("/")) and not path.startswith(environments)
        ]

    def _load(self, path: str) -> tuple[str, bytes | None]:
        try:
            data = bytes_of(self._root + path)
        except OSError:
            return UNREADABLE, None
        if data is None:
            return LARGE, None
        if b"\r" in data and b"\0" not in data:
            # Where git converts line ends on checkout, every file would else differ from its commit.
            plain = data.replace(b"\r\n", b"\n")
            if b"\r" not in plain and (blob := self._blob_id(plain)) == self._in_head().get(path):
                return blob, plain
        return self._blob_id(data), data

    def _blob_id(self, data: bytes) -> str:
        """Git's own id, so that the work tree and a commit share what was parsed."""
        import hashlib

        digest = hashlib.sha256 if self.repo and len(self.repo.head) == 64 else hashlib.sha1
        return digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    def _in_head(self) -> dict[str, str]:
        if self._head is None:
            self._head = files.tree(self.repo, self.repo.head) if self.repo and self.repo.head else {}
        return self._head


def bytes_of(place: str) -> bytes | None:
    """None for a file that is too large to index."""
    with open(place, "rb", buffering=0) as file:
        return None if os.fstat(file.fileno()).st_size > MAX_BYTES else file.read()


def _stamps(root: str, listed: list[str]) -> dict[str, int]:
    found, lstat = {}, os.lstat
    for path in listed:
        if not path.startswith(LEDGER):
            try:  # noqa: SIM105
                found[path] = hash(_STAMP(lstat(root + path)))
            except OSError:
                pass
    return found


def _checksums(*texts: str) -> tuple[int, int]:
    listing = "\0".join(texts).encode("utf-8", "surrogateescape")
    return crc32(listing), adler32(listing)
