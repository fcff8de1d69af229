"""Compares two functions by their tokens, whatever their own names and variables are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.comments import is_comment

LEAST_SIMILARITY = 0.85
_LEAST_TOKENS = 24
_NGRAM_LENGTH = 4  # tokens
_TOKEN = re.compile(r"""\w+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^\s\w;]""")
_DOCSTRING = re.compile(r'(?s)""".*?"""')
_KEYWORDS = frozenset(
    """if else elif for while in not and or is return raise throw try catch except finally break continue yield await
    new null nil None true false True False undefined self this switch case match range""".split()  # noqa: SIM905
)


class FunctionShape(NamedTuple):
    """A function as a bag of token n-grams, with its local names blanked."""

    ngrams: Counter[tuple[str, ...]]
    size: int


def function_shape(lines: Sequence[str], path: str) -> FunctionShape | None:
    """The fingerprint of a function's lines; None for one so short that it may be like another by chance."""
    code = "\n".join(line[:400] for line in lines if not is_comment(line, path) or '"""' in line)
    tokens = _TOKEN.findall(_DOCSTRING.sub("", code))
    if len(tokens) < _LEAST_TOKENS:
        return None
    # A name that is neither called nor a member is the function's own, and so is the first one that is called.
    own_name = next((token for token, after in pairwise(tokens) if after == "("), "")
    blanks: dict[str, str] = {}
    normalized = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        is_local = before != "." and after != "(" and token.isidentifier() and token not in _KEYWORDS
        is_own = token == own_name and before != "."
        normalized.append(blanks.setdefault(token, "_") if is_local or is_own else token.replace("'", '"'))
    ngrams = Counter(zip(*(normalized[start:] for start in range(_NGRAM_LENGTH)), strict=False))
    return FunctionShape(ngrams, ngrams.total())


def similarity(first: FunctionShape, second: FunctionShape) -> float:
    """The share of n-grams that two functions have in common, from 0 to 1."""
    return (first.ngrams & second.ngrams).total() / max(first.size, second.size)
