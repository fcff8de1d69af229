"""The word index: which file contents contain a word. Case is ignored, and `_` is part of a word.

Any word may be a password, so the index has only a 32-bit checksum of each, in no order.
"""

import re
import sys
from zlib import crc32

from foreknow.base.store.database import Database

STATEMENTS = (
    "CREATE VIRTUAL TABLE words USING fts5(text, content='', detail=none, columnsize=0, tokenize=ascii)",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 48000000)",  # fewer segments to merge in a first build
    # FTS5 forgets a row only when it is told the row's words again.
    "CREATE TABLE word_lists (content INTEGER PRIMARY KEY, checksums BLOB NOT NULL)",
)
_FOLDED = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)).lower() + bytes(
    range(128, 256)
)
_FEW_KEYS = 20  # up to here, searching for each is quicker than splitting the text
# The index keeps no positions, so a version like 2.4.1 is also stored as one word.
_VERSION_TAIL = r"\.\d+\.\d+"
# In a gettext catalogue, only the original texts are words of the code. The rest would be most of the index's words.
_TRANSLATION = r'\nmsgstr[^\n]*+(?:\n"[^\n]*+)*+'


def is_catalogue(path: str) -> bool:
    """Whether a file is a gettext catalogue."""
    return path.endswith(".po")


def distinct(path: str, text: str) -> set[bytes]:
    """The words of a file, in lower case."""
    return set(_split(_indexed_text(path, text)))


def checksums(distinct_words: set[bytes]) -> bytes:
    """Four bytes for each word, for `add`."""
    from array import array

    return array("I", map(crc32, distinct_words)).tobytes()


def add(db: Database, word_lists: list[tuple[int, bytes]]) -> None:
    """Adds contents to the index, each as its id and its `checksums`."""
    texts = [(content, listed.hex(" ", 4)) for content, listed in word_lists]
    db.write_many("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)
    db.write_many("INSERT INTO word_lists VALUES (?, ?)", word_lists)


def remove(db: Database, contents: list[int]) -> None:
    """Removes contents from the index. FTS5 only logs a deletion, so the index is compacted once there are many."""
    removed = db.get("words removed") or 0
    for content in sorted(contents):
        if (listed := db.value("SELECT checksums FROM word_lists WHERE content = ?", content)) is not None:
            db.write("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", content, listed.hex(" ", 4))
            db.write("DELETE FROM word_lists WHERE content = ?", content)
            removed += len(listed)
    if 4 * removed > (db.value("SELECT sum(length(checksums)) FROM word_lists") or 0):
        db.write("INSERT INTO words (words) VALUES ('optimize')")
        removed = 0
    db.put("words removed", removed)


def query(word: str) -> str:
    """The operand of MATCH that finds a word or a three-part version; for other text, all of its words."""
    return " ".join(f'"{crc32(key).to_bytes(4, sys.byteorder).hex()}"' for key in keys(word)) or '""'


def keys(word: str) -> list[bytes]:
    """The entries of the index that a file must have, to answer `query`."""
    parts = [word.replace(".", "_")] if word[:1].isdecimal() and word.count(".") == 2 else [word]
    if not parts[0].replace("_", "a").isalnum():
        parts = re.findall(r"\w+", word)
    return _split(" ".join(parts))


def keys_in(path: str, text: str, wanted: set[bytes]) -> set[bytes]:
    """Which of the wanted keys the index would have for a file. It stands in where there is no index."""
    folded = b" %b " % _indexed_text(path, text).encode("utf-8", "replace").translate(_FOLDED)
    if len(wanted) > _FEW_KEYS:
        return wanted.intersection(folded.split())
    return {key for key in wanted if key in folded and b" %b " % key in folded}


def _split(text: str) -> list[bytes]:
    return text.encode("utf-8", "replace").translate(_FOLDED).split()


def _indexed_text(path: str, text: str) -> str:
    """The text without translations, and with each three-part version added as one word."""
    if is_catalogue(path):
        text = re.sub(_TRANSLATION, "", text)
    versions = set()
    for match in re.finditer(_VERSION_TAIL, text):
        start = match.start()
        while start and match.start() - start < 8 and text[start - 1].isdecimal():
            start -= 1
        versions.add(text[start : match.end()].replace(".", "_"))
    return f"{text} {' '.join(versions)}" if versions else text
