"""Edits a file of a clone for the length of a timed run."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def edited(file: Path, old: str = "", new: str = "") -> Iterator[None]:
    """Replaces `old` in a file for the length of the block, and adds a unique comment so that no cache has the text."""
    before = file.read_bytes()
    mark = "#" if file.suffix in (".py", ".rb") else "//"
    file.write_bytes(before.replace(old.encode(), new.encode()) + f"\n{mark} {uuid.uuid4().hex}\n".encode())
    try:
        yield
    finally:
        file.write_bytes(before)
