"""Builds command lines for the system's shell: sh, or cmd on Windows."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

_IS_WINDOWS = sys.platform == "win32"
_CMD_FLAGS = ["/d", "/e:on", "/v:off", "/s", "/c"]  # none of the user's settings; drop only the outer quotes


def command(line: str) -> list[str]:
    """The command that runs `line` in the shell."""
    return [_cmd(), *_CMD_FLAGS, line] if _IS_WINDOWS else ["/bin/sh", "-c", line]


def join(words: Sequence[str]) -> str:
    """A line from which the shell reads these words again."""
    return " ".join(map(_quote_for_cmd, words)) if _IS_WINDOWS else shlex.join(words)


def for_popen(argv: Sequence[str]) -> str | list[str]:
    """A command as `Popen` must get it. Raises ValueError for an argument that cmd cannot pass on.

    On Windows, `Popen` quotes a list for C's start-up code. cmd has other rules, and it also runs every batch file.
    """
    if _IS_WINDOWS and argv[0].lower().endswith((".bat", ".cmd")):
        if any("\n" in word or "\r" in word for word in argv):
            raise ValueError("a batch file takes no argument with a line break")
        argv = command(join(argv))
    if _IS_WINDOWS and list(argv[1:-1]) == _CMD_FLAGS:
        return f'"{argv[0]}" {" ".join(_CMD_FLAGS)} "{argv[-1]}"'
    return list(argv)


def _cmd() -> str:
    return os.environ.get("COMSPEC") or os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")


def _quote_for_cmd(word: str) -> str:
    """Uses quotes, not carets: a batch file reads its arguments a second time, when the carets are gone."""
    if re.fullmatch(r"[\w@+:./\\-]+", word, re.ASCII):
        return word
    quoted = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    # Quotes do not keep `%NAME%` from being expanded. An empty slice of a variable after each `%` does.
    return f'"{quoted.replace("%", "%%cd:~,%")}"'
