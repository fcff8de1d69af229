"""Diffs of uncommitted work: the old texts come from git, and the new ones from the work tree."""

from collections.abc import Sequence

from foreknow.base import textfile
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.graph.files.work_tree_text import MAX_BYTES, read_text

_BLOBS_AT_ONCE = 200


def work_tree_diffs(repo: Repo, changes: Sequence[FileChange]) -> list[FileDiff]:
    """A diff for each change. Nothing is read yet; reading them in order takes the fewest git processes."""
    texts = _WorkTreeTexts(repo, [change.old_blob for change in changes if change.old_blob])
    return [FileDiff(change, texts) for change in changes]


class _WorkTreeTexts:
    def __init__(self, repo: Repo, old_blobs: list[str]) -> None:
        self._repo = repo
        self._old_blobs = old_blobs
        self._batch: dict[str, bytes | None] = {"": b""}

    def old_text(self, change: FileChange) -> str | None:
        if change.old_blob not in self._batch:
            start = self._old_blobs.index(change.old_blob)
            blobs = self._old_blobs[start : start + _BLOBS_AT_ONCE]
            self._batch = {"": b"", **dict(zip(blobs, files.read_blobs(self._repo, blobs, MAX_BYTES + 1), strict=True))}
        data = self._batch[change.old_blob]
        return None if data is None or len(data) > MAX_BYTES else textfile.decode(data)

    def new_text(self, change: FileChange) -> str | None:
        return "" if change.status == "D" else read_text(self._repo.root, change.path)
