"""The commit check as lines of a shell script."""

import os
import re
from typing import NamedTuple

from foreknow.hosts import blocks
from foreknow.hosts.pieces import LeftAlone

# Only status 1 is a finding. A program that is absent, or cannot start, must not stop a commit.
LINE = "if command -v forgot >/dev/null 2>&1; then forgot check || [ $? -ne 1 ] || exit 1; fi"
# pre-commit reads the first line itself on Windows, where it finds a shell by name only.
SHEBANG = "#!/usr/bin/env sh\n" if os.name == "nt" else "#!/bin/sh\n"
ASIDE = "pre-commit.before-foreknow"
HAND_OVER = f'theirs="$(dirname "$0")/{ASIDE}"\nif [ -x "$theirs" ]; then exec "$theirs" "$@"; fi\n'

_SHELL = re.compile(r"#!.*[/ ](?:ba|da|z|k|a)?sh(?:\.exe)?(?:\s|$)")
_RUNS_IT = re.compile(r"^[^#\n]*?(?:^|[;&|(/]|\b(?:then|exec|run|uvx))\s*forgot(?:\s+(?:check\b|[-|&;])|\s*$)", re.M)
# A program in another language may use the shell only to find its interpreter, which then reads the same file.
_RESTARTS_ITSELF = re.compile(r"^[^(\n]*\bexec\b[^(\n]*\$\{?0\b(?!%)", re.MULTILINE)
# Up to husky 8, this line starts the whole script again, and honours HUSKY=0.
_PREAMBLE = re.compile(r"(?:#!.*\n?)?(?:(?:\s*#.*\n)*\s*(?:\.|source) .*husky\.sh.*\n?)?")


def is_shell(text: str) -> bool:
    """Git gives a script without a first line to the shell too."""
    return (not text.startswith("#!") or bool(_SHELL.match(text))) and not _RESTARTS_ITSELF.search(text)


def runs_the_check(text: str) -> bool:
    return bool(_RUNS_IT.search(text))


class ShellBlock(NamedTuple):
    """It goes first. Added last, it would hide the status of the script's own last command, or follow an `exec`."""

    opening: str = SHEBANG  # of a new file

    def add(self, text: str) -> str:
        if runs_the_check(text):
            return text
        if not is_shell(text):
            raise LeftAlone("it is not a shell script")
        text = blocks.taken_out(text) or self.opening
        return blocks.put_at(text, found.end() if (found := _PREAMBLE.match(text)) else 0, self.by_hand())

    def remove(self, text: str) -> str:
        edited = blocks.taken_out(text)
        return "" if edited != text and edited == self.opening else edited

    def by_hand(self) -> str:
        return blocks.commented(LINE)
