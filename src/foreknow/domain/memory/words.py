"""The search terms under which claims are indexed. A term's first letter gives its type."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from foreknow.domain.memory.claims import ARTIFACT
from foreknow.domain.memory.lines import CLAIM, Record
from foreknow.domain.task import vocabulary
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms

WORD = "w"  # a stem in the claim's text, or in the name of a pinned file or definition
PATH, SYMBOL, PLACE, HASH = "p", "s", "l", "h"  # a pin's path, symbol, both together, and hash
KIND = "k"
MINTED = "m"  # a stem in the description of minted code

_LONGEST_TOKEN = 60
_UNSPACED = "\u2e80"  # scripts from this code point on have no spaces, so character pairs serve as words
_EDIT_VERBS = "change update modify edit adjust remove refactor improve always never"
_GENERIC = frozenset(
    map(terms.stem, vocabulary.BROAD | vocabulary.CREATING | vocabulary.REPORTING | {*_EDIT_VERBS.split()})
)


def stems_of(text: str) -> list[str]:
    """The distinct stems of a text, in order, without stop words. A compound name also counts whole."""
    return list(dict.fromkeys(chain.from_iterable(map(_token_stems, re.findall(r"\w+", text)))))


@lru_cache(maxsize=1 << 16)
def _token_stems(token: str) -> tuple[str, ...]:
    if not token.isascii() and max(token) >= _UNSPACED:
        return tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
    if len(token) > _LONGEST_TOKEN or token.lower() in vocabulary.GRAMMAR:
        return ()
    if not token.isascii() or (token.isalpha() and token[1:].islower()):
        return (terms.stem(terms.folded(token)),)
    pieces = [terms.stem(piece) for piece in terms.pieces(token) if piece not in vocabulary.GRAMMAR]
    return tuple(filter(None, (*pieces, terms.stem(terms.folded(token)))))


def keywords_of(text: str) -> list[str]:
    """The stems that show what a text is about: `stems_of` without generic words such as "change"."""
    return [word for word in stems_of(text) if word not in _GENERIC and len(word) > 1]


def index_terms(record: Record) -> set[str]:
    """The terms under which a record is indexed."""
    return set(_terms(record))


def _terms(record: Record) -> Iterator[str]:
    texts = []
    for pin in record.get("pins", ()):
        yield PATH + pin["path"]
        yield PLACE + ":".join(filter(None, (pin["path"], pin["symbol"])))
        yield from {SYMBOL + name for name in (pin["symbol"], simple_name(pin["symbol"])) if name}
        yield from [HASH + pin["hash"]] * bool(pin["hash"])
        texts += [pin["path"].rpartition("/")[2], pin["symbol"]]
    if record["type"] == CLAIM:
        body = record["body"]
        yield KIND + record["kind"]
        yield from (MINTED + word for word in stems_of(body["text"] * (record["kind"] == ARTIFACT)))
        texts += [body["text"], body.get("name", ""), record.get("note", ""), *record["scope"]["symbols"]]
    yield from (WORD + word for word in stems_of(" ".join(texts)))
