"""A disposable SQLite index of ledger records, so that a prompt loads only the few claims that may matter to it."""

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
from foreknow.domain.memory.claims import Claim, claim_from_records
from foreknow.domain.memory.ledger_folder import LedgerFolder
from foreknow.domain.memory.masking import Redact
from foreknow.graph.schema import loaded_path, stored_path

SCHEMA = Schema(
    "memory",
    3,
    (
        # The first `size` bytes (`lines` whole lines, with the checksum `crc`) are already indexed.
        """CREATE TABLE segments (
            id INTEGER PRIMARY KEY, store TEXT NOT NULL, name BLOB NOT NULL, stamp INTEGER NOT NULL,
            size INTEGER NOT NULL, lines INTEGER NOT NULL, crc INTEGER NOT NULL, UNIQUE (store, name))""",
        """CREATE TABLE records (
            segment INTEGER NOT NULL, line INTEGER NOT NULL, claim TEXT NOT NULL, data BLOB NOT NULL)""",
        "CREATE INDEX records_by_claim ON records (claim)",
        "CREATE INDEX records_by_segment ON records (segment, line)",
        # Lines that were not indexed: damaged if `newer` is 0, else written in that later format version.
        "CREATE TABLE unread (segment INTEGER NOT NULL, line INTEGER NOT NULL, newer INTEGER NOT NULL)",
        """CREATE TABLE terms (
            term BLOB NOT NULL, at INTEGER NOT NULL, claim TEXT NOT NULL,
            PRIMARY KEY (term, at, claim)) WITHOUT ROWID""",
    ),
)
_IDS_PER_QUERY = 500
_MANY_SEGMENTS = 100

Stamps = dict[tuple[str, str], int]  # by ledger name and segment name


class LedgerIndex:
    """Queries on an open index. A `store` is the name of a ledger: team, local or personal."""

    def __init__(
        self, db: Database, ledgers: Sequence[LedgerFolder], refused: dict[str, StoreError], redact: Redact = str
    ) -> None:
        self._db = db
        self._redact = redact  # records were redacted when indexed, but a secret may have become known since
        self.refused = refused  # the ledgers that cannot be read at all
        self.stores = [ledger.store for ledger in ledgers]
        self._damaged: dict[str, int] = {}
        sql = "SELECT store, name, newer FROM unread CROSS JOIN segments ON id = segment ORDER BY name"
        for store, name, newer in db.rows(sql):
            if newer:
                refused.setdefault(
                    store, ledgers[self.stores.index(store)].newer_format_error(loaded_path(name), newer)
                )
            else:
                self._damaged[store] = self._damaged.get(store, 0) + 1

    def require(self, store: str) -> None:
        """Raises if a ledger cannot be read."""
        if store in self.refused:
            raise self.refused[store]

    def degraded(self, stores: Collection[str] = ()) -> list[Degraded]:
        """Warnings about unreadable ledgers and damaged lines, for the given ledgers or all."""
        warnings = [(store, Degraded(error.code, str(error))) for store, error in self.refused.items()]
        for store, count in self._damaged.items():
            detail = f"the {store} ledger has {count} damaged line{'s' * (count > 1)}: `forge ledger verify` says where"
            warnings.append((store, Degraded("damaged", detail)))
        return [entry for store, entry in warnings if not stores or store in stores]

    def ids_with_term(self, term: str, most: int = -1) -> list[str]:
        """The ids of the claims with a term, newest first."""
        sql = "SELECT claim FROM terms WHERE term = ? ORDER BY at DESC, claim DESC LIMIT ?"
        return list(dict.fromkeys(self._db.column(sql, _encode_term(term), most)))

    def pinned_paths(self) -> list[str]:
        sql = "SELECT DISTINCT term FROM terms WHERE term > ? AND term < ?"
        terms = self._db.column(sql, words.PATH.encode(), words.PATH.encode() + b"\xff")
        return [term[1:].decode("utf-8", "surrogatepass") for term in terms]

    def ids(self, start: str = "") -> list[str]:
        """The claim ids that begin with `start`, sorted."""
        sql = "SELECT DISTINCT claim FROM records WHERE claim >= ? AND claim < ? ORDER BY 1"
        return self._db.column(sql, start, f"{start}g")

    def checksums(self, store: str, ids: Iterable[str]) -> set[str]:
        """The checksums of one ledger's records for the given claims."""
        sql = "SELECT data FROM records CROSS JOIN segments ON id = segment WHERE claim = ? AND store = ?"
        return {_load_record(data)["sum"] for claim in ids for data in self._db.column(sql, claim, store)}

    def claims(self, ids: Iterable[str], stores: Sequence[str] = ()) -> list[Claim]:
        """The claims with these ids, in that order, built from the given ledgers or all. Unknown ids are skipped."""
        wanted = list(dict.fromkeys(ids))
        order = [store for store in stores or self.stores if store not in self.refused]
        by_id = {}
        for start in range(0, len(wanted), _IDS_PER_QUERY):
            batch = wanted[start : start + _IDS_PER_QUERY]
            sql = f"""SELECT claim, store, data FROM records CROSS JOIN segments ON id = segment
                WHERE claim IN ({",".join("?" * len(batch))}) ORDER BY claim"""
            stored = self._db.rows(sql, *batch)
            records = masking.redact_records([_load_record(data) for *_, data in stored], self._redact)
            loaded = [(claim, store, record) for (claim, store, _), record in zip(stored, records, strict=True)]
            for claim, rows in groupby(loaded, lambda row: row[0]):
                visible = sorted((row for row in rows if row[1] in order), key=lambda row: order.index(row[1]))
                by_id[claim] = claim_from_records((store, record) for _, store, record in visible)
        return [claim for claim_id in wanted if (claim := by_id.get(claim_id))]

    def cached_hashes(self, path: str, version: str) -> dict[str, str]:
        """The pin hashes that `cache_hashes` stored for this version of a file; empty if there are none."""
        cached_version, hashes = self._db.get(_hashes_key(path)) or (None, {})
        return hashes if cached_version == version else {}

    def cache_hashes(self, path: str, version: str, hashes: dict[str, str]) -> None:
        """Stores a file's pin hashes, in place of those of any other version."""
        self._db.put(_hashes_key(path), (version, hashes))


