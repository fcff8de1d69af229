"""Scores how well a text matches a claim, the description of minted code, or a function."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import sqrt

from foreknow.domain.memory import words
from foreknow.domain.task import vocabulary
from foreknow.search import terms

TIERS = EXACT, NEAR, ADAPT, MISS = "exact", "near", "adapt", "miss"

_NEAR_FROM, _ADAPT_FROM = 0.8, 0.6
_LEAST_COSINE, _LEAST_COVERAGE = 1 / 3, 0.6
_NEGATIONS = frozenset({"not", "no", "never", "without", "non", "except", "t"})
_ASKING_FOR_CODE = frozenset(
    map(terms.stem, ["make", "create", "write", "implement", "function", "helper", "utility", "need"])
)
_SYNONYMS = [
    frozenset(map(terms.stem, group.split()))
    for group in (
        "remove strip delete drop clear",
        "get fetch retrieve obtain",
        "find search lookup locate",
        "calculate compute",
        "check validate verify test ensure",
        "convert turn transform",
        "build generate construct",
        "read load",
        "save store persist",
        "print show display",
        "string str text",
        "directory dir folder",
        "dictionary dict map mapping",
        "length len size",
        "parameter param argument arg",
        "configuration config settings",
    )
]


def compound_names(text: str) -> set[str]:
    """The stems of names such as `verify_token` or `verifyToken`, each taken whole as in `words.stems_of`."""
    return {terms.stem(terms.folded(token)) for token in terms.tokens(text) if len(terms.pieces(token)) > 1}


def similarity(task: Collection[str], claim: Collection[str]) -> float:
    """The cosine similarity of two sets of keywords, or 0 if they share no more than chance would explain."""
    if not (shared := sum(word in task for word in claim)):
        return 0.0
    cosine = shared / sqrt(len(task) * len(claim))
    # A long task has a low cosine with any short claim, but may still contain most of the claim's words.
    return cosine if cosine >= _LEAST_COSINE or (shared >= 3 and shared >= _LEAST_COVERAGE * len(claim)) else 0.0


def description_stems(description: str) -> list[str]:
    """The stems of a description that say what the code does, without words such as "write" and "function"."""
    stems = words.stems_of(re.sub(r"(?i)^\s*add (?=an? )", "", description))
    return [word for word in stems if word not in _ASKING_FOR_CODE] or stems


def match_tier(asked: str, minted: str) -> tuple[str, float]:
    """The reuse tier of two descriptions (exact, near, adapt or miss), and the Jaccard overlap of their words."""
    if _tokens(asked) == _tokens(minted):
        return EXACT, 1.0
    asked_words, minted_words = description_stems(asked), description_stems(minted)
    overlap = len({*asked_words} & {*minted_words}) / max(1, len({*asked_words, *minted_words}))
    if overlap >= _NEAR_FROM and not _may_be_opposite(asked, minted, asked_words, minted_words):
        return NEAR, overlap
    return ADAPT if overlap >= _ADAPT_FROM else MISS, overlap


def function_fit(weights: Mapping[str, float], name: str, head: str, body: str) -> float:
    """How well a function matches a description's weighted words, from 0 to 1. `head` is its signature and docs."""
    in_name, in_head, in_body = (_with_synonyms(words.stems_of(text)) for text in (name, head, body))
    shares = {word: 1.0 if word in in_name else 0.7 if word in in_head else 0.3 * (word in in_body) for word in weights}
    covered = sum(weights[word] * share for word, share in shares.items()) / sum(weights.values())
    name_words = [word for word in terms.stems(name.rpartition(".")[2]) if word not in vocabulary.GRAMMAR]
    # A description that contains all words of a long name is a strong match, whatever else it says.
    name_coverage = len(_with_synonyms(weights).intersection(name_words)) / (len(name_words) + 1)
    return 0.6 * covered + 0.4 * name_coverage * float(covered**0.3)


def _with_synonyms(stems: Iterable[str]) -> set[str]:
    given = set(stems)
    return given.union(*(group for group in _SYNONYMS if not group.isdisjoint(given)))


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+|[<>=+*/%&|^~]|-(?=\d)", text.casefold())


def _may_be_opposite(asked: str, minted: str, asked_words: Sequence[str], minted_words: Sequence[str]) -> bool:
    """Whether similar words may differ in meaning: "JSON to YAML" and "YAML to JSON", an added "not", `<` and `>`."""

    def negations_and_operators(text: str) -> set[str]:
        return {word for word in _tokens(text) if word in _NEGATIONS or not word.isidentifier()}

    order = (
        [word for word in asked_words if word in minted_words],
        [word for word in minted_words if word in asked_words],
    )
    return negations_and_operators(asked) != negations_and_operators(minted) or order[0] != order[1]
