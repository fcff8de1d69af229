"""Disposable SQLite caches, which are rebuilt when they are damaged or outdated. No other module uses SQLite."""

import _sqlite3 as sqlite3  # the package around it adds only date adapters, which take 2 ms to load
import contextlib
import functools
import marshal
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextvars import ContextVar
from itertools import chain
from typing import Any, ParamSpec, TypeVar

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import CacheDamaged, DeadlinePassed, ForeknowError, StoreError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store import cache_paths

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
AddRows = Callable[[Iterable[Sequence[object]]], None]

# A file changed within this time may change again with the same time stamp, so no cache may rely on its stamp.
RACY_NS = 2_000_000_000

_LONGEST_WAIT = 600.0
_MANY_WRITES = 1000
_MOST_PENDING_ROWS = 4000
_ROWS_AT_ONCE = 100  # below the limit that SQLite sets on parameters
_LARGEST_COPY = 500 << 20
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
# In the header of every cache that is free of secrets. Release 0.1.0 set none, and stored the words of any file.
_APPLICATION_ID = 0x666B6E31
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_ATTEMPTS = 2  # on one file: as it is, and rebuilt

_attempts_left: ContextVar[dict[str, int]] = ContextVar("attempts_left")  # by path, for one call of a use case


class Schema(NamedTuple):
    """A cache's file name, version and tables."""

    name: str
    version: int  # a cache of any other version is rebuilt
    statements: tuple[str, ...]
    page_bytes: int = 4096


