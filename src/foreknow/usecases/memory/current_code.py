"""The work tree as memory sees it: whether the code that a claim is about is still there, and still the same."""

import os
from typing import NamedTuple

from foreknow.base import textfile
from foreknow.base.errors import GitError
from foreknow.domain.memory import claims, pins
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import GONE, SAME, Pin, Placed, Source
from foreknow.graph.files.work_tree_text import read_bytes
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.project import Project

_MOST_NAMESAKES = 20


class ClaimStatus(NamedTuple):
    claim: Claim
    places: list[Placed]
    at: float

    @classmethod
    def as_stated(cls, claim: Claim, statement: Record, at: float) -> "ClaimStatus":
        """Of a statement that was made of the code as it is."""
        return cls(claim, [Placed(pin, pin, SAME) for pin in pins.loaded(statement)], at)

    @property
    def why_stale(self) -> str:
        return "; ".join(filter(None, (place.why_stale for place in self.places)))

    @property
    def val(self) -> float:
        return min(self.claim.val(self.at), claims.MOST_WHEN_STALE if self.why_stale else 1)

    @property
    def state(self) -> str:
        state = self.claim.state(self.at)
        return "stale" if self.why_stale and state != "retired" else state


class CurrentCode:
    def __init__(self, project: Project, graph: CodeGraph) -> None:
        self.graph = graph
        self.project = project
        self._sources: dict[str, Source | None] = {}
        self._renames: dict[str, dict[str, str]] = {}
        self._by_content: dict[str, list[str]] | None = None

    def has(self, path: str) -> bool:
        return _is_a_path(path) and self.graph.has_file(path)

    def still_has(self, pin: Pin) -> bool:
        """Whether something goes by that name, which takes no reading."""
        if not pin.symbol or not self.has(pin.path) or not _is_a_path(pin.symbol):
            return self.has(pin.path)
        return any(one[:2] == pin[:2] for one in self.graph.symbols_named(pin.symbol))

    def source(self, path: str) -> Source | None:
        """Only of a file in the atlas, so that no path in a ledger leads out of the project."""
        if path not in self._sources:
            self._sources[path] = self._read(path) if self.has(path) else None
        return self._sources[path]

    def content(self, path: str) -> str:
        """The id of a file's content, which a checkout with other line ends shares."""
        blob = self.graph.blob(path)
        return blob[:16] if blob or not (source := self.source(path)) else source.hash()

    def standing(self, claim: Claim, now: float) -> ClaimStatus:
        """A claim holds for each state of the code that it was stated or ratified on, so on each such branch."""
        newest: list[Placed] = []
        for record in claim.pinnings:
            places = [self._place(pin, record.get("commit", "")) for pin in pins.loaded(record)]
            if all(place.status == SAME for place in places):
                return ClaimStatus(claim, places, now)
            newest = newest or places
        return ClaimStatus(claim, newest, now)

    def _place(self, pin: Pin, commit: str) -> Placed:
        source = self.source(pin.path)
        placed = source.place(pin) if source else Placed(pin, pin, GONE)
        if placed.status != GONE:
            return placed
        for path in self._likely_homes(pin):
            if (other := self.source(path)) and (moved := other.place(pin)).status == SAME:
                return moved
        renamed = None if source else self.source(self._renamed(commit).get(pin.path, ""))
        return renamed.place(pin) if renamed else placed

    def _likely_homes(self, pin: Pin) -> list[str]:
        if pin.symbol:
            return self.graph.definers(pin.symbol.rpartition(".")[2], _MOST_NAMESAKES)
        if self._by_content is None:
            self._by_content = {}
            for path, blob in self.graph.text_blobs().items():
                self._by_content.setdefault(blob[:16], []).append(path)
        copies = self._by_content.get(pin.hash, [])
        return copies if len(copies) == 1 else []

    def _renamed(self, commit: str) -> dict[str, str]:
        if commit not in self._renames and commit and self.project.repo:
            from foreknow.base.git import diff

            try:
                changes = diff.staged(self.project.repo, commit, lines=False)
            except GitError:  # the commit was squashed away, or never pushed
                changes = []
            self._renames[commit] = {change.old_path: change.path for change in changes if change.status == "R"}
        return self._renames.get(commit, {})

    def _read(self, path: str) -> Source:
        blob = self.graph.blob(path)
        text = pinned_text(self.project.root, path) if blob else None
        if text is None and not blob:
            from foreknow.base.git.content_ids import content_id

            blob = content_id(os.path.join(self.project.root, path))
        return Source(path, "", [], blob) if text is None else Source(path, text, self.graph.symbols_in(path))


def pinned_text(root: str, path: str) -> str | None:
    """A file's text as pins hash it, which is the same in every encoding. None if it is not read."""
    data = read_bytes(root, [path])[path]
    return None if data is None else textfile.decode_any(data)


def _is_a_path(path: str) -> bool:
    """JSON can spell text that no file system can."""
    return path.isascii() or not any("\ud800" <= letter < "\udc80" or "\udcff" < letter <= "\udfff" for letter in path)
