"""The commit check as lines of a shell script."""

import os
import re
from typing import NamedTuple

from foreknow.domain.hosts import blocks
from foreknow.domain.hosts.reversible_edits import LeftAlone

PRE_COMMIT, COMMIT_MSG = "pre-commit", "commit-msg"
# pre-commit reads the first line itself on Windows, where it finds a shell by name only.
SHEBANG = "#!/usr/bin/env sh\n" if os.name == "nt" else "#!/bin/sh\n"

_SHELL = re.compile(r"#!.*[/ ](?:ba|da|z|k|a)?sh(?:\.exe)?(?:\s|$)")
_RUNS_IT = re.compile(r"^[^#\n]*?(?:^|[;&|(/]|\b(?:then|exec|run|uvx))\s*forgot(?:\s+(?:check\b|[-|&;])|\s*$)", re.M)
# A program in another language may use the shell only to find its interpreter, which then reads the same file.
_RESTARTS_ITSELF = re.compile(r"^[^(\n]*\bexec\b[^(\n]*\$\{?0\b(?!%)", re.MULTILINE)
# Up to husky 8, this line starts the whole script again, and honours HUSKY=0.
_PREAMBLE = re.compile(r"(?:#!.*\n?)?(?:(?:\s*#.*\n)*\s*(?:\.|source) .*husky\.sh.*\n?)?")
_HARMLESS_TWICE = re.compile(r"(?:[ \t]*(?:#.*|(?:set|export) [^;&|(`\n]*)?\r?\n)*")
_NOTICES_SOURCING = re.compile(
    r"\breturn(?: 0)? +[2&]?>|#BASH_SOURCE|BASH_SOURCE\[[^0]|BASH_LINENO|FUNCNAME|\bcaller\b|(?i:zsh_eval_context)|\$\$"
)


def check_line(on_finding: str = "exit 1") -> str:
    """Only status 1 is a finding. Python exits with it too when it cannot start forgot, which `--version` shows."""
    is_no_finding = "[ $? -ne 1 ] || ! forgot --version >/dev/null 2>&1"
    return f"if command -v forgot >/dev/null 2>&1; then forgot check || {is_no_finding} || {on_finding}; fi"


def unless_in(hook: str, line: str) -> str:
    """Runs `line` unless the file that the shell word `hook` names has a block of ours."""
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

# To source the script keeps its interpreter and options, which under husky are not those of its first line.
_SOURCED = '(export FOREKNOW_HOOK_IN="$PWD"; . "$0")'
_STARTED = 'FOREKNOW_HOOK_IN="$PWD" "$0" "$@"'


def _after_the_rest(line: str, rest: str) -> str:
    """Lines at the script's end would never run after an `exit` or an `exec`, and would hide its last status."""
    return f"""\
# Runs the commands below this block, which may stage files, and then the commit check. Put none above it.
if [ "${{FOREKNOW_HOOK_IN-}}" != "$PWD" ]; then
  {rest}
  foreknow_status=$?
  [ "$foreknow_status" -eq 0 ] || exit "$foreknow_status"
  {line}
  exit 0
fi"""


_IN_PLACE = [blocks.commented(line).split() for line in (FORMER_LINE, LINE, LINE_UNLESS_DISPLACED)]
_AT_THE_TOP = [
    blocks.commented(_after_the_rest(line, rest)).split()
    for line in (LINE, LINE_UNLESS_DISPLACED)
    for rest in (_SOURCED, _STARTED)
]


def aside_name(hook: str) -> str:
    """What a hook is renamed to when ours takes its place."""
    return f"{hook.partition('.')[0]}.before-foreknow"


def hand_over(hook: str) -> str:
    """A script that only starts the hook that was moved aside."""
    return f'{SHEBANG}theirs="$(dirname "$0")/{aside_name(hook)}"\nif [ -x "$theirs" ]; then exec "$theirs" "$@"; fi\n'


def is_shell(text: str) -> bool:
    """Git gives a script without a first line to the shell too."""
    return (not text.startswith("#!") or bool(_SHELL.match(text))) and not _RESTARTS_ITSELF.search(_own_part(text))


def runs_the_check(text: str) -> bool:
    return bool(_RUNS_IT.search(text))


def runs_it_by_choice(text: str) -> bool:
    """Whether the user starts the check in a way of their own, in our block or outside it."""
    return runs_the_check(_own_part(text))


def _own_part(text: str) -> str:
    """The script without our block, unless that was edited or its markers are damaged."""
    try:
        span = blocks.find(text)
    except LeftAlone:
        return text
    known = (*_IN_PLACE, *_AT_THE_TOP, blocks.commented(FALLBACK).split())
    return blocks.taken_out(text) if span and text[span.start : span.end].split() in known else text


class ShellBlock(NamedTuple):
    """The check, at the top of a script."""

    line: str = LINE
    runs_last: bool = True  # after the rest of the script
    is_executed: bool = True  # else a manager gives the script to a shell of its choice

    def add(self, text: str) -> str:
        if runs_it_by_choice(text):
            return text
        if not is_shell(text):
            raise LeftAlone("it is not a shell script")
        span, rest = blocks.find(text), blocks.taken_out(text) or SHEBANG
        top = found.end() if (found := _PREAMBLE.match(rest)) else 0
        at = min(span.start, len(rest)) if span else top
        if span and not _HARMLESS_TWICE.fullmatch(rest[top:at]):
            if text[span.start : span.end].split() in _IN_PLACE:  # the user has moved it below their own commands
                return blocks.put_at(rest, at, blocks.commented(self.line))
            at = top
        is_executed = self.is_executed and "husky.sh" not in rest[:top]
        start = _STARTED if is_executed and _NOTICES_SOURCING.search(rest) else _SOURCED
        lines = _after_the_rest(self.line, start) if self.runs_last else self.line
        return blocks.put_at(rest, at, blocks.commented(lines))

    def remove(self, text: str) -> str:
        edited = blocks.taken_out(text)
        return "" if edited != text and edited == SHEBANG else edited

    def by_hand(self) -> str:
        return blocks.commented(self.line)
