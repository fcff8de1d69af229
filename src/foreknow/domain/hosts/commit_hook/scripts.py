"""The shell code that runs the commit check, and the editor that puts it into a hook script."""

import os
import re

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing import blocks
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone

PRE_COMMIT, COMMIT_MSG = "pre-commit", "commit-msg"
# pre-commit reads the first line itself on Windows, where it finds a shell by name only.
SHEBANG = "#!/usr/bin/env sh\n" if os.name == "nt" else "#!/bin/sh\n"

_SHELL = re.compile(r"#!.*[/ ](?:ba|da|z|k|a)?sh(?:\.exe)?(?:\s|$)")
_RUNS_CHECK = re.compile(r"^[^#\n]*?(?:^|[;&|(/]|\b(?:then|exec|run|uvx))\s*forgot(?:\s+(?:check\b|[-|&;])|\s*$)", re.M)
# A program in another language may use the shell only to find its interpreter, which then reads the same file.
_RESTARTS_ITSELF = re.compile(r"^[^(\n]*\bexec\b[^(\n]*\$\{?0\b(?!%)", re.MULTILINE)
# Up to husky 8, this line starts the whole script again, and honours HUSKY=0.
_PREAMBLE = re.compile(r"(?:#!.*\n?)?(?:(?:\s*#.*\n)*\s*(?:\.|source) .*husky\.sh.*\n?)?")
_SAFE_TO_RUN_TWICE = re.compile(r"(?:[ \t]*(?:#.*|(?:set|export) [^;&|(`\n]*)?\r?\n)*")
_DETECTS_SOURCING = re.compile(
    r"\breturn(?: 0)? +[2&]?>|#BASH_SOURCE|BASH_SOURCE\[[^0]|BASH_LINENO|FUNCNAME|\bcaller\b|(?i:zsh_eval_context)|\$\$"
)


def check_line(on_finding: str = "exit 1") -> str:
    """A shell line that runs the check, and `on_finding` if it exits 1.

    Python also exits 1 when it cannot start forgot, so `--version` must work for that status to count.
    """
    is_no_finding = "[ $? -ne 1 ] || ! forgot --version >/dev/null 2>&1"
    return f"if command -v forgot >/dev/null 2>&1; then forgot check || {is_no_finding} || {on_finding}; fi"


def unless_in(hook: str, line: str) -> str:
    """A shell line that runs `line` unless the script at `hook` (a shell word) has a block of ours."""
    return f"case $(cat {hook} 2>/dev/null) in *{blocks.BEGIN}*) ;; *) {line} ;; esac"


LINE = check_line()
FORMER_LINE = "if command -v forgot >/dev/null 2>&1; then forgot check || [ $? -ne 1 ] || exit 1; fi"  # of 0.1.0
LINE_AFTER_MESSAGE = check_line(
    '{ echo "  Your message is kept in $(git rev-parse --git-path COMMIT_EDITMSG)" >&2; exit 1; }'
)
# pre-commit and prek rename the hook that they find, and run it before their own.
LINE_UNLESS_DISPLACED = f'case "$0" in *.legacy) ;; *) {LINE} ;; esac'
FALLBACK = f"""\
# Runs the commit check after a hook manager's jobs, unless pre-commit has run it. `git merge` names another file.
if [ "${{1##*/}}" = COMMIT_EDITMSG ] && [ "${{LEFTHOOK-}}" != 0 ]; then
  {unless_in('"$(dirname "$0")/pre-commit"', LINE_AFTER_MESSAGE)}
fi"""

# Sourcing keeps the current interpreter and options, which under husky differ from those of the script's first line.
_SOURCED = '(export FOREKNOW_HOOK_IN="$PWD"; . "$0")'
_STARTED = 'FOREKNOW_HOOK_IN="$PWD" "$0" "$@"'


def _after_the_rest(line: str, rest: str) -> str:
    """Code for the top of a script that runs the rest of it, and then `line`.

    At the script's end, `line` would never run after an `exit` or an `exec`, and would hide the last status.
    """
    return f"""\
# Runs the commands below this block, which may stage files, and then the commit check. Put none above it.
if [ "${{FOREKNOW_HOOK_IN-}}" != "$PWD" ]; then
  {rest}
  foreknow_status=$?
  [ "$foreknow_status" -eq 0 ] || exit "$foreknow_status"
  {line}
  exit 0
fi"""


_IN_PLACE = [blocks.with_hash_markers(line).split() for line in (FORMER_LINE, LINE, LINE_UNLESS_DISPLACED)]
_AT_THE_TOP = [
    blocks.with_hash_markers(_after_the_rest(line, rest)).split()
    for line in (LINE, LINE_UNLESS_DISPLACED)
    for rest in (_SOURCED, _STARTED)
]


def aside_name(hook: str) -> str:
    """What a hook is renamed to when ours takes its place."""
    return f"{hook.partition('.')[0]}.before-foreknow"


def handover_script(hook: str) -> str:
    """A script that only starts the hook that was moved aside."""
    return f'{SHEBANG}theirs="$(dirname "$0")/{aside_name(hook)}"\nif [ -x "$theirs" ]; then exec "$theirs" "$@"; fi\n'


def is_shell(text: str) -> bool:
    """Whether the text is a shell script. Git also gives a script without a `#!` line to the shell."""
    return (not text.startswith("#!") or bool(_SHELL.match(text))) and not _RESTARTS_ITSELF.search(_user_part(text))


def runs_the_check(text: str) -> bool:
    return bool(_RUNS_CHECK.search(text))


def user_runs_the_check(text: str) -> bool:
    """Whether the user starts the check in a way of their own, in our block or outside it."""
    return runs_the_check(_user_part(text))


def _user_part(text: str) -> str:
    """The script without our block, unless that was edited or its markers are damaged."""
    try:
        span = blocks.find(text)
    except LeftAlone:
        return text
    known = (*_IN_PLACE, *_AT_THE_TOP, blocks.with_hash_markers(FALLBACK).split())
    return blocks.remove(text) if span and text[span.start : span.end].split() in known else text


class ShellBlock(NamedTuple):
    """Our block at the top of a hook script. Nothing is added if the user already runs the check."""

    line: str = LINE
    runs_last: bool = True  # after the rest of the script
    is_executed: bool = True  # else a manager gives the script to a shell of its choice

    def add(self, text: str) -> str:
        if user_runs_the_check(text):
            return text
        if not is_shell(text):
            raise LeftAlone("it is not a shell script")
        span, rest = blocks.find(text), blocks.remove(text) or SHEBANG
        top = preamble.end() if (preamble := _PREAMBLE.match(rest)) else 0
        offset = min(span.start, len(rest)) if span else top
        if span and not _SAFE_TO_RUN_TWICE.fullmatch(rest[top:offset]):
            if text[span.start : span.end].split() in _IN_PLACE:  # the user has moved it below their own commands
                return blocks.insert(rest, offset, blocks.with_hash_markers(self.line))
            offset = top
        is_executed = self.is_executed and "husky.sh" not in rest[:top]
        start = _STARTED if is_executed and _DETECTS_SOURCING.search(rest) else _SOURCED
        lines = _after_the_rest(self.line, start) if self.runs_last else self.line
        return blocks.insert(rest, offset, blocks.with_hash_markers(lines))

    def remove(self, text: str) -> str:
        edited = blocks.remove(text)
        return "" if edited != text and edited == SHEBANG else edited

    def by_hand(self) -> str:
        return blocks.with_hash_markers(self.line)
