"""The marks of a half-written Python statement. This is no grammar: what it lets pass hides no name."""

import re
from keyword import kwlist

_WORDS = frozenset({*kwlist, "match", "case", "type", "print", "exec"})  # the last two for Python 2
_ENDINGS = tuple(_WORDS)
_OPERATORS = "-+/%&|^<>=~"
# One set comes first, which lets the search skip ahead.
_SLIP = re.compile(
    r"""[ $?`\\!=<>.]
    (?: (?<=\w[ ]) [ ]*+ (\w++)                           # a second word, which is a slip unless one is a keyword
      | (?<=[$?`\\]) | (?<=!)(?!=)                        # no part of Python
      | (?<==)[ ]+= | (?<=<<<|>>>|===)                    # a doubled sign, or the marks of a conflict
      | (?<=[A-Za-z_)]\.) [ ]*+ $ )                       # a member that is yet to be typed""",
    re.VERBOSE,
)
_NO_NUMBER = re.compile(r"[1-9]\d*+(?![eEjJ]|_\d|i[fns]|or|and|not)[A-Za-z_]")


def has_slip(flat: str, start: int, end: int) -> bool:
    if start >= end:
        return False
    if flat[end - 1] in _OPERATORS or (flat[start].isdigit() and _NO_NUMBER.match(flat, start)):
        return True
    for slip in _SLIP.finditer(flat, start, end):
        if not slip[1] or (slip[1] not in _WORDS and not flat.endswith(_ENDINGS, 0, slip.start())):
            return True
    return False
