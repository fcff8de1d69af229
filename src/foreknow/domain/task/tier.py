"""The cheapest tier of model that is likely to manage a task: where to start, until a check fails."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import log2
from typing import NamedTuple

from foreknow.domain.task import intent
from foreknow.domain.task.names import PAUSE, STOP, WORD, Reading, Token
from foreknow.domain.task.settings import Routing, Tier
from foreknow.domain.task.vocabulary import POLITE, PREPOSITIONS, VERBS

_MECHANICAL = r"\b(?:typos?|spelling|docstrings?|comments?|changelog|readme|whitespace|wording)\b"
_FURTHER_TOPIC = 0.13
_HARD_TOPIC = 0.4  # the score of algorithms; a change that is only wide has less
_SHORT_TASK = 30
# Size and reach alone never buy the top tier.
_AT_MOST_BY_SIZE = 0.75


class Signals(NamedTuple):
    files: int  # that the task is expected to edit
    folders: int  # that hold those
    fanout: int  # other files, tests aside, that use what it edits directly
    words: int
    ambiguity: float


class Route(NamedTuple):
    tier: Tier
    score: float
    repo_score: float
    signals: Signals
    reasons: list[str]
    is_hard: bool  # by its topic


def choose(kind: str, reading: Reading, signals: Signals, rules: Routing) -> Route:
    """`kind` is the task's intent."""
    text = " ".join(reading.words)
    is_mechanical = len(reading.words) <= _SHORT_TASK and all(re.search(_MECHANICAL, one) for one in _orders(reading))
    by_size = _by_size(signals, rules.weights) if kind == intent.EDIT and not is_mechanical else {}
    repo_score = min(_AT_MOST_BY_SIZE, sum(by_size.values(), 0.0))
    by_topic = {} if is_mechanical or kind in (intent.REPLY, intent.COMMAND) else _by_topic(text, rules)
    topic_score = max(by_topic.values(), default=0.0) + _FURTHER_TOPIC * max(0, len(by_topic) - 1)
    score = round(min(1.0, max(repo_score, topic_score)), 2)
    weights = by_size | by_topic
    reasons = sorted(weights, key=lambda reason: -weights[reason])
    if not reasons:
        plain = "a change of wording" if is_mechanical else "nothing points to a wide or hard change"
        reasons = [plain if kind == intent.EDIT else f"a {kind}, which asks for no edit"]
    is_hard = any(least >= _HARD_TOPIC for least in by_topic.values())
    return Route(tier_at(score, rules.tiers), score, round(repo_score, 2), signals, reasons, is_hard)


def _orders(reading: Reading) -> list[str]:
    """The words of each clause that starts with a verb, with all that follows up to the next."""
    found: list[list[str]] = [[]]
    for before, token in pairwise([Token(WORD, ""), *reading.tokens]):
        starts_clause = before.kind in (STOP, PAUSE) or before.text.lower() in ("and", "also", "then", "plus")
        if token.kind == WORD:
            found += [[]] if starts_clause and token.text.lower() in VERBS else []
            found[-1].append(token.text.lower())
    # What comes before the first verb may only say where.
    is_aside = len(found) > 1 and set(found[0][:1]) <= PREPOSITIONS | POLITE
    return [" ".join(words) for words in found[is_aside:]]


def tier_at(score: float, tiers: Sequence[Tier]) -> Tier:
    return next((tier for tier in tiers if score < tier.below), tiers[-1])


def _by_size(signals: Signals, weights: Mapping[str, float]) -> dict[str, float]:
    """Each part grows with the logarithm: the tenth file adds less than the second."""
    parts = {
        f"it edits {signals.files} files": weights["files"] * log2(max(1, signals.files)),
        f"they lie in {signals.folders} folders": weights["folders"] * log2(max(1, signals.folders)),
        f"{signals.fanout} other files use what it edits": weights["fanout"] * log2(max(1, signals.fanout)),
        f"it takes {signals.words} words to describe": weights["words"] * log2(max(1, signals.words / _SHORT_TASK)),
    }
    return {reason: min(weight, 0.35) for reason, weight in parts.items() if weight > 0}


def _by_topic(text: str, rules: Routing) -> dict[str, float]:
    matches = ((name, first_among(topic.words, text), topic.score) for name, topic in rules.signals.items())
    return {f'{name} ("{match}")': score for name, match, score in matches if match}


def first_among(phrases: Iterable[str], text: str) -> str:
    """The first phrase that the text, in lower case, holds as whole words. A plural counts, and `-` is a space."""
    spaced = f" {text.replace('-', ' ')} "
    forms = (f"{phrase.lower().replace('-', ' ')}{end}" for phrase in phrases for end in ("", "s"))
    return next((form for form in forms if f" {form} " in spaced), "")
