"""The terms by which claims are found. A term's first letter says what it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from foreknow.domain.memory.claims import ARTIFACT
from foreknow.domain.memory.lines import CLAIM, Record
from foreknow.domain.task import vocabulary
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms

WORD = "w"  # a stem in the text, or in the name of what it is tied to
PATH, SYMBOL, PLACE, HASH = "p", "s", "l", "h"  # of a pin
KIND = "k"
MINTED = "m"  # a stem in the description of minted code

_LONGEST = 60
_UNSPACED = "\u2e80"  # scripts from here on put no space between words, so pairs of letters stand in for them
_ORDERS = "change update modify edit adjust remove refactor improve always never"
_IDLE = frozenset(map(terms.stem, vocabulary.BROAD | vocabulary.CREATING | vocabulary.REPORTING | {*_ORDERS.split()}))


def of_text(text: str) -> list[str]:
    """Distinct stems in order, without the words of grammar. A compound name also counts whole."""
    return list(dict.fromkeys(chain.from_iterable(map(_of_token, re.findall(r"\w+", text)))))


@lru_cache(maxsize=1 << 16)
def _of_token(token: str) -> tuple[str, ...]:
    if not token.isascii() and max(token) >= _UNSPACED:
        return tuple(token[at : at + 2] for at in range(max(1, len(token) - 1)))
    if len(token) > _LONGEST or token.lower() in vocabulary.GRAMMAR:
        return ()
    if not token.isascii() or (token.isalpha() and token[1:].islower()):
        return (terms.stem(terms.folded(token)),)
    pieces = [terms.stem(piece) for piece in terms.pieces(token) if piece not in vocabulary.GRAMMAR]
    return tuple(filter(None, (*pieces, terms.stem(terms.folded(token)))))


def telling(text: str) -> list[str]:
    """The stems that say what a text is about."""
    return [word for word in of_text(text) if word not in _IDLE and len(word) > 1]


def of_record(record: Record) -> set[str]:
    return set(_terms(record))


def _terms(record: Record) -> Iterator[str]:
    said = []
    for pin in record.get("pins", ()):
        yield PATH + pin["path"]
        yield PLACE + ":".join(filter(None, (pin["path"], pin["symbol"])))
        yield from {SYMBOL + name for name in (pin["symbol"], simple_name(pin["symbol"])) if name}
        yield from [HASH + pin["hash"]] * bool(pin["hash"])
        said += [pin["path"].rpartition("/")[2], pin["symbol"]]
    if record["type"] == CLAIM:
        body = record["body"]
        yield KIND + record["kind"]
        yield from (MINTED + word for word in of_text(body["text"] * (record["kind"] == ARTIFACT)))
        said += [body["text"], body.get("name", ""), record.get("note", ""), *record["scope"]["symbols"]]
    yield from (WORD + word for word in of_text(" ".join(said)))
