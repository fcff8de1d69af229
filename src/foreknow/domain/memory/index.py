"""A disposable index of some ledgers, so that a prompt reads only the few claims that may matter to it."""

import json
import os
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from foreknow.base.deadline import Deadline
from foreknow.base.errors import CacheDamaged, DeadlinePassed, StoreError
from foreknow.base.records import Degraded
from foreknow.base.store.database import RACY_NS, Database, Schema, open_cache
from foreknow.domain.memory import lines, masking, words
from foreknow.domain.memory.claims import Claim, folded
from foreknow.domain.memory.ledger_folder import LedgerFolder
from foreknow.domain.memory.masking import Redact
from foreknow.graph.schema import loaded_path, stored_path

SCHEMA = Schema(
    "memory",
    3,
    (
        # The first `size` bytes, which are `lines` whole lines with the checksum `crc`, need no second reading.
        """CREATE TABLE segments (
            id INTEGER PRIMARY KEY, store TEXT NOT NULL, name BLOB NOT NULL, stamp INTEGER NOT NULL,
            size INTEGER NOT NULL, lines INTEGER NOT NULL, crc INTEGER NOT NULL, UNIQUE (store, name))""",
        """CREATE TABLE records (
            segment INTEGER NOT NULL, line INTEGER NOT NULL, claim TEXT NOT NULL, data BLOB NOT NULL)""",
        "CREATE INDEX records_by_claim ON records (claim)",
        "CREATE INDEX records_by_segment ON records (segment, line)",
        # Lines that are damaged, or else of the version `newer`.
        "CREATE TABLE unread (segment INTEGER NOT NULL, line INTEGER NOT NULL, newer INTEGER NOT NULL)",
        """CREATE TABLE terms (
            term BLOB NOT NULL, at INTEGER NOT NULL, claim TEXT NOT NULL,
            PRIMARY KEY (term, at, claim)) WITHOUT ROWID""",
    ),
)
_AT_ONCE = 500
_MANY = 100  # segments

Stamps = dict[tuple[str, str], int]


class Index:
    def __init__(
        self, db: Database, shelves: Sequence[LedgerFolder], refused: dict[str, StoreError], redact: Redact = str
    ) -> None:
        self._db = db
        self._redact = redact  # a record was redacted when it was indexed, but a secret may be known only since
        self.refused = refused  # the stores that cannot be read at all
        self.stores = [shelf.store for shelf in shelves]
        self._damaged: dict[str, int] = {}
        sql = "SELECT store, name, newer FROM unread CROSS JOIN segments ON id = segment ORDER BY name"
        for store, name, newer in db.rows(sql):
            if newer:
                refused.setdefault(store, shelves[self.stores.index(store)].refusal(loaded_path(name), newer))
            else:
                self._damaged[store] = self._damaged.get(store, 0) + 1

    def require(self, store: str) -> None:
        if store in self.refused:
            raise self.refused[store]

    def degraded(self, stores: Collection[str] = ()) -> list[Degraded]:
        found = [(store, Degraded(error.code, str(error))) for store, error in self.refused.items()]
        for store, count in self._damaged.items():
            detail = f"the {store} ledger has {count} damaged line{'s' * (count > 1)}: `forge ledger verify` says where"
            found.append((store, Degraded("damaged", detail)))
        return [entry for store, entry in found if not stores or store in stores]

    def holding(self, term: str, most: int = -1) -> list[str]:
        """The ids of the claims with a term, newest first."""
        sql = "SELECT claim FROM terms WHERE term = ? ORDER BY at DESC, claim DESC LIMIT ?"
        return list(dict.fromkeys(self._db.column(sql, _bytes(term), most)))

    def pinned_paths(self) -> list[str]:
        sql = "SELECT DISTINCT term FROM terms WHERE term > ? AND term < ?"
        found = self._db.column(sql, words.PATH.encode(), words.PATH.encode() + b"\xff")
        return [term[1:].decode("utf-8", "surrogatepass") for term in found]

    def ids(self, start: str = "") -> list[str]:
        sql = "SELECT DISTINCT claim FROM records WHERE claim >= ? AND claim < ? ORDER BY 1"
        return self._db.column(sql, start, f"{start}g")

    def sums(self, store: str, ids: Iterable[str]) -> set[str]:
        """The checksums of the records that one store holds of some claims."""
        sql = "SELECT data FROM records CROSS JOIN segments ON id = segment WHERE claim = ? AND store = ?"
        return {_loaded(data)["sum"] for claim in ids for data in self._db.column(sql, claim, store)}

    def claims(self, ids: Iterable[str], stores: Sequence[str] = ()) -> list[Claim]:
        """In the given order, with what the given stores, or all, hold of each."""
        wanted = list(dict.fromkeys(ids))
        order = [store for store in stores or self.stores if store not in self.refused]
        found = {}
        for start in range(0, len(wanted), _AT_ONCE):
            some = wanted[start : start + _AT_ONCE]
            sql = f"""SELECT claim, store, data FROM records CROSS JOIN segments ON id = segment
                WHERE claim IN ({",".join("?" * len(some))}) ORDER BY claim"""
            stored = self._db.rows(sql, *some)
            records = masking.masked([_loaded(data) for *_, data in stored], self._redact)
            loaded = [(claim, store, record) for (claim, store, _), record in zip(stored, records, strict=True)]
            for claim, rows in groupby(loaded, lambda row: row[0]):
                held = sorted((row for row in rows if row[1] in order), key=lambda row: order.index(row[1]))
                found[claim] = folded((store, record) for _, store, record in held)
        return [claim for one in wanted if (claim := found.get(one))]


