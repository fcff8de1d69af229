"""Checks claims against the work tree: whether their pinned code still exists, and is unchanged."""

import os
import zlib

from foreknow.base import textfile
from foreknow.base.errors import GitError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.memory import claims, pins
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import LedgerIndex
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import GONE, SAME, Pin, PinSource, PinStatus
from foreknow.graph.files.work_tree_text import read_bytes
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.project import Project

_MOST_NAMESAKES = 20


class ClaimStatus(NamedTuple):
    """A claim, with its pins checked against the code at the time `at`."""

    claim: Claim
    pin_statuses: list[PinStatus]
    at: float

    @classmethod
    def as_stated(cls, claim: Claim, statement: Record, at: float) -> "ClaimStatus":
        """The status of a statement that was just made, whose pins therefore all hold."""
        return cls(claim, [PinStatus(pin, pin, SAME) for pin in pins.load_pins(statement)], at)

    @property
    def why_stale(self) -> str:
        return "; ".join(filter(None, (place.why_stale for place in self.pin_statuses)))

    @property
    def confidence(self) -> float:
        """The claim's confidence, capped while it is stale."""
        return min(self.claim.confidence(self.at), claims.MOST_CONFIDENCE_WHEN_STALE if self.why_stale else 1)

    @property
    def state(self) -> str:
        state = self.claim.state(self.at)
        return "stale" if self.why_stale and state != "retired" else state


class CurrentCode:
    """The files of the work tree, as the code graph lists them. Each is read at most once."""

    def __init__(self, project: Project, graph: CodeGraph) -> None:
        self.graph = graph
        self.project = project
        self._sources: dict[str, PinSource | None] = {}
        self._renames: dict[str, dict[str, str]] = {}
        self._by_content: dict[str, list[str]] | None = None

    def has(self, path: str) -> bool:
        return _is_encodable(path) and self.graph.has_file(path)

    def still_has(self, pin: Pin) -> bool:
        """Whether the pin's file and name still exist. It asks only the graph, and reads no file."""
        if not pin.symbol or not self.has(pin.path) or not _is_encodable(pin.symbol):
            return self.has(pin.path)
        return any(symbol[:2] == pin[:2] for symbol in self.graph.symbols_named(pin.symbol))

    def source(self, path: str) -> PinSource | None:
        """A file's text and definitions. None unless it is in the graph, so a ledger cannot name an outside file."""
        if path not in self._sources:
            self._sources[path] = self._read(path) if self.has(path) else None
        return self._sources[path]

    def content_id(self, path: str) -> str:
        """An id for a file's content, the same in a checkout with other line ends."""
        blob = self.graph.blob(path)
        return blob[:16] if blob or not (source := self.source(path)) else source.hash()

    def check_claim(self, claim: Claim, now: float) -> ClaimStatus:
        """Checks a claim's pins. It is fresh if those of any one of its records hold, so it can hold on each branch."""
        newest: list[PinStatus] = []
        for record in claim.pinned_records:
            places = [self._check_pin(pin, record.get("commit", "")) for pin in pins.load_pins(record)]
            if all(place.status == SAME for place in places):
                return ClaimStatus(claim, places, now)
            newest = newest or places
        return ClaimStatus(claim, newest, now)

    def _check_pin(self, pin: Pin, commit: str) -> PinStatus:
        """Checks one pin, following code that was moved or renamed since `commit`."""
        source = self.source(pin.path)
        placed = source.check_pin(pin) if source else PinStatus(pin, pin, GONE)
        if placed.status != GONE:
            return placed
        for path in self._possible_new_paths(pin):
            if (other := self.source(path)) and (moved := other.check_pin(pin)).status == SAME:
                return moved
        renamed = None if source else self.source(self._renames_since(commit).get(pin.path, ""))
        return renamed.check_pin(pin) if renamed else placed

    def _possible_new_paths(self, pin: Pin) -> list[str]:
        if pin.symbol:
            return self.graph.files_defining(pin.symbol.rpartition(".")[2], _MOST_NAMESAKES)
        if self._by_content is None:
            self._by_content = {}
            for path, blob in self.graph.text_blobs().items():
                self._by_content.setdefault(blob[:16], []).append(path)
        copies = self._by_content.get(pin.hash, [])
        return copies if len(copies) == 1 else []

    def _renames_since(self, commit: str) -> dict[str, str]:
        if commit not in self._renames and commit and self.project.repo:
            from foreknow.base.git import diff

            try:
                changes = diff.staged(self.project.repo, commit, lines=False)
            except GitError:  # the commit was squashed away, or never pushed
                changes = []
            self._renames[commit] = {change.old_path: change.path for change in changes if change.status == "R"}
        return self._renames.get(commit, {})

    def _read(self, path: str) -> PinSource:
        blob = self.graph.blob(path)
        text = pinned_text(self.project.root, path) if blob else None
        if text is None and not blob:
            from foreknow.base.git.content_ids import content_id

            blob = content_id(os.path.join(self.project.root, path))
        if text is None:
            return PinSource(path, "", [], {"": blob} if blob else None)
        return PinSource(path, text, self.graph.symbols_in(path))


class CachedCode(CurrentCode):
    """`CurrentCode` for the prompt hook, which needs only hashes. A source may have no text.

    Hashes are cached in the index by blob id. So an unchanged file is not read again, and its decoder, which takes
    about 20 ms to import, is not loaded.
    """

    def __init__(self, project: Project, graph: CodeGraph, index: LedgerIndex) -> None:
        super().__init__(project, graph)
        self._index = index
        self._uncached: list[tuple[PinSource, str]] = []

    def save_hashes(self) -> None:
        """Caches the hashes of the files that had to be read. Call it last, since it takes the index's write lock."""
        for source, version in self._uncached:
            self._index.cache_hashes(source.path, version, source.all_hashes())

    def _read(self, path: str) -> PinSource:
        blob, symbols = self.graph.blob(path), self.graph.symbols_in(path)
        # Another release of a parser may find other definitions in the same blob.
        spans = [(symbol.qualname, symbol.line, symbol.end) for symbol in symbols]
        version = f"{blob} {zlib.crc32(ascii(spans).encode())}"
        if hashes := self._index.cached_hashes(path, version):
            return PinSource(path, "", symbols, hashes)
        source = super()._read(path)
        if source.text and source.hash() == blob[:16]:  # else the file may have changed since the graph saw it
            self._uncached.append((source, version))
        return source


def pinned_text(root: str, path: str) -> str | None:
    """A file's text as pins hash it, the same in every encoding. None if it is binary or cannot be read."""
    data = dict(read_bytes(root, [path]))[path]
    return None if data is None else textfile.decode_any(data)


def _is_encodable(path: str) -> bool:
    """Whether a file system could hold this name. JSON in a ledger can also spell lone surrogates."""
    return path.isascii() or not any("\ud800" <= letter < "\udc80" or "\udcff" < letter <= "\udfff" for letter in path)
