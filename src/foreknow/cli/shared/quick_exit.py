"""Ends the process without Python's teardown, which takes several milliseconds of every hook and command."""

import gc
import os
import sys


def exit_if_idle(status: int) -> int:
    """Exits with the status at once. If an exit handler or a thread may be waiting, it returns the status instead."""
    if "atexit" in sys.modules or "threading" in sys.modules:
        gc.freeze()  # spares at least the last collection
        return status
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):
        return status
    os._exit(status)
