"""Detects common Python syntax errors by regex. Those it misses do not affect the names found."""

import re
from keyword import kwlist

_KEYWORDS = frozenset({*kwlist, "match", "case", "type", "print", "exec"})  # the last two for Python 2
_KEYWORD_ENDINGS = tuple(_KEYWORDS)
_OPERATORS = "-+/%&|^<>=~"
# One set comes first, which lets the search skip ahead.
_SYNTAX_ERROR = re.compile(
    r"""[ $?`\\!=<>.]
    (?: (?<=\w[ ]) [ ]*+ (\w++)                           # a second word, an error unless one is a keyword
      | (?<=[$?`\\]) | (?<=!)(?!=)                        # not valid in Python
      | (?<==)[ ]+= | (?<=<<<|>>>|===)                    # a doubled sign, or the marks of a conflict
      | (?<=[A-Za-z_)]\.) [ ]*+ $ )                       # a member that is yet to be typed""",
    re.VERBOSE,
)
_MALFORMED_NUMBER = re.compile(r"[1-9]\d*+(?![eEjJ]|_\d|i[fns]|or|and|not)[A-Za-z_]")


def has_syntax_error(flat: str, start: int, end: int) -> bool:
    """Whether a statement in `PythonLayout.flat` looks half-written."""
    if start >= end:
        return False
    if flat[end - 1] in _OPERATORS or (flat[start].isdigit() and _MALFORMED_NUMBER.match(flat, start)):
        return True
    for error in _SYNTAX_ERROR.finditer(flat, start, end):
        if not error[1] or (error[1] not in _KEYWORDS and not flat.endswith(_KEYWORD_ENDINGS, 0, error.start())):
            return True
    return False
