"""How much logic a source file has. Declarations, facades and vendored code name everything, and seldom hold the fault.

The measures are stored in the term index as the counts of three terms that no text can have.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping
from math import log1p, sqrt

from foreknow.search.postings import Posting

TERMS = _COMMENTS, _BRANCHES, _VENDORED = "#comments", "#branches", "#vendored"
FEATURES = ("comments", "branches", "density", "vendored")

_PER = 10_000  # characters
_SLASH_COMMENT = r"""(?s)/\*.*?(?:\*/|\Z)|//(?<![:"']//)[^\n]*"""
_HASH_COMMENT = r'''(?s)""".*?(?:"""|\Z)|#(?<!\S#)(?![{\[])[^\n]*'''
_BRANCH = r"[ \t(%{](?:if|elif|elsif|unless|for|foreach|while|case|when|match|catch|except|rescue)\b"


def profile_terms(path: str, text: str, is_vendored: bool) -> dict[str, int]:
    """Returns the percentage of comments, the branches in 10,000 characters, and a mark for vendored code."""
    code = re.sub(_HASH_COMMENT if path.endswith((".py", ".pyi", ".rb", ".sh")) else _SLASH_COMMENT, "", text)
    counts = {
        _COMMENTS: round(100 * (1 - (len(code) + 1) / (len(text) + 1))),
        _BRANCHES: round(_PER * len(re.findall(_BRANCH, code)) / (len(text) + 200)),
        _VENDORED: int(is_vendored),
    }
    return {term: count for term, count in counts.items() if count}


def profile_features(postings: Mapping[str, Posting], item: int, size: int) -> dict[str, float]:
    """Returns the features of the source file with this item number. `postings` are those of `TERMS`."""
    comments, branches, vendored = (_count(postings.get(term), item) for term in TERMS)
    return {
        "comments": comments / 100,
        "branches": log1p(branches * size / _PER),
        "density": sqrt(branches / 100),
        "vendored": vendored,
    }


def _count(posting: Posting | None, item: int) -> int:
    if posting is None:
        return 0
    index = bisect_left(posting.items, item)
    return posting.counts[index] if index < len(posting.items) and posting.items[index] == item else 0
