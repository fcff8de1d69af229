"""A progress bar for indexing, on a terminal only."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.3  # seconds; a quick refresh shows nothing, and does not pay for loading rich


class Bar:
    """Use as a context manager, and pass it as the progress callback."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE if sys.stderr and sys.stderr.isatty() else float("inf")
        self._shown: Progress | None = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._shown.stop()

    def __call__(self, doing: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        if self._shown is None:
            from rich.console import Console
            from rich.progress import Progress

            # No refresh thread: worker processes are forked while the bar is shown.
            self._shown = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._shown.add_task(doing)
            self._shown.start()
        self._shown.update(self._shown.task_ids[0], description=doing, completed=done, total=total, refresh=True)
