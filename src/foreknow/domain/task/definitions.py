"""Ranks the definitions in one file by how likely a task is to edit them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import accumulate, count
from math import sqrt
from operator import add

from foreknow.domain.task.query import TaskQuery
from foreknow.graph.parse.facts import CALLABLES, Symbol, container_of, simple_name
from foreknow.search import terms

_MOST_DEFINITIONS = 3
_MOST_WORDS = 14
_MOST_HITS = 60  # occurrences of a word to look at; one that has more says little about where to edit
_IN_NAME, _WHOLE_NAME, _OF_CONTAINER, _POINTED_AT = 1.5, 1.5, 0.4, 8.0
_NOT_CALLABLE = 0.5  # most edits are inside a function
_CLOSE_TO_BEST = 0.55


def likely_definitions(
    symbols: Sequence[Symbol],
    lines: Sequence[str],
    query: TaskQuery,
    matches: Mapping[str, float],
    pointed_at: Mapping[str, float],
) -> list[Symbol]:
    """Returns the few likeliest definitions, best first, of which none contains another.

    `matches` scores the task's terms that the file contains. `pointed_at` scores the definitions that the task names or
    that are in its stack traces.
    """
    weights = {term: value * query.weights[term] for term, value in matches.items()}
    body_scores = _score_bodies(symbols, lines, query, weights)
    name_scores = {name: _POINTED_AT * share for name, share in pointed_at.items()}
    for name in _names_with_a_term(symbols, weights):
        name_scores[name] = name_scores.get(name, 0) + _score_name(name, weights)

    def score(symbol: Symbol) -> float:
        value = name_scores.get(symbol.qualname, 0) + body_scores.get(symbol, 0)
        value += _OF_CONTAINER * min(value, name_scores.get(container_of(symbol.qualname), 0))
        return value * (1 if symbol.kind in CALLABLES else _NOT_CALLABLE)

    ranked = sorted(((score(symbol), symbol) for symbol in symbols), key=lambda pair: -pair[0])
    chosen: list[Symbol] = []
    for value, symbol in ranked:
        if len(chosen) == _MOST_DEFINITIONS or not value or value < _CLOSE_TO_BEST * ranked[0][0]:
            break
        if all(symbol.end < other.line or other.end < symbol.line for other in chosen):
            chosen.append(symbol)
    return chosen


def _names_with_a_term(symbols: Sequence[Symbol], weights: Mapping[str, float]) -> set[str]:
    """Returns the names that contain a stem of the task. This cheap filter spares splitting every name into words."""
    names = {symbol.qualname: simple_name(symbol.qualname).lower() for symbol in symbols}
    stems = [term[1:] for term in weights if term[0] == terms.DEFINED_WORD]
    return {qualname for stem in stems for qualname, name in names.items() if stem in name}


def _score_name(qualname: str, weights: Mapping[str, float]) -> float:
    pieces = terms.stems(simple_name(qualname))
    shared = sum(weights.get(terms.WORD + piece, 0) for piece in dict.fromkeys(pieces))
    if not shared:
        return 0
    whole = weights.get(terms.DEFINED + "".join(pieces), 0)
    return _IN_NAME * shared / sqrt(len(pieces)) + _WHOLE_NAME * whole


def _score_bodies(
    symbols: Sequence[Symbol], lines: Sequence[str], query: TaskQuery, weights: Mapping[str, float]
) -> dict[Symbol, float]:
    """Scores definitions by the task's best terms.

    Each term's weight is shared by the innermost ones that contain it.
    """
    text = "\n".join(lines).lower()
    starts = list(map(add, accumulate(map(len, text.split("\n")), initial=0), count()))  # `count` adds the newlines
    owners: list[Symbol | None] = [None] * (len(starts) + 1)
    for symbol in sorted(symbols, key=lambda symbol: symbol.line - symbol.end):
        owners[symbol.line : symbol.end + 1] = [symbol] * len(owners[symbol.line : symbol.end + 1])
    needles = {
        (query.spellings[term].lower() if term[0] == terms.NAME else term[1:]): weight
        for term, weight in sorted(weights.items(), key=lambda pair: (pair[1], pair[0]))
        if term[0] in (terms.NAME, terms.WORD, terms.PHRASE) and len(term) > 3
    }
    scores: dict[Symbol, float] = defaultdict(float)
    for needle in nlargest(_MOST_WORDS, needles, key=needles.__getitem__):
        containing = {owners[bisect_right(starts, offset)] for offset in _offsets_of(text, needle)}
        for owner in containing:
            if owner:
                scores[owner] += needles[needle] / len(containing) ** 0.3
    return scores


def _offsets_of(text: str, needle: str) -> Iterator[int]:
    offset = -1
    for _ in range(_MOST_HITS):
        if (offset := text.find(needle, offset + 1)) < 0:
            return
        yield offset
