"""The `forge` and `foreknow` scripts. A hook runs on every prompt, so it starts before anything else is imported."""

import gc
import os
import sys
from collections.abc import Sequence

from foreknow.cli.catalog import MODULES as MODULES
from foreknow.cli.shared import utf8

ABOUT = "Before the edit: is the task clear, and which files and tests does it reach?"


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        utf8.ensure()
    gc.set_threshold(200_000)  # a query makes hardly a cycle, so collecting as often as usual only costs time
    words = list(sys.argv[1:] if argv is None else argv)
    # Accepted for scripts that pass it. Every report already has its headings.
    flags = words.index("--") if "--" in words else len(words)
    words = [word for at, word in enumerate(words) if word != "--verbose" or at > flags]
    status = _hook(words) if words[:1] == ["hook"] else _command(words)
    gc.freeze()  # nor need the exit look for any
    return status


def _hook(words: list[str]) -> int:
    """Never 2, even for misuse: a host takes that as a block."""
    from foreknow.hooks import hosts, run

    if len(words) == 2 and words[1] in hosts.HOSTS and not os.isatty(0):
        run.main(words[1])
    else:
        _command(words)
    return 0


def _command(words: list[str]) -> int:
    from foreknow.cli.shared import shell

    return shell.serve("forge", words, lambda: shell.dispatch("forge", ABOUT, MODULES, words))