class Database:
    """A connection inside a transaction, so that all of one answer comes from one state."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._writing = False
        self._writes = 0

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._connection.execute(sql, values)]

    def value(self, sql: str, *values: object) -> Any:
        row = self._connection.execute(sql, values).fetchone()
        return None if row is None else row[0]

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of an inserted row."""
        self._before_writing()
        return self._connection.execute(sql, values).lastrowid or 0

    def write_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._before_writing(len(rows) if isinstance(rows, Sized) else _MANY_WRITES)
        self._connection.executemany(sql, rows)

    def _before_writing(self, statements: int = 1) -> None:
        self.lock()
        # For a query, allocating memory costs more than rereading pages, so only a build gets a large page cache.
        if self._writes < _MANY_WRITES <= self._writes + statements:
            self._connection.execute("PRAGMA cache_size = -64000")
        self._writes += statements

    @contextlib.contextmanager
    def inserting(self, table: str, on_conflict: str = "FAIL") -> Iterator[AddRows]:
        """Yields a function that takes rows for `table`. They are written in batches, all by the block's end."""
        # FAIL keeps no journal for the statement, and an error gives up the whole transaction in any case.
        sql = f"INSERT OR {on_conflict} INTO {table} VALUES "
        pending: list[Sequence[object]] = []
        dropped_indexes: list[str] = []
        is_empty = self.value(f"SELECT 1 FROM {table}") is None

        def add(rows: Iterable[Sequence[object]]) -> None:
            pending.extend(rows)
            if len(pending) > _MOST_PENDING_ROWS:
                if is_empty and not dropped_indexes:  # indexing once at the end is quicker
                    dropped_indexes.extend(self._drop_indexes(table))
                self._insert(sql, pending)
                pending.clear()

        def finish() -> None:
            self._insert(sql, pending)
            for statement in dropped_indexes:
                self.write(statement)

        try:
            yield add
        except ForeknowError:  # after a deadline or a git error, the caller may keep the work so far
            finish()
            raise
        finish()

    def _insert(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            placeholders = f"({','.join('?' * len(rows[0]))})"
            batched = len(rows) - len(rows) % _ROWS_AT_ONCE
            for start in range(0, batched, _ROWS_AT_ONCE):
                self.write(sql + ",".join([placeholders] * _ROWS_AT_ONCE), *chain(*rows[start : start + _ROWS_AT_ONCE]))
            self.write_many(sql + placeholders, rows[batched:])

    def _drop_indexes(self, table: str) -> Iterator[str]:
        """Drops a table's indexes, and yields the statements that recreate them."""
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql NOT NULL"
        for name, sql in self.rows(query, table):
            self.write(f"DROP INDEX {name}")
            yield sql

    def lock(self) -> None:
        """Waits for the write lock. Another run may have written meanwhile: read again what the write relies on."""
        if not self._writing:
            self._connection.execute("COMMIT")
            self._connection.execute("BEGIN IMMEDIATE")
            self._writing = True

    def commit(self) -> None:
        """Commits what was written so far, and starts a new read transaction."""
        self._connection.execute("COMMIT")
        self._connection.execute("BEGIN")
        self._writing = False

    @contextlib.contextmanager
    def copy(self) -> Iterator["Database | None"]:
        """Yields an in-memory copy of this transaction's state; None if it is too large or SQLite cannot copy."""
        size = self.value("PRAGMA page_count") * self.value("PRAGMA page_size")
        if size > _LARGEST_COPY or not hasattr(self._connection, "serialize"):
            yield None
            return
        with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
            connection.deserialize(self._connection.serialize())
            connection.execute("BEGIN")
            yield Database(connection)

    def get(self, key: str) -> Any:
        """A value stored by `put`, or None."""
        blob = self.value("SELECT value FROM meta WHERE key = ?", key)
        return None if blob is None else unpack(blob)

    def put(self, key: str, value: Any) -> None:
        self.write("REPLACE INTO meta VALUES (?, ?)", key, pack(value))


def pack(value: Any) -> bytes:
    """Plain tuples, lists, dicts and scalars as a checksummed blob. marshal needs no import and loads fastest."""
    body = marshal.dumps(value, 4)
    return zlib.crc32(body).to_bytes(4) + body


def unpack(blob: object) -> Any:
    """The value that `pack` stored. Raises CacheDamaged if the blob is corrupt."""
    if not isinstance(blob, bytes) or zlib.crc32(body := memoryview(blob)[4:]).to_bytes(4) != blob[:4]:
        raise CacheDamaged("a stored value fails its checksum")
    try:
        return marshal.loads(body)
    except (ValueError, EOFError, TypeError) as error:
        raise CacheDamaged(f"a stored value cannot be read: {error}") from error


class _CacheFailed(StoreError):
    """The cache was deleted or given up, so the work can be done again."""


def reruns_on_cache_fault(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorates a function that opens a cache, so that it runs again if the cache proves damaged or unwritable.

    The function must therefore have no effect but on caches. The last resort is a cache in memory.
    """

    @functools.wraps(function)
    def rerunning(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        token = _attempts_left.set({})
        try:
            while True:
                with contextlib.suppress(_CacheFailed):
                    return function(*args, **kwargs)
        finally:
            _attempts_left.reset(token)

    return rerunning


@contextlib.contextmanager
def open_cache(folders: Sequence[str], schema: Schema, deadline: Deadline = NEVER) -> Iterator[Database]:
    """The cache in the first folder that can hold it, and else in memory. Use it under `reruns_on_cache_fault`.

    Writes are committed when the block ends, and rolled back if it raises.
    """
    attempts_left = _attempts_left.get({})
    for path in (cache_path(folder, schema) for folder in folders):
        while attempts_left.setdefault(path, _ATTEMPTS):
            is_open = False
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            except OSError:
                break
            try:
                with _transaction(path, schema, deadline, folders) as database:
                    is_open = True
                    yield database
                return
            except (CacheDamaged, sqlite3.Error) as error:
                if _error_code(error) in _BUSY:
                    raise DeadlinePassed(f"out of time while another run holds the {schema.name} cache") from error
                if _error_code(error) in _DAMAGE:
                    _delete_quietly(path)
                    attempts_left[path] -= 1
                else:  # read-only, full, or on a share without locks
                    attempts_left[path] = 0
                if is_open:
                    raise _CacheFailed(f"the {schema.name} cache failed: {error}") from error
    try:
        with _transaction(":memory:", schema, deadline) as database:
            yield database
    except sqlite3.Error as error:
        # A cache in memory is not damaged, so the damage is in another that is open around this one.
        kind = CacheDamaged if _error_code(error) in _DAMAGE else StoreError
        raise kind(f"SQLite failed on the {schema.name} cache: {error}") from error


def _error_code(error: Exception) -> int:
    """SQLite's primary result code. An error that has none counts as damage."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF


def cache_path(folder: str, schema: Schema) -> str:
    """The path of the cache's file in a folder."""
    return os.path.join(folder, f"{schema.name}.sqlite")


def clear(folders: Sequence[str], schema: Schema) -> None:
    """Deletes this cache from each of the folders."""
    for folder in folders:
        delete(cache_path(folder, schema))


def delete(path: str) -> None:
    """Deletes a cache's file and its journal. Raises StoreError if the file remains."""
    _delete_quietly(path)
    if os.path.exists(path):
        raise StoreError(f"cannot delete {path}")


@contextlib.contextmanager
def _transaction(path: str, schema: Schema, deadline: Deadline, folders: Sequence[str] = ()) -> Iterator[Database]:
    is_new = bool(folders) and not os.path.exists(path)
    wait = deadline.remaining()
    connection = sqlite3.connect(path, timeout=_LONGEST_WAIT if wait is None else wait, isolation_level=None)
    try:
        # The journal alone survives a killed process. Syncing would only guard a cache against a power cut.
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute(f"PRAGMA page_size = {schema.page_bytes:d}")
        connection.execute("PRAGMA temp_store = MEMORY")  # else each insert may write its own journal to a file
        connection.execute("PRAGMA secure_delete = ON")  # else deleted rows stay readable in free pages
        if is_new:  # on an existing file this would wait for the write lock
            connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("BEGIN")
        database = Database(connection)
        _ensure_schema(database, schema)
        if is_new:
            _delete_unsafe(folders)
        yield database
        connection.execute("COMMIT")
    finally:
        connection.close()


def _ensure_schema(database: Database, schema: Schema) -> None:
    if _is_current(database, schema):
        return
    database.lock()
    if _is_current(database, schema):
        return
    if database.value("SELECT count(*) FROM sqlite_master"):
        raise CacheDamaged("the cache is of another version")
    for statement in ("CREATE TABLE meta (key TEXT PRIMARY KEY, value BLOB NOT NULL)", *schema.statements):
        database.write(statement)
    database.write(f"PRAGMA user_version = {schema.version:d}")
    database.write(f"PRAGMA application_id = {_APPLICATION_ID:d}")
    database.commit()


def _is_current(database: Database, schema: Schema) -> bool:
    stored = database.value("PRAGMA user_version"), database.value("PRAGMA application_id")
    return stored == (schema.version, _APPLICATION_ID)


def _delete_unsafe(folders: Sequence[str]) -> None:
    """Deletes every cache that may hold secrets, of any work tree of this repository and in the user's cache folder."""
    for path in cache_paths.cache_files([*cache_paths.related_folders(folders), *cache_paths.user_folders()]):
        try:
            # Through SQLite, since to close the file by other means would drop the locks that this process has on it.
            with contextlib.closing(sqlite3.connect(path, timeout=0)) as connection:
                header = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            is_unsafe = header[0] != _APPLICATION_ID and header[1] != 0  # without a version, it is just being made
        except sqlite3.Error as error:
            is_unsafe = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        if is_unsafe:
            _delete_quietly(path)


def _delete_quietly(path: str) -> None:
    for name in (f"{path}-journal", path):
        with contextlib.suppress(OSError):
            os.remove(name)