@contextmanager
def open_index(
    folders: Sequence[str], ledgers: Sequence[LedgerFolder], deadline: Deadline, redact: Redact, for_prompt: bool
) -> Iterator[LedgerIndex]:
    """Opens the index and updates it from the ledgers' files. Use it under `reruns_on_cache_fault`.

    `for_prompt` saves time in two ways. With many segments, only their folder's stamp is checked, which git and every
    writer change. And records are not redacted again, so the caller must redact what it shows.
    """
    # Without any ledger, no cache file is created.
    has_ledger = any(os.path.exists(ledger.folder) for ledger in ledgers)
    with open_cache(folders if has_ledger else (), SCHEMA, deadline) as db:
        folder_stamps = [_folder_stamp(ledger) for ledger in ledgers]
        if for_prompt and db.get("at rest") == folder_stamps:
            yield LedgerIndex(db, ledgers, {})
            return
        stamps, refused = _segment_stamps(ledgers)
        if db.get("label") != _combined_stamp(stamps):
            _update(db, ledgers, deadline, redact)
        if for_prompt and len(stamps) > _MANY_SEGMENTS and all(folder_stamps) and not refused:
            db.put("at rest", folder_stamps)
            db.commit()
        yield LedgerIndex(db, ledgers, refused, str if for_prompt else redact)


def _segment_stamps(ledgers: Sequence[LedgerFolder]) -> tuple[Stamps, dict[str, StoreError]]:
    stamps, refused, now = {}, {}, time.time_ns()
    for ledger in ledgers:
        try:
            stamps.update({(ledger.store, name): _stamp(status, now) for name, status in ledger.listing().items()})
        except StoreError as error:
            refused[ledger.store] = error
    return stamps, refused


def _stamp(status: os.stat_result, now: int) -> int:
    """A hash of a file's metadata, or 0 if it changed too recently for that to be trusted."""
    is_settled = status.st_ctime_ns < now - RACY_NS
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)) if is_settled else 0


def _folder_stamp(ledger: LedgerFolder) -> int:
    try:
        return _stamp(os.lstat(ledger.folder), time.time_ns())
    except OSError:
        return 1


