"""Why a file was skipped, or only partly understood."""

from foreknow.base import config

BROKEN = "syntax error"
UNLINKED = "resolver fault"
PARTLY_READ = (BROKEN, UNLINKED)  # these files still have their definitions

MINIFIED = "minified"
BINARY = "binary"
FAILED = "parser fault"
SLOW = "too slow to parse"


class TooSlow(Exception):
    """A file took far longer to parse than its size explains."""


def print_if_debugging(error: Exception) -> None:
    """Prints the traceback if FORGE_DEBUG=1. Otherwise a fault in one file is only recorded as that file's problem."""
    if config.debugging():
        import traceback

        traceback.print_exception(error)
