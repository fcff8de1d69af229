"""Finds functions in the repository that may already do what a description asks for. They are not proven by tests."""

from collections import Counter
from math import log

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.memory import matching, words
from foreknow.domain.task import excerpts
from foreknow.graph.parse.facts import Symbol, simple_name
from foreknow.search import terms
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.task.name_lookup import is_product_code

_KINDS = ("function", "method", "macro", "class")
_MOST_WORDS = 16
_BY_NAME, _BY_FILE = 150, 8
_HEAD, _BODY = 6, 60  # lines
_LEAST_FIT, _CLOSE_TO_BEST = 0.3, 0.7


class ReuseCandidate(NamedTuple):
    symbol: Symbol
    fit: float


def find_candidates(code: CurrentCode, description: str, limit: int) -> list[ReuseCandidate]:
    """The definitions that best fit a description, best first. A `limit` of 0 means all."""
    compound_names = matching.compound_names(description)
    asked = [word for word in matching.description_stems(description) if word not in compound_names][:_MOST_WORDS]
    if not asked:
        return []
    by_word = {
        word: [symbol for symbol in code.graph.symbols_containing(word) if _is_candidate(symbol)] for word in asked
    }
    total = code.graph.count("symbols")
    weights = {word: log(2 + total / (10 + len(symbols))) for word, symbols in by_word.items()}
    by_name = Counter[Symbol]()
    for word, symbols in by_word.items():
        by_name.update(
            {symbol: weights[word] for symbol in symbols if word in terms.stems(simple_name(symbol.qualname))}
        )
    chosen = sorted(by_name, key=lambda symbol: (-by_name[symbol], len(symbol.qualname), symbol))[:_BY_NAME]
    chosen += [symbol for path in _files_about(code, description) for symbol in code.graph.symbols_in(path)]
    best: dict[tuple[str, str], ReuseCandidate] = {}
    for symbol in filter(_is_candidate, dict.fromkeys(chosen)):
        candidate = ReuseCandidate(symbol, _fit(code, symbol, weights))
        best[symbol[:2]] = max(best.get(symbol[:2], candidate), candidate, key=lambda entry: entry.fit)
    ranked = sorted(best.values(), key=lambda entry: (-entry.fit, entry.symbol))
    return [entry for entry in ranked if entry.fit >= max(_LEAST_FIT, _CLOSE_TO_BEST * ranked[0].fit)][: limit or None]


def _is_candidate(symbol: Symbol) -> bool:
    return symbol.kind in _KINDS and is_product_code(symbol.path) and not symbol.qualname.endswith("__")


def _files_about(code: CurrentCode, description: str) -> list[str]:
    """The files with the most of a description's words. This finds a function by its docs, if not by its name."""
    scores = Counter[str]()
    for word in list(dict.fromkeys(filter(words.stems_of, terms.tokens(description))))[:_MOST_WORDS]:
        files = code.graph.files_containing(word)
        scores.update(dict.fromkeys(filter(is_product_code, files), 1 / log(2 + len(files))))
    return sorted(scores, key=lambda path: (-scores[path], code.graph.size(path), path))[:_BY_FILE]


def _fit(code: CurrentCode, symbol: Symbol, weights: dict[str, float]) -> float:
    if not (source := code.source(symbol.path)):
        return 0.0
    start = excerpts.first_line(source.lines, symbol) - 1
    head, end = (min(symbol.end, symbol.line + most) for most in (_HEAD, _BODY))
    texts = ("\n".join(source.lines[start:head]), "\n".join(source.lines[head:end]))
    return matching.function_fit(weights, symbol.qualname, *texts)
