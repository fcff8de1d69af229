"""Scores a task's difficulty, and picks the cheapest model tier that is likely to manage it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import log2

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import intent
from foreknow.domain.task.names import PAUSE, STOP, WORD, ParsedTask, TaskToken
from foreknow.domain.task.settings import ModelTier, RouteSettings
from foreknow.domain.task.vocabulary import POLITE, PREPOSITIONS, VERBS

_MECHANICAL = r"\b(?:typos?|spelling|docstrings?|comments?|changelog|readme|whitespace|wording)\b"
_FURTHER_TOPIC = 0.13
_HARD_TOPIC = 0.4  # the score of the topic "algorithms"; "a sweeping change" is below it
_SHORT_TASK = 30
# Size and fan-out alone never lead to the top tier.
_AT_MOST_BY_SIZE = 0.75


class RouteSignals(NamedTuple):
    """Measures of a task's size."""

    files: int  # the number of probable ones in its change set
    folders: int  # the number that contain those files
    fanout: int  # other files, tests aside, that use what it edits directly
    words: int
    ambiguity: float


class ScoredRoute(NamedTuple):
    """A task's difficulty from 0 to 1, and the tier for it before the policy is applied."""

    tier: ModelTier
    score: float
    repo_score: float
    signals: RouteSignals
    reasons: list[str]
    is_hard: bool  # whether it is on a hard topic


def score_task(task_intent: str, parsed: ParsedTask, signals: RouteSignals, settings: RouteSettings) -> ScoredRoute:
    """Scores a task by its size or by its topic, whichever is higher.

    A short task that only changes wording scores 0.
    """
    text = " ".join(parsed.words)
    is_mechanical = len(parsed.words) <= _SHORT_TASK and all(
        re.search(_MECHANICAL, clause) for clause in _imperative_clauses(parsed)
    )
    by_size = _size_scores(signals, settings.weights) if task_intent == intent.EDIT and not is_mechanical else {}
    repo_score = min(_AT_MOST_BY_SIZE, sum(by_size.values(), 0.0))
    by_topic = {} if is_mechanical or task_intent in (intent.REPLY, intent.COMMAND) else _topic_scores(text, settings)
    topic_score = max(by_topic.values(), default=0.0) + _FURTHER_TOPIC * max(0, len(by_topic) - 1)
    score = round(min(1.0, max(repo_score, topic_score)), 2)
    weights = by_size | by_topic
    reasons = sorted(weights, key=lambda reason: -weights[reason])
    if not reasons:
        plain = "a change of wording" if is_mechanical else "nothing points to a wide or hard change"
        reasons = [plain if task_intent == intent.EDIT else f"a {task_intent}, which asks for no edit"]
    is_hard = any(least >= _HARD_TOPIC for least in by_topic.values())
    return ScoredRoute(tier_for_score(score, settings.tiers), score, round(repo_score, 2), signals, reasons, is_hard)


def _imperative_clauses(parsed: ParsedTask) -> list[str]:
    """Splits the task's words at each clause that starts with a verb."""
    clauses: list[list[str]] = [[]]
    for before, token in pairwise([TaskToken(WORD, ""), *parsed.tokens]):
        starts_clause = before.kind in (STOP, PAUSE) or before.text.lower() in ("and", "also", "then", "plus")
        if token.kind == WORD:
            clauses += [[]] if starts_clause and token.text.lower() in VERBS else []
            clauses[-1].append(token.text.lower())
    # The words before the first verb may only give a location, as in "in the README, fix the typo".
    has_preamble = len(clauses) > 1 and set(clauses[0][:1]) <= PREPOSITIONS | POLITE
    return [" ".join(words) for words in clauses[has_preamble:]]


def tier_for_score(score: float, tiers: Sequence[ModelTier]) -> ModelTier:
    return next((tier for tier in tiers if score < tier.below), tiers[-1])


def doublings(signals: RouteSignals) -> dict[str, float]:
    """Returns each measure of size as its number of doublings, so that the tenth file adds less than the second."""
    sizes = {"files": signals.files, "folders": signals.folders, "fanout": signals.fanout}
    return {name: log2(max(1, size)) for name, size in (sizes | {"words": signals.words / _SHORT_TASK}).items()}


def _size_scores(signals: RouteSignals, weights: Mapping[str, float]) -> dict[str, float]:
    """Returns the score for each measure of size, by reason."""
    reasons = {
        "files": f"it will likely change {signals.files} files",
        "folders": f"they lie in {signals.folders} folders",
        "fanout": f"{signals.fanout} other files use what it edits",
        "words": f"it takes {signals.words} words to describe",
    }
    parts = {reasons[name]: weights[name] * count for name, count in doublings(signals).items()}
    return {reason: min(weight, 0.35) for reason, weight in parts.items() if weight > 0}


def _topic_scores(text: str, settings: RouteSettings) -> dict[str, float]:
    matches = ((name, first_phrase_in(topic.words, text), topic.score) for name, topic in settings.signals.items())
    return {f'{name} ("{match}")': score for name, match, score in matches if match}


def first_phrase_in(phrases: Iterable[str], text: str) -> str:
    """Returns the first phrase that occurs as whole words in the lower-case text, or "".

    Plurals match; `-` is a space.
    """
    spaced = f" {text.replace('-', ' ')} "
    forms = (f"{phrase.lower().replace('-', ' ')}{end}" for phrase in phrases for end in ("", "s"))
    return next((form for form in forms if f" {form} " in spaced), "")
