"""What a removal cannot read from the files themselves: that `{}` or an empty folder was there before set-up.

It is local, and holds no more of a file than the stretch that would differ. Without it, as in a fresh clone, a removal
still takes out exactly what is ours, along with what that leaves empty.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from foreknow.base.store.state import State
from foreknow.domain.hosts import edits
from foreknow.domain.hosts.edits import FileEdit
from foreknow.domain.hosts.reversible_edits import LeftAlone

_NAME = "setup.json"


class Journal:
    def __init__(self, root: str, state: State | None) -> None:
        self._root = root
        self._state = state
        self._stored = (state.read(_NAME) if state else None) or {}
        patches, folders = self._stored.get("files"), self._stored.get("folders")
        self._patches: dict[str, Any] = dict(patches) if isinstance(patches, dict) else {}
        self._folders: list[str] = list(folders) if isinstance(folders, list) else []

    def before_adding(self, planned: Sequence[FileEdit]) -> None:
        for edit in planned:
            if edit.writes and not edit.set_aside_as:
                self._note_folder(edit)
                with suppress(LeftAlone):
                    self._note_file(edit)
        self._save()

    def exact(self, edit: FileEdit) -> FileEdit:
        """A removal that gives back the very bytes that were there, if nothing else has changed since."""
        match self._patches.get(edit.path):
            case [str(digest), int(head), str(middle), int(tail)] if edit.writes and digest == _digest(edit.after):
                left = edit.after or b""
                return edit._replace(after=left[:head] + middle.encode("latin-1") + left[len(left) - tail :])
        return edit

    def after_removing(self, done: Sequence[FileEdit]) -> None:
        found_empty = set(self._folders)
        for edit in done:
            if edit.action == edits.REMOVED:
                self._prune(os.path.dirname(edit.real), found_empty)
            if edit.writes and b"foreknow" not in (edit.after or b""):
                self._patches.pop(edit.path, None)
        self._save()

    def _note_file(self, edit: FileEdit) -> None:
        if edits.stripped(edit.before, edit.targets) != edit.before:
            return  # an earlier run saw it first
        left = edits.stripped(edit.after, edit.targets)
        if edit.before is not None and left != edit.before:
            old, new = edit.before, left or b""
            head = _alike(old, new)
            tail = _alike(old[head:][::-1], new[head:][::-1])
            self._patches[edit.path] = [_digest(left), head, old[head : len(old) - tail].decode("latin-1"), tail]
        elif b"foreknow" not in (edit.before or b""):
            self._patches.pop(edit.path, None)

    def _note_folder(self, edit: FileEdit) -> None:
        folder = os.path.dirname(edit.real)
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        with suppress(OSError):
            if not os.listdir(folder) and (name := self._named(folder)) not in self._folders:
                self._folders.append(name)

    def _prune(self, folder: str, found_empty: set[str]) -> None:
        with suppress(OSError):  # the first folder that holds something ends it
            while folder != self._root and not os.listdir(folder):
                if (name := self._named(folder)) in found_empty:
                    self._folders = [other for other in self._folders if other != name]
                    return
                os.rmdir(folder)
                folder = os.path.dirname(folder)

    def _named(self, folder: str) -> str:
        return folder.removeprefix(self._root)

    def _save(self) -> None:
        record = {"files": self._patches, "folders": self._folders}
        if self._state and not any(record.values()):
            self._state.remove(_NAME)
        elif self._state and record != self._stored:
            self._state.write(_NAME, record)


def _alike(one: bytes, other: bytes) -> int:
    """How many bytes they start with in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
