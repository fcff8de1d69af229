"""The index that finds files by a task's terms. The first task builds it, so the commit check never pays for it."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from zlib import crc32

from foreknow import paths, textfile
from foreknow.deadline import NEVER, Deadline
from foreknow.graph import languages, schema
from foreknow.graph.atlas import Atlas
from foreknow.graph.refresh import Progress
from foreknow.graph.snapshots import Snapshot
from foreknow.history.timeline import Timeline
from foreknow.search import postings, terms
from foreknow.search.postings import Posting, Postings
from foreknow.store.database import Database, Schema
from foreknow.task import search
from foreknow.task.search import Catalog

_REVISION = 2  # raise it when the terms or the kinds of file change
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

Terms = Mapping[str, int]
Subjects = Callable[[Sequence[str]], list[str]]  # of these commits


class TaskIndex:
    def __init__(self, db: Database, progress: Progress | None = None) -> None:
        self._db = db
        self._progress = progress
        self._files = Postings(db, "files")
        self._subjects = Postings(db, "subjects")
        self._recent: dict[str, tuple[int, Terms]] = {}  # by key, with an item that follows those of `_files`

    def catalog(self, atlas: Atlas, snapshot: Snapshot) -> Catalog:
        """Catches up with the atlas, which must be that of the snapshot."""
        label, stored = atlas.label(), self._db.get("catalog")
        self._recent = self._db.get("recent") or {}
        if label is None or not stored or stored[0] != label:
            blobs = atlas.text_blobs()
            deadline = (snapshot.repo.deadline if snapshot.repo else NEVER).share(_SHARE_FOR_READING)
            columns = self._caught_up(atlas, snapshot, blobs, deadline)
            is_whole = sum(map(bool, columns[0])) == len(blobs)
            self._db.put("catalog", stored := (label if is_whole else None, *columns))
            self._db.put("recent", self._recent)
            if not is_whole and deadline.passed():
                self._db.commit()  # the next run goes on from here
                deadline.check("indexing words")
        return Catalog(*stored[1:])

    def holding(self, wanted: Collection[str]) -> dict[str, Posting]:
        found = self._files.find(wanted)
        for item, held in self._recent.values():
            for term in held.keys() & set(wanted):
                items, counts = found.get(term, ((), b""))
                found[term] = Posting(array("I", items) + array("I", [item]), counts + bytes([min(held[term], 255)]))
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
            items = self._subjects.number(shas, lambda new: map(terms.of_subject, subjects(new)))
            self._db.put(
                "positions", stored := (label, {items[sha]: at for at, sha in enumerate(shas, timeline.start)})
            )
        at = stored[1]
        found = self._subjects.find([term for term in wanted if term[0] in (terms.WORD, terms.NAME)])
        return {term: sorted(at[item] for item in posting.items if item in at) for term, posting in found.items()}

    def _caught_up(
        self, atlas: Atlas, snapshot: Snapshot, blobs: Mapping[str, str], deadline: Deadline
    ) -> tuple[list[str], bytes, list[int], float]:
        # After one edit, working out every file's kind and size again would cost more than all the rest of a query.
        self._db.lock()
        _, old_paths, old_kinds, old_sizes, _ = self._db.get("catalog") or (None, [], b"", [], 0)
        kinds = _kinds(blobs, dict(zip(old_paths, old_kinds, strict=True)))
        fresh: set[str] = set()
        files = {f"{blob} {kinds[path]} {path}": path for path, blob in blobs.items()}
        recent: dict[str, Terms] = {}

        def read(keys: Sequence[str]) -> Iterable[Terms | None]:
            fresh.update(files[key] for key in keys)
            wanted = [(files[key], blobs[files[key]]) for key in keys if key not in self._recent]
            new = self._read(atlas, snapshot, wanted, kinds, deadline)
            found = (self._recent[key][1] if key in self._recent else next(new) for key in keys)
            if len(keys) > _MOST_RECENT or not old_paths:
                return found
            recent.update((key, dict(held)) for key, held in zip(keys, found, strict=True) if held is not None)
            return [None] * len(keys)

        placed = {item: files[key] for key, item in self._files.number(list(files), read).items()}
        self._recent = {key: (item, recent[key]) for item, key in enumerate(recent, self._files.count)}
        listed = [*(placed.get(item, "") for item in range(self._files.count)), *(files[key] for key in recent)]
        sizes = [
            0 if not path else old_sizes[item] if path == old and path not in fresh else atlas.size(path)
            for item, (path, old) in enumerate(zip(listed, chain(old_paths, repeat("")), strict=False))
        ]
        sources = [size for path, size in zip(listed, sizes, strict=True) if kinds.get(path) == search.SOURCE]
        typical = sum(sources) / len(sources) if sources else 5000.0
        return listed, bytes(kinds.get(path, 0) for path in listed), sizes, typical

    def _read(
        self,
        atlas: Atlas,
        snapshot: Snapshot,
        wanted: Sequence[tuple[str, str]],
        kinds: Mapping[str, int],
        deadline: Deadline,
    ) -> Iterator[Terms | None]:
        for done, ((path, listed), (blob, data)) in enumerate(zip(wanted, snapshot.read(wanted), strict=True)):
            if done and deadline.passed():
                yield from [None] * (len(wanted) - done)
                return
            if self._progress:
                self._progress("Indexing words", done + 1, len(wanted))
            # A file that has changed since the atlas read it waits for the next run.
            yield _terms(atlas, path, kinds[path], data) if blob == listed and data else None


def _terms(atlas: Atlas, path: str, kind: int, data: bytes) -> Mapping[str, int]:
    text = (textfile.decode(data) or "")[: _READ.get(kind, _READ_OF_OTHERS)]
    found = terms.of_text(text, kind == search.SOURCE)
    found.update(terms.of_path(path))
    if kind in (search.SOURCE, search.TEST) and languages.language_of(path):
        defined = terms.of_definitions(symbol.qualname for symbol in atlas.symbols_in(path))
        # A test's names tell what it is about, but nobody means its `Foo` by `Foo`.
        found.update(term for term in defined if kind == search.SOURCE or term[0] not in (terms.TOP, terms.MEMBER))
    return found


def _kinds(files: Collection[str], known: Mapping[str, int]) -> dict[str, int]:
    """A file's kind follows from its path, and in a few folders from its neighbours' too."""
    doubtful = [path for path in files if "/test" in path and paths.folder(path).endswith(("/test", "/testing"))]
    kinds = {path: known.get(path, -1) for path in files} | dict.fromkeys(doubtful, -1)
    if unknown := [path for path, kind in kinds.items() if kind < 0]:
        kinds |= _kinds_by_path(unknown)
    # A package's `testing` folder that holds no test is what it offers to its users' tests.
    tested = {paths.folder(path) for path in doubtful if paths.has_test_name(path) and paths.stem(path) != "test"}
    for path in doubtful:
        folder = paths.folder(path)
        if kinds[path] == search.TEST and folder not in tested and not paths.in_test_folder(folder):
            kinds[path] = search.SOURCE
    return kinds


def _kinds_by_path(files: Collection[str]) -> dict[str, int]:
    from foreknow.ranking import roles  # only a changed tree needs it

    of_role = dict.fromkeys((roles.SOURCE, roles.HEADER), search.SOURCE)
    of_role |= dict.fromkeys((roles.MANIFEST, roles.CONFIG), search.CONFIG)
    of_role |= {roles.TEST: search.TEST, roles.DOC: search.DOC, roles.CHANGELOG: search.CHANGELOG}
    of_role |= {roles.EXAMPLE: search.EXAMPLE}
    return {path: of_role.get(roles.role_of(path), search.OTHER) for path in files}
