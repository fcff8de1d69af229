"""A snapshot of a commit with staged or work-tree changes applied."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.base.store.database import Database
from foreknow.graph.files.snapshots import UNREADABLE, Snapshot, WorkTree
from foreknow.graph.files.stamps import checksums


class ChangeTree(Snapshot):
    repo: Repo

    def __init__(self, repo: Repo, committed: Mapping[str, str], changes: Iterable[FileChange]) -> None:
        """`committed` has the blob id of each of the commit's files."""
        self.repo = repo
        self._in_git = dict(committed)
        self._on_disk: dict[str, str] = {}
        present = []
        for change in changes:
            self._in_git.pop(change.old_path, None)
            present += [change] * (change.status != "D")
        for change in present:
            if change.new_blob:
                self._in_git[change.path] = change.new_blob
            elif os.path.isfile(full := os.path.join(repo.root, change.path)) and not os.path.islink(full):
                self._on_disk[change.path] = UNREADABLE
        self._files = WorkTree(repo.root, repo, self._in_git)

    def fingerprint(self, db: Database, deadline: Deadline = NEVER) -> object:
        unread = list(self._on_disk.items())
        for (path, _), (blob, _) in zip(unread, self._files.read(unread), strict=True):
            deadline.check("reading the changed files")
            self._on_disk[path] = blob
        return checksums(*(blobs := self.blobs(db)), *blobs.values())

    def blobs(self, db: Database, deadline: Deadline = NEVER) -> dict[str, str]:
        return self._in_git | self._on_disk

    def read(self, wanted: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        return self._files.read(wanted)
