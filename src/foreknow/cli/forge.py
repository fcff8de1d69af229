"""The `forge` and `foreknow` scripts. A hook runs on every prompt, so it starts before anything else is imported."""

import gc
import os
import sys
from collections.abc import Sequence

from foreknow.cli.shared import quick_exit, utf8

ABOUT = "Before the edit: is the task clear, and which files and tests does it reach?"


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit status. Without `argv` it is the program, and may end the process."""
    if argv is None:
        utf8.restart_if_needed()
    gc.set_threshold(200_000)  # a query makes few reference cycles, so frequent collection only costs time
    words = list(sys.argv[1:] if argv is None else argv)
    status = _run_hook(words) if words[:1] == ["hook"] else _run_command(words)
    return quick_exit.exit_if_idle(status) if argv is None else status


def _run_hook(words: list[str]) -> int:
    """Runs a plain `hook HOST` without the parser. Returns 0 even for misuse, since a host takes 2 as a block."""
    from foreknow.hooks import run

    if len(words) == 2 and (host := run.find_host(words[1])) and not os.isatty(0):
        run.main(host)
    else:
        _run_command(words)
    return 0


def _run_command(words: list[str]) -> int:
    from foreknow.cli import catalog
    from foreknow.cli.shared import command_runner

    return command_runner.run_and_print(
        "forge", words, lambda: command_runner.dispatch("forge", ABOUT, catalog.MODULES, words)
    )
