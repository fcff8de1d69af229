"""An inverted index: which numbered items contain a term, and how often. It stores only checksums of terms.

An item is indexed once under its key. The caller says which keys are current, so a revert or a branch switch indexes
nothing. The index is rebuilt once most of it is no longer current.
"""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from zlib import crc32

from foreknow.base.errors import CacheDamaged
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.database import Database

Counts = Mapping[int, int]  # by the checksum of a term
# The terms of each of these keys in order, or None for one that cannot be read now.
TermReader = Callable[[Sequence[str]], Iterable[Counts | None]]

_SQL_BATCH = 500  # below the limit that SQLite sets on parameters
_ITEMS_IN_MEMORY = 4000
_MAX_COUNT = 255
_SPARE_TERMS = 20_000


class Posting(NamedTuple):
    """The items that contain one term, and the count in each."""

    items: Sequence[int]  # rising
    counts: bytes


def checksum(term: str) -> int:
    """What is stored in place of a term, since a term may be a secret."""
    return crc32(term.encode("utf-8", "surrogatepass"))


def by_checksum(terms: Mapping[str, int]) -> dict[int, int]:
    """The same counts, keyed by each term's `checksum`."""
    try:
        return dict(zip(map(crc32, map(str.encode, terms)), terms.values(), strict=True))
    except UnicodeEncodeError:  # a path that is not UTF-8
        return {checksum(term): count for term, count in terms.items()}


def create_table_sql(table: str) -> str:
    """The SQL that creates an index's table."""
    return f"CREATE TABLE {table} (term INTEGER PRIMARY KEY, items BLOB NOT NULL, counts BLOB NOT NULL)"


class Postings:
    def __init__(self, db: Database, table: str) -> None:
        self._db = db
        self._table = table
        self.count = 0  # of all items, as of the last call of `number` or `numbered`

    def index_items(self, keys: Sequence[str], read: TermReader) -> dict[str, int]:
        """Indexes the new keys, and returns the item number of each readable key. Earlier numbers become invalid."""
        self._db.lock()
        known: dict[str, int] = self._db.get(self._table) or {}
        sizes: list[int] = self._db.get(f"{self._table} sizes") or []  # how many terms each item has
        if is_outdated := _is_mostly_stale(known, sizes, keys):
            self._db.write(f"DELETE FROM {self._table}")
            known, sizes = {}, []
        if (new := [key for key in keys if key not in known]) or is_outdated:
            self._add(known, sizes, zip(new, read(new), strict=True))
            self._db.put(self._table, known)
            self._db.put(f"{self._table} sizes", sizes)
        self.count = len(known)
        return {key: known[key] for key in keys if key in known}

    def item_numbers(self, keys: Iterable[str]) -> dict[str, int]:
        """The item number of each key that is already indexed."""
        known: dict[str, int] = self._db.get(self._table) or {}
        self.count = len(known)
        return {key: known[key] for key in keys if key in known}

    def find(self, terms: Collection[str]) -> dict[str, Posting]:
        """The posting of each term that is in the index."""
        term_of = {checksum(term): term for term in terms}
        wanted = list(term_of)
        postings = {}
        for start in range(0, len(wanted), _SQL_BATCH):
            batch = wanted[start : start + _SQL_BATCH]
            sql = f"SELECT term, items, counts FROM {self._table} WHERE term IN ({','.join('?' * len(batch))})"
            for term, items, counts in self._db.rows(sql, *batch):
                if not isinstance(items, bytes) or not isinstance(counts, bytes) or len(items) != 4 * len(counts):
                    raise CacheDamaged("a term's items do not match its counts")
                postings[term_of[term]] = Posting(array("I", items), counts)
        return postings

    def _add(self, known: dict[str, int], sizes: list[int], items: Iterator[tuple[str, Counts | None]]) -> None:
        buffered: dict[int, list[int]] = {}  # item, count, item, count, ...
        for key, terms in items:
            if terms is None:
                continue
            known[key] = item = len(known)
            sizes.append(len(terms))
            for term, count in terms.items():
                entry = item, count if count < _MAX_COUNT else _MAX_COUNT
                if term in buffered:
                    buffered[term] += entry
                else:
                    buffered[term] = [*entry]
            if len(known) % _ITEMS_IN_MEMORY == 0:
                self._write(buffered)
                buffered = {}
        self._write(buffered)

    def _write(self, buffered: dict[int, list[int]]) -> None:
        self._db.write_many(
            f"""INSERT INTO {self._table} VALUES (?, ?, ?) ON CONFLICT (term) DO UPDATE
            SET items = CAST(items || excluded.items AS BLOB), counts = CAST(counts || excluded.counts AS BLOB)""",
            (
                (term, array("I", buffered[term][::2]).tobytes(), bytes(buffered[term][1::2]))
                for term in sorted(buffered)
            ),
        )


def _is_mostly_stale(known: Mapping[str, int], sizes: Sequence[int], keys: Sequence[str]) -> bool:
    """Whether most indexed terms belong to old keys. It leaves room for one other branch that shares no file."""
    if len(sizes) != len(known):
        raise CacheDamaged("the items do not match their sizes")
    kept, total = [sizes[known[key]] for key in keys if key in known], sum(sizes)
    present = sum(kept) + (len(keys) - len(kept)) * total / (len(sizes) or 1)
    return total - sum(kept) > 1.25 * present + _SPARE_TERMS
