"""A temporary folder for one run. The next run removes the folder of one that was killed."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from foreknow.base.errors import StoreError
from foreknow.base.process import group
from foreknow.base.store.state import locked

_PREFIX = "foreknow-run-"


@contextmanager
def folder() -> Iterator[str]:
    """Yields a temporary folder and removes it afterwards, also when a signal ends the process."""
    sweep()
    with group.cleanup_on_signal():
        path = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
        try:
            with locked(os.path.join(path, "lock")):
                # Only now can a free lock mean that the run is over.
                os.mkdir(inner := os.path.join(path, "run"))
                yield inner
        finally:
            _remove(path)


def sweep() -> None:
    """Removes the folders that killed runs of this user left behind."""
    temp_root = tempfile.gettempdir()
    for path in (os.path.join(temp_root, name) for name in os.listdir(temp_root) if name.startswith(_PREFIX)):
        with suppress(OSError, StoreError):
            status = os.lstat(path)
            is_ours = stat.S_ISDIR(status.st_mode) and (not hasattr(os, "getuid") or status.st_uid == os.getuid())
            if is_ours and os.path.isdir(os.path.join(path, "run")):
                with locked(os.path.join(path, "lock"), 0):
                    pass
                _remove(path)


def _remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if not os.path.exists(path):
        return
    # Tests leave read-only folders behind, and so does git.
    for parent, folders, names in os.walk(path):
        for entry in (os.path.join(parent, name) for name in (*folders, *names * (os.name == "nt"))):
            with suppress(OSError):
                if not os.path.islink(entry):
                    os.chmod(entry, stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
