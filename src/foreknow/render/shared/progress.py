"""A progress bar for indexing, on a terminal only."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from foreknow.render.shared.text import visible_lines

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY = 0.3  # seconds; a quick refresh shows nothing, and does not pay for loading rich


class ProgressBar:
    """A `Progress` callback that draws a bar on standard error. Use it as a context manager."""

    def __init__(self) -> None:
        self._next_draw = time.monotonic() + _DELAY if sys.stderr and sys.stderr.isatty() else float("inf")
        self._display: Progress | None = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.stop()

    def __call__(self, description: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + 0.1
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            # No refresh thread: worker processes are forked while the bar is shown.
            self._display = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._display.add_task(description)
            self._display.start()
        self._display.update(
            self._display.task_ids[0], description=description, completed=done, total=total, refresh=True
        )


def print_progress(line: str) -> None:
    """Prints a line of progress, if standard error is a terminal."""
    with suppress(OSError, ValueError):
        if sys.stderr and sys.stderr.isatty():
            print(visible_lines(line), file=sys.stderr, flush=True)
