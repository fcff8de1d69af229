"""Queries on the code graph. `open_graph` first brings it up to date."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import Any

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import CacheDamaged, DeadlinePassed, ForeknowError, StoreError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Progress
from foreknow.base.store.database import Database, cache_path, clear, open_cache, reruns_on_cache_fault
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.files.snapshots import LARGE, LINK, UNREADABLE, Snapshot
from foreknow.graph.parse.facts import LISTED_ROUTES, Symbol
from foreknow.graph.refresh.refresh import refresh
from foreknow.graph.schema import KINDS, PREFIX, SCHEMA, loaded_path, stored_path
from foreknow.search import words

_NEW = tuple.__new__  # spares a Python call for each row
_BY_PLACE = attrgetter("path", "line", "qualname")
_TIME_TO_RETURN = 0.3  # seconds, even after a deadline
_MOST_RECENT_QUERIES = 500
_SQL_BATCH = 500  # below the limit that SQLite sets on parameters


class Use(NamedTuple):
    """An edge: all of one file's uses of one definition."""

    source: str  # the file that uses
    target: str  # the file that defines or re-exports; empty for a guess
    name: str  # the qualified name; empty for the file as a whole; the bare member name for a guess
    kind: str  # one of schema.KINDS
    line: int  # 0 where the file does not name what it uses
    owners: list[str]  # the definitions that use it, the one at `line` first; "" is the top level; none for an import


class FileLink(NamedTuple):
    """All the edges between two files, seen from one of them."""

    path: str  # the file at the other end
    imported: bool  # directly, before re-exports are followed
    names: int  # how many definitions are used


def _no_progress(doing: str, done: int, total: int) -> None:
    pass


