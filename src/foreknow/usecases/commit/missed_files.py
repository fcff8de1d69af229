"""Records the files that were named as forgotten, so that memory can learn which of them were then added.

The commit check writes the record, so it has NUL-separated fields and not JSON, which takes longer to import.
"""

import os
from collections.abc import Sequence

from foreknow.base.errors import StoreError
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.state import open_state, write_atomically
from foreknow.domain.memory.places import MISSED
from foreknow.domain.ranking.suggestion import Suggestion

STAGED, EDITED = "staged", "edited"
_VERSION = b"1"
_KEPT = 40


class MissedFile(NamedTuple):
    """A file that was named as forgotten while `head` was checked out."""

    head: str
    counts_when: str  # STAGED or EDITED
    because_of: str
    path: str


def record_missed(repo: Repo, suggestions: Sequence[Suggestion], staged_only: bool = True) -> None:
    """Adds the suggestions to the record. It never fails."""
    new = [
        MissedFile(repo.head, STAGED if staged_only else EDITED, suggestion.because_of, suggestion.path)
        for suggestion in suggestions
    ]
    if (old := read_missed(repo)) is not None and not set(new) <= set(old):
        write_missed(repo, list(dict.fromkeys([*old, *new]))[-_KEPT:])


def read_missed(repo: Repo) -> list[MissedFile] | None:
    """The recorded files; None if a later release wrote the record."""
    try:
        with open(_path(repo), "rb") as file:
            version, *fields = file.read().split(b"\0")
    except OSError:
        return []
    if version != _VERSION:
        return None if version.isdigit() else []
    return [MissedFile(*map(os.fsdecode, fields[start : start + 4])) for start in range(0, len(fields) - 3, 4)]


def write_missed(repo: Repo, notes: Sequence[MissedFile]) -> None:
    """Replaces the record. A failure to write is ignored."""
    try:
        write_atomically(
            _path(repo), b"\0".join([_VERSION, *(os.fsencode(field) for missed in notes for field in missed)])
        )
    except StoreError:
        return


def _path(repo: Repo) -> str:
    return open_state(repo.root, repo.git_dir).path(MISSED)
