"""The on-disk index from search terms to files and commits.

It is built for the first task, so the commit check never waits for it.
"""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from zlib import crc32

from foreknow.base import paths, roles, textfile
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.records import Progress
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.base.store.database import Database, Schema
from foreknow.domain.findings import zones
from foreknow.domain.task import file_profile, search
from foreknow.domain.task.search import FileCatalog
from foreknow.graph import schema
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import Snapshot
from foreknow.graph.index import CodeGraph
from foreknow.history.timeline import Timeline
from foreknow.search import postings, terms
from foreknow.search.postings import Counts, Posting, Postings

_REVISION = 4  # raise it when the terms or the kinds of file change
# Definitions come from the graph, so a new graph version also starts a new index.
SCHEMA = Schema(
    "terms",
    crc32(f"{schema.SCHEMA.version} {_REVISION}".encode()) >> 1,
    tuple(map(postings.create_table_sql, ("files", "subjects"))),
)
# By kind of file. For data files and translations, the start is enough to show the topic.
_INDEXED_CHARACTERS = {search.SOURCE: 600_000, search.TEST: 200_000, search.DOC: 60_000, search.OTHER: 2_000}
_INDEXED_CHARACTERS_DEFAULT = 15_000
# Indexing one file writes about a thousand rows, so the terms of the last few edited files are kept in a side list.
_MOST_RECENT = 16
_SHARE_FOR_READING = 0.5  # of a hook's time: storing what was read takes nearly as long

Subjects = Callable[[Sequence[str]], list[str]]  # returns the subject lines of the given commits
Columns = tuple[list[str], bytes, list[int], float]  # the arguments of `FileCatalog`
_NO_COLUMNS: Columns = ([], b"", [], 0)