class CodeGraph:
    """The files, definitions and edges of one snapshot."""

    def __init__(
        self, db: Database, snapshot: Snapshot, exclude: Sequence[str], deadline: Deadline, progress: Progress | None
    ) -> None:
        self.unfinished = ""  # why it is not up to date, if a deadline cut the refresh short
        self._database = db
        self._exclude = exclude
        self._progress = progress or _no_progress
        self._refresh(snapshot, deadline)

    def _refresh(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self._snapshot, self.unfinished = snapshot, ""
        self._return_deadline: Deadline | None = None  # set while the tables still hold an `at` block's snapshot
        self._ids: dict[str, int] = {}
        self._recent_uses: dict[tuple[object, ...], list[Use]] = {}
        self._paths: dict[int, str] = {0: ""}
        try:
            refresh(self._database, snapshot, self._exclude, deadline, self._progress)
        except DeadlinePassed as error:
            self.unfinished = str(error)

    @contextmanager
    def at(self, snapshot: Snapshot, deadline: Deadline = NEVER) -> Iterator[None]:
        """Within the block, queries answer for another snapshot. Check `unfinished` if there is a deadline.

        The graph goes back at the first query after the block, so one block after another costs no refresh between.
        """
        outer, unfinished = self._snapshot, self.unfinished
        try:
            self._refresh(snapshot, deadline)
            yield
        finally:
            self._snapshot, self.unfinished, self._return_deadline = outer, unfinished, deadline
            self._ids, self._paths, self._recent_uses = {}, {0: ""}, {}

    @property
    def _db(self) -> Database:
        """The database, first refreshed back to this graph's snapshot if an `at` block left it at another."""
        if self._return_deadline is not None:
            self._refresh(self._snapshot, self._return_deadline.at_least(_TIME_TO_RETURN))
        return self._database

    def files(self) -> list[str]:
        """Every path, sorted. It also loads all file ids, so later queries need not look any up."""
        self._ids = {loaded_path(path): file for path, file in self._db.rows("SELECT path, id FROM files ORDER BY 1")}
        self._paths.update((file, path) for path, file in self._ids.items())
        return list(self._ids)

    def blob_ids(self) -> dict[str, str]:
        """The blob id of each file as the refresh saw it, excluded files included. It spares a second listing."""
        return self._snapshot.blobs(self._db)

    def fingerprint(self) -> object:
        """A value that changes whenever the files do; None while they are not all stored."""
        return self._db.get("label")

    def changed_since(self, label: object) -> set[str] | None:
        """The files that may have changed since an earlier `fingerprint`; None if it is too old or too many changed."""
        changed: set[str] = set()
        for before, step in reversed(self._db.get("steps") or []) if self.fingerprint() else ():
            changed.update(step)
            if before == label:
                return changed
        return None

    def text_blobs(self) -> dict[str, str]:
        """The blob id of each file whose text was read, in path order."""
        rows = self._db.rows("SELECT path, key FROM files WHERE size > 0 ORDER BY 1")
        return {loaded_path(path): key.partition(".")[0] for path, key in rows}

    def has_file(self, path: str) -> bool:
        return self._id(path) > 0

    def files_named(self, name: str) -> list[str]:
        """The files with this base name, with or without extensions after it."""
        sql = "SELECT path FROM files WHERE name = ? OR (name > ? AND name < ?) ORDER BY 1"
        return list(map(loaded_path, self._db.column(sql, *(stored_path(name + end) for end in ("", ".", "/")))))

    def files_in(self, folder: str) -> list[str]:
        return list(map(loaded_path, self._db.column("SELECT path FROM files WHERE folder = ?", stored_path(folder))))

    def folders_named(self, name: str) -> list[str]:
        return list(map(loaded_path, self._db.column("SELECT path FROM folders WHERE name = ?", stored_path(name))))

    def has_folder_ending(self, end: str) -> bool:
        """Whether some folder's path ends with these whole segments."""
        return any(f"/{path}".endswith(f"/{end}") for path in self.folders_named(end.rpartition("/")[2]))

    def size(self, path: str) -> int:
        """A file's length in characters; 0 if it is not text or was skipped."""
        return int(self._db.value("SELECT size FROM files WHERE path = ?", stored_path(path)) or 0)

    def package(self, path: str) -> str:
        """The package or namespace that a file declares, if any."""
        return str(self._db.value("SELECT package FROM files WHERE id = ?", self._id(path)) or "")

    def blob(self, path: str) -> str:
        """Git's id for the file's content; empty for a file that is unknown or could not be read."""
        blob = (self._db.value("SELECT key FROM files WHERE id = ?", self._id(path)) or "").partition(".")[0]
        return "" if blob in (LARGE, LINK, UNREADABLE) else str(blob)

    def paths_containing(self, text: str, most: int) -> list[str]:
        """The paths that contain a text, ignoring ASCII case; empty if more than `most` do."""
        sql = "SELECT path FROM files WHERE instr(lower(CAST(path AS TEXT)), lower(?)) LIMIT ?"
        stored = self._db.column(sql, _bindable(text), most + 1)
        return [] if len(stored) > most else sorted(map(loaded_path, stored))

    def paths_like_tests(self) -> list[str]:
        """The source files that may be tests, by a word in their paths."""
        sql = """SELECT path FROM (SELECT path, CAST(path AS TEXT) AS text FROM files WHERE size > 0)
            WHERE text LIKE '%test%' OR text LIKE '%spec%' OR text LIKE '%e2e%' OR text LIKE '%.cy.%' ORDER BY 1"""
        return [path for path in map(loaded_path, self._db.column(sql)) if language_of(path)]

    def test_count(self, suffix: str) -> int:
        """About how many test files have an extension, going by their names alone."""
        sql = """SELECT count(*) FROM (SELECT CAST(name AS TEXT) AS text FROM files)
            WHERE text LIKE '%test%.' || ?1 OR text LIKE '%spec.' || ?1"""
        return int(self._db.value(sql, suffix))

    def problems(self, sources_only: bool = True) -> dict[str, str]:
        """The files that were skipped or only partly understood, with the reason."""
        from foreknow.graph.files.problems import BROKEN  # most commit checks never ask

        rows = self._db.rows("SELECT path, problem FROM files WHERE problem != ''")
        entries = sorted((loaded_path(path), problem) for path, problem in rows)
        return {
            path: problem
            for path, problem in entries
            if not sources_only or language_of(path) or (problem == BROKEN and format_of(path))
        }

    def count(self, table: str) -> int:
        """The number of `files`, `symbols`, `uses` or `links`."""
        assert table in ("files", "symbols", "uses", "links")
        return int(self._db.value(f"SELECT count(*) FROM {table}"))

    def symbols_in(self, path: str) -> list[Symbol]:
        return self._symbols("file = ?", self._id(path))

    def symbols_in_containing(self, path: str, text: str) -> list[Symbol]:
        """The definitions of one file whose qualified name contains a text, ignoring ASCII case."""
        return self._symbols("file = ? AND instr(lower(qualname), lower(?))", self._id(path), _bindable(text))

    def qualnames_in(self, path: str) -> list[str]:
        """The qualified name of each of `symbols_in`. Cheaper, for a caller that asks about every file."""
        query = "SELECT qualname FROM symbols WHERE file = (SELECT id FROM files WHERE path = ?)"
        return [qualname for (qualname,) in self._db.rows(query, stored_path(path))]

    def symbols_named(self, name: str) -> list[Symbol]:
        """Definitions with exactly this name, which may be qualified, as in `Class.method`."""
        return self._symbols(*_name_condition(name))

    def places_named(self, name: str) -> list[tuple[str, str]]:
        """The path and qualified name of each of `symbols_named`. Cheaper, since SQLite reads only its index."""
        where, *values = _name_condition(name)
        rows = self._db.rows(f"SELECT file, line, qualname FROM symbols WHERE {where}", *values)
        path_of = self._load_paths([row[0] for row in rows])
        return [(path, qualname) for path, _, qualname in sorted([(path_of[row[0]], *row[1:]) for row in rows])]

    def symbols_starting_with(self, prefix: str) -> list[Symbol]:
        """The definitions whose unqualified name is longer than `prefix`, and starts with it."""
        return self._symbols("name > ?1 AND name < ?1 || char(1114111)", _bindable(prefix))

    def symbols_containing(self, text: str) -> list[Symbol]:
        """The definitions whose qualified name contains a text, ignoring ASCII case."""
        return self._symbols("instr(lower(qualname), lower(?))", _bindable(text))

    def files_defining(self, name: str, most: int) -> list[str]:
        """The files that define this unqualified name; empty if more than `most` do."""
        files = self._db.column("SELECT DISTINCT file FROM symbols WHERE name = ? LIMIT ?", _bindable(name), most + 1)
        return [] if len(files) > most else self._sorted_paths(files)

    def names(self) -> list[str]:
        """The unqualified name of every definition, sorted and without repeats."""
        return self._db.column("SELECT DISTINCT name FROM symbols ORDER BY name")

    def users(self, path: str, qualname: str | None = None) -> list[Use]:
        """The uses of one definition, or of anything in the file."""
        if qualname is None:
            return self._uses("target = ?", self._id(path))
        return self._uses("target = ? AND name = ?", self._id(path), qualname)

    def files_using(self, path: str, qualname: str) -> list[str]:
        """The files that use a definition or a member of it; for no name, any of the file. Cheaper than `users`."""
        sql = "SELECT DISTINCT source FROM uses WHERE target = ?"
        if not qualname:
            return self._sorted_paths(self._db.column(sql, self._id(path)))
        names = (qualname + end for end in ("", ".", "/"))  # `/` follows `.`
        sql += " AND (name = ? OR (name > ? AND name < ?))"
        return self._sorted_paths(self._db.column(sql, self._id(path), *names))

    def routes(self) -> list[tuple[Any, ...]]:
        """The rows of the route table."""
        return self._db.get("routes") or []

    def lacks_routes(self) -> bool:
        """Whether a fault left the route table empty."""
        return bool(self._db.get("routes failed"))

    def routes_listed_in(self, path: str, owner: str) -> list[str]:
        """If a definition lists routes, the names of all that are used of its file's, since their order matters."""
        sql = """SELECT DISTINCT name FROM registered CROSS JOIN uses ON target = file
            WHERE key = ? AND file = ? AND owner = ? AND name >= '/' AND name < '0'"""  # 0 follows /
        return self._db.column(sql, LISTED_ROUTES, self._id(path), _bindable(owner))

    def guessed_users(self, name: str) -> list[Use]:
        """Uses of a member with this name on a receiver of unknown type, in any file."""
        return self._uses("target = 0 AND name = ?", name)

    def uses_from(self, path: str) -> list[Use]:
        """What a file uses, guesses included."""
        return self._uses("source = ?", self._id(path))

    def overrides_in(self, path: str) -> list[Use]:
        """The edges from a file's members to those that they override."""
        return self._uses("source = ? AND kind = ?", self._id(path), KINDS.index("override"))

    def dependents(self, path: str) -> list[FileLink]:
        """The files that use or import this one."""
        return self._links("source", "target", path)

    def has_more_dependents(self, path: str, than: int) -> bool:
        """Whether more files than that use or import this one. Cheaper than `dependents`."""
        return bool(self._db.value("SELECT 1 FROM links WHERE target = ? LIMIT 1 OFFSET ?", self._id(path), than))

    def dependencies(self, path: str) -> list[FileLink]:
        """The files that this one uses or imports."""
        return self._links("target", "source", path)

    def file_id(self, path: str) -> int:
        """A file's id, for `dependency_ids`. It is valid until an `at` block starts or ends."""
        return self._id(path)

    def dependency_ids(self, files: Sequence[int]) -> dict[int, list[int]]:
        """For each file's id, those of the files that it depends on. Cheaper than `dependencies`."""
        targets: dict[int, list[int]] = {file: [] for file in files}
        for start in range(0, len(files), _SQL_BATCH):
            batch = files[start : start + _SQL_BATCH]
            sql = f"SELECT source, target FROM links WHERE source IN ({','.join('?' * len(batch))})"
            for source, target in self._db.rows(sql, *batch):
                targets[source].append(target)
        return targets

    def files_containing(self, word: str, most: int = -1) -> list[str]:
        """The files whose text contains a word, ignoring case. With `most`, empty if more files than that do."""
        return self.files_containing_or_none(word, most) or []

    def files_containing_or_none(self, word: str, most: int) -> list[str] | None:
        """Like `files_containing`, but None for a word that is in more than `most` files."""
        files = self._ids_containing(word, most + 1 if most >= 0 else -1)
        return None if 0 <= most < len(files) else self._sorted_paths(files)

    def some_files_containing(self, word: str, limit: int) -> list[str]:
        """Like `files_containing`, but any `limit` of the files where there are more."""
        return self._sorted_paths(self._ids_containing(word, limit))

    def _ids_containing(self, word: str, limit: int) -> list[int]:
        sql = "SELECT files.id FROM words CROSS JOIN files ON content = words.rowid WHERE words MATCH ? LIMIT ?"
        return self._db.column(sql, words.query(word), limit)

    def _symbols(self, where: str, *values: object) -> list[Symbol]:
        rows = self._db.rows(f"SELECT file, qualname, kind, line, last, signature FROM symbols WHERE {where}", *values)
        path_of = self._load_paths([row[0] for row in rows])
        return sorted([_NEW(Symbol, (path_of[row[0]], *row[1:])) for row in rows], key=_BY_PLACE)

    def _uses(self, where: str, *values: object) -> list[Use]:
        """The edges that meet a condition. The last few are kept, as each check of a task asks for its targets'."""
        if (key := (where, *values)) not in self._recent_uses:
            if len(self._recent_uses) == _MOST_RECENT_QUERIES:
                self._recent_uses.clear()
            self._recent_uses[key] = self._load_uses(where, *values)
        return self._recent_uses[key].copy()

    def _load_uses(self, where: str, *values: object) -> list[Use]:
        rows = self._db.rows(f"SELECT source, target, name, kind, line, owners FROM uses WHERE {where}", *values)
        if not rows:
            return []
        path_of = self._load_paths([row[0] for row in rows] + [row[1] for row in rows])
        uses = [
            _NEW(Use, (path_of[source], path_of[target], name, KINDS[kind], line, owners.split("\n")[:-1]))
            for source, target, name, kind, line, owners in rows
        ]
        uses.sort()
        return uses

    def _links(self, far_column: str, near_column: str, path: str) -> list[FileLink]:
        rows = self._db.rows(f"SELECT {far_column}, imported, names FROM links WHERE {near_column} = ?", self._id(path))
        path_of = self._load_paths([row[0] for row in rows])
        return sorted([_NEW(FileLink, (path_of[file], bool(imported), names)) for file, imported, names in rows])

    def _id(self, path: str) -> int:
        if path not in self._ids:
            self._ids[path] = self._db.value("SELECT id FROM files WHERE path = ?", stored_path(path)) or -1
        return self._ids[path]

    def _sorted_paths(self, files: list[int]) -> list[str]:
        return sorted(map(self._load_paths(files).__getitem__, files))

    def _load_paths(self, files: Iterable[int]) -> dict[int, str]:
        """Looks up the paths of these file ids, and returns all the paths known so far, by id."""
        missing = list({file for file in files if file not in self._paths})
        while missing:
            batch, missing = missing[:_SQL_BATCH], missing[_SQL_BATCH:]
            rows = self._db.rows(f"SELECT id, path FROM files WHERE id IN ({','.join('?' * len(batch))})", *batch)
            if len(rows) < len(batch):
                raise CacheDamaged("an edge leads to no file")
            for file, stored in rows:
                self._paths[file] = path = loaded_path(stored)
                self._ids[path] = file
        return self._paths


@contextmanager
def open_graph(
    folders: Sequence[str],
    snapshot: Snapshot,
    exclude: Sequence[str] = (),
    deadline: Deadline = NEVER,
    progress: Progress | None = None,
) -> Iterator[CodeGraph]:
    """The graph of a snapshot, refreshed first. With folders, use it under `reruns_on_cache_fault`."""
    if not any(os.path.exists(cache_path(folder, SCHEMA)) for folder in folders):
        _drop_old_versions(folders)
    with open_cache(folders, SCHEMA, deadline) as db:
        try:
            yield CodeGraph(db, snapshot, exclude, deadline, progress)
        except ForeknowError as error:
            if not isinstance(error, CacheDamaged):
                db.commit()  # a query that fails must not cost the refresh
            raise


@reruns_on_cache_fault
def was_finished(folders: Sequence[str], deadline: Deadline = NEVER) -> bool:
    """Whether a graph of any snapshot is stored in full, so that a refresh has only a difference to work through."""
    if not any(os.path.exists(cache_path(folder, SCHEMA)) for folder in folders):
        return False
    with open_cache(folders, SCHEMA, deadline) as db:
        return db.get("label") is not None and not db.value("SELECT 1 FROM pending")


def _drop_old_versions(folders: Sequence[str]) -> None:
    """Deletes the caches of other versions, except the newest, which another installation may still use."""
    for folder in folders:
        with suppress(OSError, StoreError):
            names = {name.partition(".")[0] for name in os.listdir(folder) if name.startswith(PREFIX)}
            others = [SCHEMA._replace(name=name) for name in names - {SCHEMA.name}]
            written = {other: os.path.getmtime(cache_path(folder, other)) for other in others}
            for other in sorted(others, key=written.__getitem__)[:-1]:
                clear([folder], other)


def _name_condition(name: str) -> tuple[str, ...]:
    """An SQL condition that selects the symbols with this name, followed by its parameters."""
    if "." not in name:
        return "name = ?", _bindable(name)
    last, whole = _bindable(name.rpartition(".")[2]), _bindable(f".{name}")
    return "name = ?1 AND substr('.' || qualname, -length(?2)) = ?2", last, whole


def _bindable(text: str) -> str:
    """The text without surrogates, which SQLite refuses. They come from arguments that are not UTF-8."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
