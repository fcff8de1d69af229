"""The stamp and the blob id of each file of the work tree, so that a scan reads only the files that were touched.

They are stored as columns. While the list of files stays the same, a scan compares them without a dictionary.
"""

import os
from collections.abc import Iterable
from itertools import compress, count
from operator import ne
from zlib import adler32, crc32

from foreknow.base.paths import LEDGER
from foreknow.base.store.database import Database
from foreknow.graph.schema import loaded_path, stored_path

Checksums = tuple[int, int]

UNSETTLED = -1  # no hash has this value, so the file is read again
NO_FILE = ""  # the blob id of what is gone, a submodule or a pipe


def stamp_of(status: os.stat_result) -> int:
    """A hash of a file's times, size and inode."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def checksums(*texts: str) -> Checksums:
    listing = stored_path("\0".join(texts))
    return crc32(listing), adler32(listing)


class Listing:
    """The files that are on disk now, with their stamps."""

    def __init__(self, root: str, batches: Iterable[list[str]]) -> None:
        self.paths: list[str] = []
        self.stamps: list[int] = []
        self.off_disk: list[str] = []
        for listed in batches:
            self._add(root, listed)
        self.joined = stored_path("\0".join(self.paths))
        self.checksums = crc32(self.joined), adler32(self.joined)

    def _add(self, root: str, listed: list[str]) -> None:
        paths, stamps, lstat = self.paths, self.stamps, os.lstat
        for path in listed:
            if path[0] != "." or not path.startswith(LEDGER):
                try:
                    status = lstat(root + path)
                except OSError:
                    self.off_disk.append(path)
                    continue
                paths.append(path)
                # The same as `stamp_of`, but quicker.
                stamps.append(hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)))

    def label_at_rest(self, db: Database) -> Checksums | None:
        """The stored label, if no file has been touched since it was stored."""
        listed, stamps, label = db.get("stamps") or (None, [], None)
        return label if listed == self.checksums and stamps == self.stamps else None


class StampTable:
    """What is stored about the files of a listing, in its order. Change `stamps` and `blobs`, then `save`."""

    def __init__(self, db: Database, listing: Listing) -> None:
        self._db, self._listing = db, listing
        listed, stamps, label = db.get("stamps") or (None, [], None)
        self.is_first = listed is None
        self.stamps: list[int] = stamps.copy()
        self.blobs: list[str] = db.get("stamped blobs").split("\0") if stamps else []
        # Only beside the same list of files does the old label say what an edit starts from.
        self.old_label: Checksums | None = label if listed == listing.checksums else None
        if self.old_label is None:
            paths = loaded_path(db.get("stamped paths")).split("\0") if stamps else []
            known = dict(zip(paths, zip(self.stamps, self.blobs, strict=True), strict=True))
            rows = [known.get(path, (UNSETTLED, NO_FILE)) for path in listing.paths]
            self.stamps, self.blobs = [stamp for stamp, _ in rows], [blob for _, blob in rows]
        self._stored: tuple[list[int], Checksums | None] = stamps, self.old_label

    def touched(self) -> list[int]:
        """The positions of the files whose stamp is not the stored one."""
        return list(compress(count(), map(ne, self.stamps, self._listing.stamps)))

    def save(self) -> Checksums:
        """Stores what has changed, and returns the label: the checksums of the paths and their blob ids."""
        db, listing = self._db, self._listing
        stamps, blobs = self.stamps, "\0".join(self.blobs)
        tail = b"\0" + blobs.encode()
        label = crc32(tail, listing.checksums[0]), adler32(tail, listing.checksums[1])
        if (stamps, label) != self._stored:
            db.lock()  # another run may have stored other columns meanwhile
            listed, _, stored_label = db.get("stamps") or (None, [], None)
            if listed != listing.checksums:
                db.put("stamped paths", listing.joined)
            if stored_label != label:
                db.put("stamped blobs", blobs)
            db.put("stamps", (listing.checksums, stamps, label))
        return label
