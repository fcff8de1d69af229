"""The task argument of `forge substrate`, `preflight`, `route` and other commands, and how its text is read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import Option
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.shared.project import Project, open_project
from foreknow.usecases.task.preflight import LONGEST_TASK

TASK = Option("task", "what you want done; `-` reads it from standard input", metavar="TASK", nargs="+")


@contextmanager
def open_task(folder: str, words: list[str], is_stored: bool = False) -> Iterator[tuple[Project, str]]:
    """Yields the project and the task's text. A progress bar shows any indexing that the block does."""
    task = read_text_argument(words, is_stored)
    with ProgressBar() as bar:
        yield open_project(folder, bar), task


def read_text_argument(words: list[str], is_stored: bool = True) -> str:
    """The words joined by spaces, or standard input if the only word is `-`.

    Text that is only asked about, and not stored, is decoded in the quick way of source files.
    """
    if words != ["-"]:
        return os.fsencode(" ".join(words)).decode("utf-8", "replace")
    if sys.stdin is None:
        raise UsageError("the task is `-`, but standard input is closed")
    # No encoding takes more than four bytes for a character, so this much is enough to tell a task that is too long.
    data = sys.stdin.buffer.read(4 * LONGEST_TASK + 8)
    text = textfile.as_saved(data).text if is_stored else textfile.decode_verbatim(data)
    # A terminal's log may hold NUL bytes, and is text all the same.
    return text.replace("\0", " ").replace("\r\n", "\n")