class TermIndex:
    """Finds the files, and the commit subjects, that contain given terms. Call `catalog` before searching for files."""

    def __init__(self, db: Database, progress: Progress | None = None) -> None:
        self._db = db
        self._progress = progress
        self._files = Postings(db, "files")
        self._subjects = Postings(db, "subjects")
        self._recent: dict[str, tuple[int, Counts]] = {}  # the side list; its item numbers follow those of `_files`

    def catalog(self, graph: CodeGraph, snapshot: Snapshot) -> FileCatalog:
        """Updates the index to match the graph, and returns the indexed files. The graph must be that of `snapshot`.

        If time runs out, it saves its progress and raises `DeadlinePassed`.
        """
        fingerprint, stored = graph.fingerprint(), self._db.get("catalog")
        self._recent = self._db.get("recent") or {}
        if fingerprint is None or not stored or stored[0] != fingerprint:
            self._db.lock()
            stored, self._recent = self._db.get("catalog"), self._db.get("recent") or {}
            deadline = (snapshot.repo.deadline if snapshot.repo else NEVER).share(_SHARE_FOR_READING)
            edited = graph.changed_since(stored[0]) if stored else None
            columns = None if edited is None else self._update_edited(graph, snapshot, stored[1:], edited, deadline)
            is_complete = True
            if columns is None:
                blobs = graph.text_blobs()
                columns = self._update_all(graph, snapshot, stored[1:] if stored else _NO_COLUMNS, blobs, deadline)
                is_complete = sum(map(bool, columns[0])) == len(blobs)
            self._db.put("catalog", stored := (fingerprint if is_complete else None, *columns))
            self._db.put("recent", self._recent)
            if not is_complete and deadline.passed():
                self._db.commit()  # so that the next run can resume
                deadline.check("indexing words")
        return FileCatalog(*stored[1:])

    def file_postings(self, wanted: Collection[str]) -> dict[str, Posting]:
        """Returns, for each term that occurs, the files that contain it and how often."""
        by_term = self._files.find(wanted)
        by_checksum = {postings.checksum(term): term for term in wanted} if self._recent else {}
        for item, term_counts in self._recent.values():
            for checksum in term_counts.keys() & by_checksum.keys():
                items, counts = by_term.get(by_checksum[checksum], ((), b""))
                count = min(term_counts[checksum], 255)
                by_term[by_checksum[checksum]] = Posting(
                    array("I", items) + array("I", [item]), counts + bytes([count])
                )
        return by_term

    def unknown_words(self, words: Collection[str], catalog: FileCatalog) -> set[str]:
        """Returns those of the lower-case `words` that have a stem which occurs in no file."""
        by_term = self.file_postings(
            {field + piece for word in words for piece in terms.stems(word) for field in terms.PLAIN}
        )
        indexed_stems = {
            term[1:] for term, posting in by_term.items() if not catalog.stale_items.issuperset(posting.items)
        }
        return {word for word in words if not indexed_stems.issuperset(terms.stems(word))}

    def commit_positions(self, wanted: Collection[str], timeline: Timeline, subjects: Subjects) -> dict[str, list[int]]:
        """Returns, for each term, the timeline positions of the commits whose subject contains it."""
        shas = timeline.shas[timeline.start :]
        if not shas:
            return {}
        fingerprint, stored = (timeline.start, crc32("".join(shas).encode())), self._db.get("positions")
        if not stored or stored[0] != fingerprint:
            items = self._subjects.index_items(
                shas, lambda new: map(postings.by_checksum, map(terms.subject_terms, subjects(new)))
            )
            self._db.put(
                "positions",
                stored := (fingerprint, {items[sha]: position for position, sha in enumerate(shas, timeline.start)}),
            )
        positions = stored[1]
        by_term = self._subjects.find([term for term in wanted if term[0] in (terms.WORD, terms.NAME)])
        return {
            term: sorted(positions[item] for item in posting.items if item in positions)
            for term, posting in by_term.items()
        }

    def _update_edited(
        self, graph: CodeGraph, snapshot: Snapshot, old: Columns, edited: set[str], deadline: Deadline
    ) -> Columns | None:
        """A shortcut for `_update_all` that skips unchanged files. None unless a few files were edited in place."""
        item_paths, kinds, sizes = list(old[0]), bytearray(old[1]), list(old[2])
        affected = edited.union(item_paths[item] for item, _ in self._recent.values())
        if len(affected) > _MOST_RECENT or not affected.issubset(item_paths) or not all(map(graph.size, affected)):
            return None
        old_items = {path: item_paths.index(path) for path in sorted(affected, key=schema.stored_path)}
        kind_of = {path: kinds[item] for path, item in old_items.items()}
        files = {_item_key(graph.blob(path), kind_of[path], path): path for path in old_items}
        items = self._files.item_numbers(files)
        recent: dict[str, tuple[int, Counts]] = {}
        for key in (key for key in files if key not in items):
            wanted = [(files[key], graph.blob(files[key]))]
            term_counts = (
                self._recent[key][1]
                if key in self._recent
                else next(self._read_terms(graph, snapshot, wanted, kind_of))
            )
            if term_counts is None or deadline.passed():
                return None
            recent[key] = self._files.count + len(recent), dict(term_counts)
        for item in old_items.values():
            item_paths[item], kinds[item], sizes[item] = "", 0, 0
        count, recent_count = self._files.count, len(recent)
        item_paths[count:], kinds[count:], sizes[count:] = [""] * recent_count, bytes(recent_count), [0] * recent_count
        for key, path in files.items():
            item = items[key] if key in items else recent[key][0]
            item_paths[item], kinds[item], sizes[item] = path, kind_of[path], graph.size(path)
        self._recent = recent
        return _columns(item_paths, bytes(kinds), sizes)

    def _update_all(
        self, graph: CodeGraph, snapshot: Snapshot, old: Columns, blobs: Mapping[str, str], deadline: Deadline
    ) -> Columns:
        """Indexes the files in `blobs` that are new or changed, and returns the columns of the catalog."""
        # Kinds and sizes are reused, because computing them all would cost more than the rest of a query.
        old_paths, old_kinds, old_sizes, _ = old
        kinds = _file_kinds(blobs, dict(zip(old_paths, old_kinds, strict=True)))
        reread: set[str] = set()
        files = {_item_key(blob, kinds[path], path): path for path, blob in blobs.items()}
        recent: dict[str, Counts] = {}

        def read(keys: Sequence[str]) -> Iterable[Counts | None]:
            reread.update(files[key] for key in keys)
            wanted = [(files[key], blobs[files[key]]) for key in keys if key not in self._recent]
            new_counts = self._read_terms(graph, snapshot, wanted, kinds, deadline)
            all_counts = (self._recent[key][1] if key in self._recent else next(new_counts) for key in keys)
            if len(keys) > _MOST_RECENT or not old_paths:
                return all_counts
            recent.update(
                (key, dict(term_counts))
                for key, term_counts in zip(keys, all_counts, strict=True)
                if term_counts is not None
            )
            return [None] * len(keys)

        path_by_item = {item: files[key] for key, item in self._files.index_items(list(files), read).items()}
        self._recent = {key: (item, recent[key]) for item, key in enumerate(recent, self._files.count)}
        item_paths = [
            *(path_by_item.get(item, "") for item in range(self._files.count)),
            *(files[key] for key in recent),
        ]
        sizes = [
            0 if not path else old_sizes[item] if path == old and path not in reread else graph.size(path)
            for item, (path, old) in enumerate(zip(item_paths, chain(old_paths, repeat("")), strict=False))
        ]
        return _columns(item_paths, bytes(kinds.get(path, 0) for path in item_paths), sizes)

    def _read_terms(
        self,
        graph: CodeGraph,
        snapshot: Snapshot,
        wanted: Sequence[tuple[str, str]],
        kinds: Mapping[str, int],
        deadline: Deadline = NEVER,
    ) -> Iterator[Counts | None]:
        """Yields the term counts of each (path, blob), or None if it cannot be read or the deadline has passed."""
        for done, ((path, indexed_blob), (blob, data)) in enumerate(zip(wanted, snapshot.read(wanted), strict=True)):
            if done and deadline.passed():
                yield from [None] * (len(wanted) - done)
                return
            if self._progress:
                self._progress("Indexing words", done + 1, len(wanted))
            # A file that has changed since the graph read it is left for the next run.
            yield _count_terms(graph, path, kinds[path], data) if blob == indexed_blob and data else None