def _combined_stamp(stamps: Stamps) -> object:
    """A value that stays equal only while no segment is added, removed or changed."""
    if not all(stamps.values()):
        return os.urandom(8)
    return zlib.crc32(stored_path("/".join(store + name for store, name in stamps))), hash(tuple(stamps.values()))


def _update(db: Database, ledgers: Sequence[LedgerFolder], deadline: Deadline, redact: Redact) -> None:
    db.lock()
    stamps, _ = _segment_stamps(ledgers)  # again, since the wait for the lock may have been long
    rows = db.rows("SELECT store, name, stamp, id, size, lines, crc FROM segments")
    known = {(store, loaded_path(name)): rest for store, name, *rest in rows}
    db.put("label", None)
    db.put("at rest", None)
    for key in known.keys() - stamps.keys():
        _delete_lines_after(db, known[key][1], 0)
        db.write("DELETE FROM segments WHERE id = ?", known[key][1])
    by_store = {ledger.store: ledger for ledger in ledgers}
    for (store, name), stamp in stamps.items():
        if not stamp or stamp != known.get((store, name), [0])[0]:
            _index_segment(db, by_store[store], name, stamp, known.get((store, name)), redact)
            if deadline.passed():
                db.commit()
                raise DeadlinePassed("out of time while indexing the ledger; the next run goes on from there")
    if db.get("orphans"):
        db.write("DELETE FROM terms WHERE claim NOT IN (SELECT claim FROM records)")
        db.put("orphans", False)
    db.put("label", _combined_stamp(stamps))
    db.commit()


def _index_segment(
    db: Database, ledger: LedgerFolder, name: str, stamp: int, known: list[int] | None, redact: Redact
) -> None:
    """Indexes a segment's new lines, or all of them if the part that was indexed before has changed."""
    data, problem = ledger.read(name)
    insert = "INSERT INTO segments VALUES (NULL, ?, ?, 0, 0, 0, 0)"
    _, segment, size, count, crc = known or (0, db.write(insert, ledger.store, stored_path(name)), 0, 0, 0)
    if problem or zlib.crc32(data[:size]) != crc:
        size = count = 0
    _delete_lines_after(db, segment, count)
    new_lines = list(lines.parse_lines(data[size:], count + 1))
    unread = [(segment, line.number, line.newer) for line in new_lines if not line.record]
    db.write_many("INSERT INTO unread VALUES (?, ?, ?)", unread + [(segment, 1, 0)] * bool(problem))
    records: list[tuple[int, int, str, bytes]] = []
    terms: list[tuple[bytes, int, str]] = []
    valid = [line for line in new_lines if line.record]
    for line, record in zip(valid, masking.redact_records([line.record or {} for line in valid], redact), strict=True):
        at, claim = int(lines.record_time(record)), record["claim"]
        records.append((segment, line.number, claim, line.raw if record is line.record else lines.encode_line(record)))
        terms += [(_encode_term(term), at, claim) for term in words.index_terms(record)]
    db.write_many("INSERT INTO records VALUES (?, ?, ?, ?)", records)
    db.write_many("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", terms)
    complete_lines = data[: data.rfind(b"\n") + 1]
    values = (
        0 if problem else stamp,
        len(complete_lines),
        complete_lines.count(b"\n"),
        zlib.crc32(complete_lines),
        segment,
    )
    db.write("UPDATE segments SET stamp = ?, size = ?, lines = ?, crc = ? WHERE id = ?", *values)


def _delete_lines_after(db: Database, segment: int, after: int) -> None:
    if db.value("SELECT 1 FROM records WHERE segment = ? AND line > ?", segment, after):
        db.put("orphans", True)
    for table in ("records", "unread"):
        db.write(f"DELETE FROM {table} WHERE segment = ? AND line > ?", segment, after)


def _hashes_key(path: str) -> str:
    return f"hashes {path!a}"


def _encode_term(term: str) -> bytes:
    return term.encode("utf-8", "surrogatepass")


def _load_record(data: bytes) -> lines.Record:
    try:
        record: lines.Record = json.loads(data)
    except (ValueError, TypeError) as error:
        raise CacheDamaged("a stored record cannot be read") from error
    return record
