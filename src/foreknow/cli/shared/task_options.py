"""The task that `forge substrate`, `preflight` and `route` take."""

import os
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import TypeVar

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import Option
from foreknow.render.shared.progress import Bar
from foreknow.usecases.shared.project import Project, open_project
from foreknow.usecases.task.preflight import LONGEST_TASK

Result = TypeVar("Result")

TASK = Option("task", "what you want done; `-` reads it from standard input", value="TASK", nargs="+")


def answer(use_case: Callable[[Project, str], Result], args: SimpleNamespace) -> Result:
    task = text_of(args.task)
    with Bar() as bar:
        return use_case(open_project(args.repo, bar), task)


def text_of(words: list[str]) -> str:
    if words != ["-"]:
        return os.fsencode(" ".join(words)).decode("utf-8", "replace")
    if sys.stdin is None:
        raise UsageError("the task is `-`, but standard input is closed")
    # No encoding takes more than four bytes for a character, so this much is enough to tell a task that is too long.
    data = sys.stdin.buffer.read(4 * LONGEST_TASK + 8)
    # A terminal's log may hold NUL bytes, and is text all the same.
    return textfile.as_saved(data).text.replace("\0", " ").replace("\r\n", "\n")
