"""The texts that one check has read, by blob, so that the rules and the ranked model read none twice."""

from collections.abc import Iterable

from foreknow.base import textfile
from foreknow.base.git import files
from foreknow.base.git.diff import MAX_BYTES, work_text
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange


class BlobTexts:
    """A file that is binary, too large or missing from this clone has the empty text."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {"": ""}

    def preload(self, repo: Repo, blobs: Iterable[str]) -> None:
        """Reads blobs ahead of their use, with one git process."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._texts]
        for blob, data in zip(wanted, files.read_blobs(repo, wanted, MAX_BYTES + 1), strict=True):
            self._texts[blob] = text_of(data)

    def text(self, repo: Repo, blob: str) -> str:
        if blob not in self._texts:
            self.preload(repo, [blob])
        return self._texts[blob]

    def new_text(self, repo: Repo, change: FileChange) -> str:
        """The file as staged or committed, or else as in the work tree. Empty for a change without hunks."""
        if change.new_blob or change.status == "D" or not change.hunks:
            return self.text(repo, change.new_blob if change.hunks else "")
        return work_text(repo, change.path) or ""


def text_of(data: bytes | None) -> str:
    return textfile.decode(data) or "" if data and len(data) <= MAX_BYTES else ""