@contextmanager
def open_index(
    folders: Sequence[str], shelves: Sequence[LedgerFolder], deadline: Deadline, redact: Redact, hasty: bool
) -> Iterator[Index]:
    """The index, caught up with the ledgers' files. Use it under `reruns_on_cache_fault`.

    If `hasty`, very many segments are judged by their folder's stamp, which git and every writer change, and the
    caller must redact what it shows.
    """
    # With nothing to index, no cache is made either.
    has_any = any(os.path.exists(shelf.folder) for shelf in shelves)
    with open_cache(folders if has_any else (), SCHEMA, deadline) as db:
        sight = [_folder_stamp(shelf) for shelf in shelves]
        if hasty and db.get("at rest") == sight:
            yield Index(db, shelves, {})
            return
        stamps, refused = _listed(shelves)
        if db.get("label") != _label(stamps):
            _catch_up(db, shelves, deadline, redact)
        if hasty and len(stamps) > _MANY and all(sight) and not refused:
            db.put("at rest", sight)
            db.commit()
        yield Index(db, shelves, refused, str if hasty else redact)


def _listed(shelves: Sequence[LedgerFolder]) -> tuple[Stamps, dict[str, StoreError]]:
    stamps, refused, now = {}, {}, time.time_ns()
    for shelf in shelves:
        try:
            stamps.update({(shelf.store, name): _stamp(about, now) for name, about in shelf.listing().items()})
        except StoreError as error:
            refused[shelf.store] = error
    return stamps, refused


def _stamp(about: os.stat_result, now: int) -> int:
    """0 for what is too young to tell."""
    is_settled = about.st_ctime_ns < now - RACY_NS
    return hash((about.st_mtime_ns, about.st_ctime_ns, about.st_size, about.st_ino)) if is_settled else 0


def _folder_stamp(shelf: LedgerFolder) -> int:
    try:
        return _stamp(os.lstat(shelf.folder), time.time_ns())
    except OSError:
        return 1


def _label(stamps: Stamps) -> object:
    """Equal only if no segment came, went or changed."""
    if not all(stamps.values()):
        return os.urandom(8)
    return zlib.crc32(stored_path("/".join(store + name for store, name in stamps))), hash(tuple(stamps.values()))


def _catch_up(db: Database, shelves: Sequence[LedgerFolder], deadline: Deadline, redact: Redact) -> None:
    db.lock()
    stamps, _ = _listed(shelves)  # again, since the wait for the lock may have been long
    rows = db.rows("SELECT store, name, stamp, id, size, lines, crc FROM segments")
    known = {(store, loaded_path(name)): rest for store, name, *rest in rows}
    db.put("label", None)
    db.put("at rest", None)
    for key in known.keys() - stamps.keys():
        _forget(db, known[key][1], 0)
        db.write("DELETE FROM segments WHERE id = ?", known[key][1])
    by_store = {shelf.store: shelf for shelf in shelves}
    for (store, name), stamp in stamps.items():
        if not stamp or stamp != known.get((store, name), [0])[0]:
            _read(db, by_store[store], name, stamp, known.get((store, name)), redact)
            if deadline.passed():
                db.commit()
                raise DeadlinePassed("out of time while indexing the ledger; the next run goes on from there")
    if db.get("orphans"):
        db.write("DELETE FROM terms WHERE claim NOT IN (SELECT claim FROM records)")
        db.put("orphans", False)
    db.put("label", _label(stamps))
    db.commit()


def _read(db: Database, shelf: LedgerFolder, name: str, stamp: int, known: list[int] | None, redact: Redact) -> None:
    data, problem = shelf.read(name)
    new = "INSERT INTO segments VALUES (NULL, ?, ?, 0, 0, 0, 0)"
    _, segment, size, count, crc = known or (0, db.write(new, shelf.store, stored_path(name)), 0, 0, 0)
    if problem or zlib.crc32(data[:size]) != crc:
        size = count = 0
    _forget(db, segment, count)
    read = list(lines.parsed(data[size:], count + 1))
    unread = [(segment, line.number, line.newer) for line in read if not line.record]
    db.write_many("INSERT INTO unread VALUES (?, ?, ?)", unread + [(segment, 1, 0)] * bool(problem))
    records: list[tuple[int, int, str, bytes]] = []
    terms: list[tuple[bytes, int, str]] = []
    sound = [line for line in read if line.record]
    for line, record in zip(sound, masking.masked([line.record or {} for line in sound], redact), strict=True):
        at, claim = int(lines.seconds(record)), record["claim"]
        records.append((segment, line.number, claim, line.raw if record is line.record else lines.encoded(record)))
        terms += [(_bytes(term), at, claim) for term in words.of_record(record)]
    db.write_many("INSERT INTO records VALUES (?, ?, ?, ?)", records)
    db.write_many("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", terms)
    whole = data[: data.rfind(b"\n") + 1]
    values = 0 if problem else stamp, len(whole), whole.count(b"\n"), zlib.crc32(whole), segment
    db.write("UPDATE segments SET stamp = ?, size = ?, lines = ?, crc = ? WHERE id = ?", *values)


def _forget(db: Database, segment: int, after: int) -> None:
    if db.value("SELECT 1 FROM records WHERE segment = ? AND line > ?", segment, after):
        db.put("orphans", True)
    for table in ("records", "unread"):
        db.write(f"DELETE FROM {table} WHERE segment = ? AND line > ?", segment, after)


def _bytes(term: str) -> bytes:
    return term.encode("utf-8", "surrogatepass")


def _loaded(data: bytes) -> lines.Record:
    try:
        record: lines.Record = json.loads(data)
    except (ValueError, TypeError) as error:
        raise CacheDamaged("a stored record cannot be read") from error
    return record
