"""How well a text fits a claim, a minted description or a function. Pure."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import sqrt

from foreknow.domain.memory import words
from foreknow.domain.task import vocabulary
from foreknow.search import terms

TIERS = EXACT, NEAR, ADAPT, MISS = "exact", "near", "adapt", "miss"

_NEAR_FROM, _ADAPT_FROM = 0.8, 0.6
_ALIKE, _COVERED = 1 / 3, 0.6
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
    """Those like `verify_token` or `verifyToken`, as `words.of_text` spells them whole."""
    return {terms.stem(terms.folded(token)) for token in terms.tokens(text) if len(terms.pieces(token)) > 1}


def likeness(task: Collection[str], claim: Collection[str]) -> float:
    """Of two sets of telling words; 0 unless they share more than chance would give them."""
    if not (shared := sum(word in task for word in claim)):
        return 0.0
    cosine = shared / sqrt(len(task) * len(claim))
    # A long report shares little of itself with any one sentence, but may hold most of that sentence.
    return cosine if cosine >= _ALIKE or (shared >= 3 and shared >= _COVERED * len(claim)) else 0.0


def described(description: str) -> list[str]:
    """The words that say what the code does."""
    said = words.of_text(re.sub(r"(?i)^\s*add (?=an? )", "", description))
    return [word for word in said if word not in _ASKING_FOR_CODE] or said


def tier(asked: str, minted: str) -> tuple[str, float]:
    """With the Jaccard overlap of their words."""
    if _spelled(asked) == _spelled(minted):
        return EXACT, 1.0
    mine, theirs = described(asked), described(minted)
    overlap = len({*mine} & {*theirs}) / max(1, len({*mine, *theirs}))
    if overlap >= _NEAR_FROM and not _may_be_opposite(asked, minted, mine, theirs):
        return NEAR, overlap
    return ADAPT if overlap >= _ADAPT_FROM else MISS, overlap


def fit(weights: Mapping[str, float], name: str, head: str, body: str) -> float:
    """How much of a description a function answers to. `head` is its signature with its documentation."""
    named, told, inside = (_with_synonyms(words.of_text(text)) for text in (name, head, body))
    shares = {word: 1.0 if word in named else 0.7 if word in told else 0.3 * (word in inside) for word in weights}
    covered = sum(weights[word] * share for word, share in shares.items()) / sum(weights.values())
    own = [word for word in terms.stems(name.rpartition(".")[2]) if word not in vocabulary.GRAMMAR]
    # A description that spells out a name of several words is a strong sign, however much else it says.
    spelt = len(_with_synonyms(weights).intersection(own)) / (len(own) + 1)
    return 0.6 * covered + 0.4 * spelt * float(covered**0.3)


def _with_synonyms(stems: Iterable[str]) -> set[str]:
    found = set(stems)
    return found.union(*(group for group in _SYNONYMS if not group.isdisjoint(found)))


def _spelled(text: str) -> list[str]:
    return re.findall(r"\w+|[<>=+*/%&|^~]|-(?=\d)", text.casefold())


def _may_be_opposite(asked: str, minted: str, mine: Sequence[str], theirs: Sequence[str]) -> bool:
    """The same words also say "JSON to YAML" and "YAML to JSON", "is sorted" and "is not sorted", or `<` and `>`."""

    def turning(text: str) -> set[str]:
        return {word for word in _spelled(text) if word in _NEGATIONS or not word.isidentifier()}

    order = [word for word in mine if word in theirs], [word for word in theirs if word in mine]
    return turning(asked) != turning(minted) or order[0] != order[1]
