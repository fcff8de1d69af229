"""Finds the files that a command line names, in the words of sh, PowerShell or cmd."""

import os
import re

from foreknow.base import paths

_MAX_LENGTH = 20_000
_QUOTED_OR_BARE = r"""'([^'\n]*)'|"([^"\n]*)"|((?:[\\`] |[^\s'"<>|&;()=,`{}])+)"""
_BARE = r"""[^\s'"<>|&;()=,`]+"""
_CHANGES_FOLDER = frozenset({"cd", "pushd", "chdir", "set-location", "sl", "push-location"})
_RETURNS = frozenset({"popd", "pop-location"})
_RENAMES = frozenset({"rename-item", "rni", "ren", "rename"})  # their new name is beside the old one
_MOVES = _RENAMES | {"mv", "move-item", "mi", "move"}
_REMOVES = _MOVES | {"rm", "unlink", "remove-item", "ri", "del", "erase", "rd", "rmdir"}


def files_named_in(root: str, command: str, cwd: str) -> list[str]:
    """The repository's files among the words of a command, including those that it removed or moved away."""
    named: dict[str, None] = {}
    folders = [cwd]
    for step in re.split(r"&&|\|\||[;\n]", command[:_MAX_LENGTH].replace("\0", " ")):
        words = _words(step)
        words = words[words[:1] == ["git"] :]
        verb, operands = words[0].lower() if words else "", _operands(words[1:])
        if verb in _CHANGES_FOLDER and operands:
            folders.append(os.path.join(folders[-1], _as_path(operands[0], folders[-1])))
        elif verb in _RETURNS and folders[1:]:
            folders.pop()
        cwd = folders[-1]
        # A quoted script names its files inside the quotes.
        inner = [part for word in words for part in re.findall(_BARE, word)]
        names = [_as_path(word, cwd) for word in (operands if verb in _REMOVES else words + operands + inner)]
        if verb in _RENAMES and len(names) > 1:
            names[1] = os.path.join(os.path.dirname(names[0]), names[1])
        for name in dict.fromkeys(names):
            full = os.path.join(cwd, name)
            is_gone = verb in _REMOVES and "*" not in name and not os.path.lexists(full)
            if (is_gone or os.path.isfile(full)) and (path := paths.relative(root, name, cwd)):
                named[path] = None
    return list(named)


def _words(step: str) -> list[str]:
    found = re.findall(_QUOTED_OR_BARE, step)
    return [single or double or re.sub(r"[\\`] ", " ", bare) for single, double, bare in found]


def _operands(words: list[str]) -> list[str]:
    """The words without options such as `-f` and cmd's `/q`. Of PowerShell's `-Path:a.py`, the value stays."""
    values = (word.partition(":")[2] if word.startswith("-") else word for word in words)
    return [value for value in values if value and not re.fullmatch(r"/[A-Za-z]", value)]


def _as_path(word: str, cwd: str) -> str:
    """The word with `/` between folders. PowerShell takes a backslash for that on every system."""
    return word if "\\" not in word or os.path.lexists(os.path.join(cwd, word)) else word.replace("\\", "/")
