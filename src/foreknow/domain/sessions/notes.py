"""Remembers what has already been said or done in a session, so that it happens only once."""

import os
from collections.abc import Iterable
from contextlib import suppress
from zlib import adler32, crc32

from foreknow.base.errors import StoreError
from foreknow.base.git.repo import Repo
from foreknow.base.store.state import safe_name
from foreknow.domain.sessions import folder


def checksum(key: object) -> str:
    """A short name for any value that prints the same each time."""
    key_bytes = ascii(key).encode()
    return f"{crc32(key_bytes):08x}{adler32(key_bytes):08x}"


def first_time(repo: Repo, session: str, key: str) -> bool:
    """True once for each key, also when several runs ask at the same moment."""
    state = folder.for_session(repo, session)
    try:
        os.makedirs(state.folder, exist_ok=True)
        os.close(os.open(state.path(f"note-{safe_name(key)}"), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
    except OSError as error:
        if isinstance(error, FileExistsError) and os.path.isdir(state.folder):
            return False
        raise StoreError(f"cannot write in {state.folder}: {error.strerror}") from error
    return True


def forget(repo: Repo, session: str, prefixes: Iterable[str]) -> None:
    """Makes every key that starts with one of the prefixes new again."""
    state, starts = folder.for_session(repo, session), tuple(f"note-{prefix}" for prefix in prefixes)
    with suppress(FileNotFoundError):
        for name in os.listdir(state.folder):
            if name.startswith(starts):
                state.remove(name)
