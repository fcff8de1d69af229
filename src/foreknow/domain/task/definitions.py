"""Which of a file's definitions a task is most likely about."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import accumulate, count
from math import sqrt
from operator import add

from foreknow.domain.task.query import Query
from foreknow.graph.index import Symbol
from foreknow.graph.parse.facts import CALLABLES, container_of, simple_name
from foreknow.search import terms

_MOST = 3
_MOST_WORDS = 14
_MOST_HITS = 60  # a word that stands in more places points nowhere
_IN_NAME, _WHOLE_NAME, _OF_CONTAINER, _POINTED_AT = 1.5, 1.5, 0.4, 8.0
_NOT_CALLABLE = 0.5  # most edits are inside a function
_CLOSE_TO_BEST = 0.55


def likely(
    symbols: Sequence[Symbol],
    lines: Sequence[str],
    query: Query,
    matches: Mapping[str, float],
    pointed_at: Mapping[str, float],
) -> list[Symbol]:
    """Best first. `matches` has the task's terms that the file holds, and `pointed_at` what names and frames give."""
    weights = {term: value * query.weight(term) for term, value in matches.items()}
    in_body = _by_body(symbols, lines, query, weights)
    own = {name: _POINTED_AT * share for name, share in pointed_at.items()}
    for name in _with_a_word(symbols, weights):
        own[name] = own.get(name, 0) + _by_name(name, weights)

    def score(symbol: Symbol) -> float:
        value = own.get(symbol.qualname, 0) + in_body.get(symbol, 0)
        value += _OF_CONTAINER * min(value, own.get(container_of(symbol.qualname), 0))
        return value * (1 if symbol.kind in CALLABLES else _NOT_CALLABLE)

    ranked = sorted(((score(symbol), symbol) for symbol in symbols), key=lambda pair: -pair[0])
    chosen: list[Symbol] = []
    for value, symbol in ranked:
        if len(chosen) == _MOST or not value or value < _CLOSE_TO_BEST * ranked[0][0]:
            break
        if all(symbol.end < one.line or one.end < symbol.line for one in chosen):
            chosen.append(symbol)
    return chosen


def _with_a_word(symbols: Sequence[Symbol], weights: Mapping[str, float]) -> set[str]:
    """A stem is the start of its word, so this finds the few names that are worth taking apart."""
    names = {symbol.qualname: simple_name(symbol.qualname).lower() for symbol in symbols}
    stems = [term[1:] for term in weights if term[0] == terms.DEFINED_WORD]
    return {qualname for stem in stems for qualname, name in names.items() if stem in name}


def _by_name(qualname: str, weights: Mapping[str, float]) -> float:
    pieces = terms.stems(simple_name(qualname))
    shared = sum(weights.get(terms.WORD + piece, 0) for piece in dict.fromkeys(pieces))
    if not shared:
        return 0
    whole = weights.get(terms.DEFINED + "".join(pieces), 0)
    return _IN_NAME * shared / sqrt(len(pieces)) + _WHOLE_NAME * whole


def _by_body(
    symbols: Sequence[Symbol], lines: Sequence[str], query: Query, weights: Mapping[str, float]
) -> dict[Symbol, float]:
    """Each telling word is shared between the innermost definitions that hold it."""
    lower = "\n".join(lines).lower()
    starts = list(map(add, accumulate(map(len, lower.split("\n")), initial=0), count()))  # with the line ends
    owners: list[Symbol | None] = [None] * (len(starts) + 1)
    for symbol in sorted(symbols, key=lambda symbol: symbol.line - symbol.end):
        owners[symbol.line : symbol.end + 1] = [symbol] * len(owners[symbol.line : symbol.end + 1])
    needles = {
        (query.spellings[term[1:]].lower() if term[0] == terms.NAME else term[1:]): weight
        for term, weight in sorted(weights.items(), key=lambda pair: (pair[1], pair[0]))
        if term[0] in (terms.NAME, terms.WORD, terms.PHRASE) and len(term) > 3
    }
    scores: dict[Symbol, float] = defaultdict(float)
    for needle in nlargest(_MOST_WORDS, needles, key=needles.__getitem__):
        holders = {owners[bisect_right(starts, at)] for at in _hits(lower, needle)}
        for holder in holders:
            if holder:
                scores[holder] += needles[needle] / len(holders) ** 0.3
    return scores


def _hits(text: str, needle: str) -> Iterator[int]:
    at = -1
    for _ in range(_MOST_HITS):
        if (at := text.find(needle, at + 1)) < 0:
            return
        yield at
