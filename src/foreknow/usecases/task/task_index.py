"""The index that finds files by a task's terms. The first task builds it, so the commit check never pays for it."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from zlib import crc32

from foreknow.base import paths, roles, textfile
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.records import Progress
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.base.store.database import Database, Schema
from foreknow.domain.task import search
from foreknow.domain.task.search import Catalog
from foreknow.graph import schema
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.index import CodeGraph
from foreknow.history.timeline import Timeline
from foreknow.search import postings, terms
from foreknow.search.postings import Counts, Posting, Postings

_REVISION = 3  # raise it when the terms or the kinds of file change
# Definitions come from the atlas, so the index is good for one edition of that.
SCHEMA = Schema(
    "terms",
    crc32(f"{schema.SCHEMA.version} {_REVISION}".encode()) >> 1,
    tuple(map(postings.statement, ("files", "subjects"))),
)
# How many characters of a file are indexed. What data and translations are about shows in their start.
_READ = {search.SOURCE: 600_000, search.TEST: 200_000, search.DOC: 60_000, search.OTHER: 2_000}
_READ_OF_OTHERS = 15_000
# Writing one file's terms into the index touches a thousand rows, so those of the last few edits wait in a list.
_MOST_RECENT = 16
_SHARE_FOR_READING = 0.5  # of a hook's time: storing what was read takes nearly as long

Subjects = Callable[[Sequence[str]], list[str]]  # of these commits
Columns = tuple[list[str], bytes, list[int], float]  # what a `Catalog` is made from
_NOTHING: Columns = ([], b"", [], 0)


class TaskIndex:
    def __init__(self, db: Database, progress: Progress | None = None) -> None:
        self._db = db
        self._progress = progress
        self._files = Postings(db, "files")
        self._subjects = Postings(db, "subjects")
        self._recent: dict[str, tuple[int, Counts]] = {}  # by key, with an item that follows those of `_files`

    def catalog(self, graph: CodeGraph, snapshot: Snapshot) -> Catalog:
        """Catches up with the atlas, which must be that of the snapshot."""
        label, stored = graph.label(), self._db.get("catalog")
        self._recent = self._db.get("recent") or {}
        if label is None or not stored or stored[0] != label:
            self._db.lock()
            stored, self._recent = self._db.get("catalog"), self._db.get("recent") or {}
            deadline = (snapshot.repo.deadline if snapshot.repo else NEVER).share(_SHARE_FOR_READING)
            edited = graph.changed_since(stored[0]) if stored else None
            columns = None if edited is None else self._after_edits(graph, snapshot, stored[1:], edited, deadline)
            is_whole = True
            if columns is None:
                blobs = graph.text_blobs()
                columns = self._caught_up(graph, snapshot, stored[1:] if stored else _NOTHING, blobs, deadline)
                is_whole = sum(map(bool, columns[0])) == len(blobs)
            self._db.put("catalog", stored := (label if is_whole else None, *columns))
            self._db.put("recent", self._recent)
            if not is_whole and deadline.passed():
                self._db.commit()  # the next run goes on from here
                deadline.check("indexing words")
        return Catalog(*stored[1:])

    def holding(self, wanted: Collection[str]) -> dict[str, Posting]:
        found = self._files.find(wanted)
        meant = {postings.checksum(term): term for term in wanted} if self._recent else {}
        for item, held in self._recent.values():
            for checksum in held.keys() & meant.keys():
                items, counts = found.get(meant[checksum], ((), b""))
                count = min(held[checksum], 255)
                found[meant[checksum]] = Posting(array("I", items) + array("I", [item]), counts + bytes([count]))
        return found

    def unknown(self, words: Collection[str], catalog: Catalog) -> set[str]:
        """The words, in lower case, with a piece that no file holds."""
        found = self.holding({field + piece for word in words for piece in terms.stems(word) for field in terms.PLAIN})
        held = {term[1:] for term, posting in found.items() if not catalog.past.issuperset(posting.items)}
        return {word for word in words if not held.issuperset(terms.stems(word))}

    def commits(self, wanted: Collection[str], timeline: Timeline, subjects: Subjects) -> dict[str, list[int]]:
        """For each term, the positions of the commits whose subject holds it."""
        shas = timeline.shas[timeline.start :]
        if not shas:
            return {}
        label, stored = (timeline.start, crc32("".join(shas).encode())), self._db.get("positions")
        if not stored or stored[0] != label:
            items = self._subjects.number(shas, lambda new: map(postings.hidden, map(terms.of_subject, subjects(new))))
            self._db.put(
                "positions", stored := (label, {items[sha]: at for at, sha in enumerate(shas, timeline.start)})
            )
        at = stored[1]
        found = self._subjects.find([term for term in wanted if term[0] in (terms.WORD, terms.NAME)])
        return {term: sorted(at[item] for item in posting.items if item in at) for term, posting in found.items()}

    def _after_edits(
        self, graph: CodeGraph, snapshot: Snapshot, old: Columns, edited: set[str], deadline: Deadline
    ) -> Columns | None:
        """What `_caught_up` gives, without a look at every file. None unless a few files were edited in place."""
        listed, kinds, sizes = list(old[0]), bytearray(old[1]), list(old[2])
        moved = edited.union(listed[item] for item, _ in self._recent.values())
        if len(moved) > _MOST_RECENT or not moved.issubset(listed) or not all(map(graph.size, moved)):
            return None
        places = {path: listed.index(path) for path in sorted(moved, key=schema.stored_path)}
        kind_of = {path: kinds[item] for path, item in places.items()}
        files = {_key(graph.blob(path), kind_of[path], path): path for path in places}
        items = self._files.numbered(files)
        recent: dict[str, tuple[int, Counts]] = {}
        for key in (key for key in files if key not in items):
            wanted = [(files[key], graph.blob(files[key]))]
            held = self._recent[key][1] if key in self._recent else next(self._read(graph, snapshot, wanted, kind_of))
            if held is None or deadline.passed():
                return None
            recent[key] = self._files.count + len(recent), dict(held)
        for item in places.values():
            listed[item], kinds[item], sizes[item] = "", 0, 0
        count, spare = self._files.count, len(recent)
        listed[count:], kinds[count:], sizes[count:] = [""] * spare, bytes(spare), [0] * spare
        for key, path in files.items():
            item = items[key] if key in items else recent[key][0]
            listed[item], kinds[item], sizes[item] = path, kind_of[path], graph.size(path)
        self._recent = recent
        return _columns(listed, bytes(kinds), sizes)

    def _caught_up(
        self, graph: CodeGraph, snapshot: Snapshot, old: Columns, blobs: Mapping[str, str], deadline: Deadline
    ) -> Columns:
        # Working out every file's kind and size again would cost more than all the rest of a query.
        old_paths, old_kinds, old_sizes, _ = old
        kinds = _kinds(blobs, dict(zip(old_paths, old_kinds, strict=True)))
        fresh: set[str] = set()
        files = {_key(blob, kinds[path], path): path for path, blob in blobs.items()}
        recent: dict[str, Counts] = {}

        def read(keys: Sequence[str]) -> Iterable[Counts | None]:
            fresh.update(files[key] for key in keys)
            wanted = [(files[key], blobs[files[key]]) for key in keys if key not in self._recent]
            new = self._read(graph, snapshot, wanted, kinds, deadline)
            found = (self._recent[key][1] if key in self._recent else next(new) for key in keys)
            if len(keys) > _MOST_RECENT or not old_paths:
                return found
            recent.update((key, dict(held)) for key, held in zip(keys, found, strict=True) if held is not None)
            return [None] * len(keys)

        placed = {item: files[key] for key, item in self._files.number(list(files), read).items()}
        self._recent = {key: (item, recent[key]) for item, key in enumerate(recent, self._files.count)}
        listed = [*(placed.get(item, "") for item in range(self._files.count)), *(files[key] for key in recent)]
        sizes = [
            0 if not path else old_sizes[item] if path == old and path not in fresh else graph.size(path)
            for item, (path, old) in enumerate(zip(listed, chain(old_paths, repeat("")), strict=False))
        ]
        return _columns(listed, bytes(kinds.get(path, 0) for path in listed), sizes)

    def _read(
        self,
        graph: CodeGraph,
        snapshot: Snapshot,
        wanted: Sequence[tuple[str, str]],
        kinds: Mapping[str, int],
        deadline: Deadline = NEVER,
    ) -> Iterator[Counts | None]:
        for done, ((path, listed), (blob, data)) in enumerate(zip(wanted, snapshot.read(wanted), strict=True)):
            if done and deadline.passed():
                yield from [None] * (len(wanted) - done)
                return
            if self._progress:
                self._progress("Indexing words", done + 1, len(wanted))
            # A file that has changed since the atlas read it waits for the next run.
            yield _terms(graph, path, kinds[path], data) if blob == listed and data else None


def _key(blob: str, kind: int, path: str) -> str:
    return f"{blob} {kind} {path}"


def _columns(listed: list[str], kinds: bytes, sizes: list[int]) -> Columns:
    sources = [size for kind, size in zip(kinds, sizes, strict=True) if kind == search.SOURCE and size]
    return listed, kinds, sizes, sum(sources) / len(sources) if sources else 5000.0


def _terms(graph: CodeGraph, path: str, kind: int, data: bytes) -> Counts:
    text = (textfile.decode(data) or "")[: _READ.get(kind, _READ_OF_OTHERS)]
    found = terms.of_text(without_values(text) if holds_secrets(path) else text, kind == search.SOURCE)
    found.update(terms.of_path(path))
    if kind in (search.SOURCE, search.TEST) and language_of(path):
        defined = terms.of_definitions(symbol.qualname for symbol in graph.symbols_in(path))
        # A test's names tell what it is about, but nobody means its `Foo` by `Foo`.
        found.update(term for term in defined if kind == search.SOURCE or term[0] not in (terms.TOP, terms.MEMBER))
    return postings.hidden(found)


def _kinds(files: Collection[str], known: Mapping[str, int]) -> dict[str, int]:
    """A file's kind follows from its path, and in a few folders from its neighbours' too."""
    doubtful = [path for path in files if "/test" in path and paths.folder(path).endswith(("/test", "/testing"))]
    kinds = {path: known.get(path, -1) for path in files} | dict.fromkeys(doubtful, -1)
    if unknown := [path for path, kind in kinds.items() if kind < 0]:
        kinds |= _kinds_by_path(unknown)
    # A package's `testing` folder that holds no test is what it offers to its users' tests.
    tested = {paths.folder(path) for path in doubtful if roles.has_test_name(path) and paths.stem(path) != "test"}
    for path in doubtful:
        folder = paths.folder(path)
        if kinds[path] == search.TEST and folder not in tested and not roles.in_test_folder(folder):
            kinds[path] = search.SOURCE
    return kinds


def _kinds_by_path(files: Collection[str]) -> dict[str, int]:
    of_role = dict.fromkeys((roles.SOURCE, roles.HEADER), search.SOURCE)
    of_role |= dict.fromkeys((roles.MANIFEST, roles.CONFIG), search.CONFIG)
    of_role |= {roles.TEST: search.TEST, roles.DOC: search.DOC, roles.CHANGELOG: search.CHANGELOG}
    of_role |= {roles.EXAMPLE: search.EXAMPLE}
    return {path: of_role.get(roles.role_of(path), search.OTHER) for path in files}
