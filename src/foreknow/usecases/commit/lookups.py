"""Texts and words of one state of the repository, each looked up once."""

import os
from collections.abc import Iterable
from functools import cache

from foreknow.base import textfile
from foreknow.base.deadline import Deadline
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.graph.index import CodeGraph

_MOST_HOLDERS = 40
_LARGEST_TEXT = 2 << 20


class Lookups:
    def __init__(self, repo: Repo, graph: CodeGraph) -> None:
        self.graph = graph
        self.deadline = repo.deadline
        self.symbols_in = cache(graph.symbols_in)
        self.files_in = cache(graph.files_in)
        self._repo = repo
        self._texts: dict[str, str] = {"": ""}
        self._holders: dict[str, list[str] | None] = {}

    def within(self, deadline: Deadline) -> "Lookups":
        """These lookups with another deadline. What was already read is kept."""
        copy = Lookups(self._repo.within(deadline), self.graph)
        copy._texts, copy._holders = self._texts, self._holders
        return copy

    def holders(self, text: str) -> list[str] | None:
        """The files that hold all the words of a text, or None if many do."""
        key = text.lower() if text.isascii() else text
        if key not in self._holders:
            self._holders[key] = self.graph.holders(text, _MOST_HOLDERS)
        return self._holders[key]

    def load(self, blobs: Iterable[str]) -> None:
        """Reads ahead, with one git process."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._texts]
        for blob, data in zip(wanted, files.read_blobs(self._repo, wanted, _LARGEST_TEXT), strict=True):
            self._texts[blob] = textfile.decode(data or b"") or ""

    def text_before(self, path: str) -> str:
        return self._text(self.graph.blob(path))

    def text_after(self, change: FileChange) -> str:
        if change.new_blob or change.status == "D" or not change.hunks:
            return self._text(change.new_blob if change.hunks else "")
        full = os.path.join(self._repo.root, change.path)
        if os.path.islink(full) or not os.path.isfile(full):
            return ""
        with open(full, "rb") as file:
            return textfile.decode(file.read(_LARGEST_TEXT)) or ""

    def _text(self, blob: str) -> str:
        self.load([blob])
        return self._texts[blob]