def _item_key(blob: str, kind: int, path: str) -> str:
    return f"{blob} {kind} {path}"


def _columns(item_paths: list[str], kinds: bytes, sizes: list[int]) -> Columns:
    source_sizes = [size for kind, size in zip(kinds, sizes, strict=True) if kind == search.SOURCE and size]
    return item_paths, kinds, sizes, sum(source_sizes) / len(source_sizes) if source_sizes else 5000.0


def _count_terms(graph: CodeGraph, path: str, kind: int, data: bytes) -> Counts:
    text = (textfile.decode(data) or "")[: _INDEXED_CHARACTERS.get(kind, _INDEXED_CHARACTERS_DEFAULT)]
    counts = terms.text_terms(without_values(text) if holds_secrets(path) else text, kind == search.SOURCE)
    counts.update(terms.path_terms(path))
    if kind in (search.SOURCE, search.TEST) and language_of(path):
        defined = terms.definition_terms(graph.qualnames_in(path))
        # A test's names show its topic, but a task that says `Foo` does not mean a `Foo` defined in a test.
        counts.update(term for term in defined if kind == search.SOURCE or term[0] not in (terms.TOP, terms.MEMBER))
    if kind == search.SOURCE:
        counts.update(file_profile.profile_terms(path, text, zones.zone_of(path) == zones.RECORD))
    return postings.by_checksum(counts)


def _file_kinds(files: Collection[str], known: Mapping[str, int]) -> dict[str, int]:
    """Returns the kind of each file, reusing `known`. In a `test` or `testing` folder it depends on the other files."""
    in_test_named_folder = [
        path for path in files if "/test" in path and paths.folder(path).endswith(("/test", "/testing"))
    ]
    kinds = {path: known.get(path, -1) for path in files} | dict.fromkeys(in_test_named_folder, -1)
    if unknown := [path for path, kind in kinds.items() if kind < 0]:
        kinds |= _kinds_by_path(unknown)
    # A `testing` folder with no test in it is source: it has helpers for the package's users.
    folders_with_tests = {
        paths.folder(path) for path in in_test_named_folder if roles.has_test_name(path) and paths.stem(path) != "test"
    }
    for path in in_test_named_folder:
        folder = paths.folder(path)
        if kinds[path] == search.TEST and folder not in folders_with_tests and not roles.in_test_folder(folder):
            kinds[path] = search.SOURCE
    return kinds


def _kinds_by_path(files: Collection[str]) -> dict[str, int]:
    of_role = dict.fromkeys((roles.SOURCE, roles.HEADER), search.SOURCE)
    of_role |= dict.fromkeys((roles.MANIFEST, roles.CONFIG), search.CONFIG)
    of_role |= {roles.TEST: search.TEST, roles.DOC: search.DOC, roles.CHANGELOG: search.CHANGELOG}
    of_role |= {roles.EXAMPLE: search.EXAMPLE}
    kinds = {path: of_role.get(roles.role_of(path), search.OTHER) for path in files}
    unplaced = (path for path, kind in kinds.items() if kind == search.OTHER)
    return kinds | {path: search.SOURCE for path in unplaced if zones.zone_of(path) == zones.TEMPLATE}
