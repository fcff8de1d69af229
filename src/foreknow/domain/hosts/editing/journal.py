"""Records what a removal cannot tell from the files themselves, such as that `{}` or an empty folder was there before.

The journal is local, and holds only the bytes of a file that would otherwise differ. Without it, as in a fresh clone, a
removal still takes out exactly our parts, but also whatever that leaves empty.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from foreknow.base.store.state import LocalState
from foreknow.domain.hosts.editing import edits
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone

_NAME = "setup.json"


class Journal:
    """The record of one project. Without a `state`, nothing is stored."""

    def __init__(self, root: str, state: LocalState | None) -> None:
        self._root = root
        self._state = state
        self._stored = (state.read(_NAME) if state else None) or {}
        patches, folders = self._stored.get("files"), self._stored.get("folders")
        self._patches: dict[str, Any] = dict(patches) if isinstance(patches, dict) else {}
        self._folders: list[str] = list(folders) if isinstance(folders, list) else []

    def before_adding(self, planned: Sequence[FileEdit]) -> None:
        """Records what is needed to undo these edits exactly."""
        for edit in planned:
            if edit.writes and not edit.set_aside_as:
                self._note_folder(edit)
                with suppress(LeftAlone):
                    self._note_file(edit)
        self._save()

    def make_exact(self, edit: FileEdit) -> FileEdit:
        """The removal adjusted to restore the original bytes, if nothing else in the file has changed since."""
        match self._patches.get(edit.path):
            case [str(digest), int(head), str(middle), int(tail)] if edit.writes and digest == _digest(edit.after):
                left = edit.after or b""
                return edit._replace(after=left[:head] + middle.encode("latin-1") + left[len(left) - tail :])
        return edit

    def after_removing(self, done: Sequence[FileEdit]) -> None:
        """Deletes the folders that only our files were in, and forgets the files that are restored."""
        were_empty = set(self._folders)
        for edit in done:
            if edit.action == edits.REMOVED:
                self._prune(os.path.dirname(edit.real), were_empty)
            if edit.writes and b"foreknow" not in (edit.after or b""):
                self._patches.pop(edit.path, None)
        self._save()

    def _note_file(self, edit: FileEdit) -> None:
        """Stores a patch from the result of a plain removal to the original bytes, if the two would differ."""
        if edits.without_targets(edit.before, edit.targets) != edit.before:
            return  # it has parts of ours already, so an earlier run has recorded the original
        left = edits.without_targets(edit.after, edit.targets)
        if edit.before is not None and left != edit.before:
            old, new = edit.before, left or b""
            head = _common_prefix_length(old, new)
            tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
            self._patches[edit.path] = [_digest(left), head, old[head : len(old) - tail].decode("latin-1"), tail]
        elif b"foreknow" not in (edit.before or b""):
            self._patches.pop(edit.path, None)

    def _note_folder(self, edit: FileEdit) -> None:
        """Remembers the file's nearest existing folder if it is empty, so that a removal keeps it."""
        folder = os.path.dirname(edit.real)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        with suppress(OSError):
            if not os.listdir(folder) and (name := self._relative(folder)) not in self._folders:
                self._folders.append(name)

    def _prune(self, folder: str, were_empty: set[str]) -> None:
        with suppress(OSError):  # stops at the first folder that is not empty
            while folder != self._root and not os.listdir(folder):
                if (name := self._relative(folder)) in were_empty:
                    self._folders = [other for other in self._folders if other != name]
                    return
                os.rmdir(folder)
                folder = os.path.dirname(folder)

    def _relative(self, folder: str) -> str:
        return folder.removeprefix(self._root)

    def _save(self) -> None:
        record = {"files": self._patches, "folders": self._folders}
        if self._state and not any(record.values()):
            self._state.remove(_NAME)
        elif self._state and record != self._stored:
            self._state.write(_NAME, record)


def _common_prefix_length(first: bytes, second: bytes) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(first), len(second)))


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
