"""Whether a task is clear enough to start. It asks only on evidence: a missing target, a tie, or no stated end."""

from collections.abc import Mapping
from itertools import pairwise, takewhile
from math import exp
from typing import NamedTuple

from foreknow.domain.task import intent
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.grounding import ABSENT, DEFINED, MENTIONED, NEW, Grounding, Name
from foreknow.domain.task.names import LITERAL, PATH, STOP, SYMBOL, WORD, Reading
from foreknow.domain.task.questions import Gap, Questions

MOST_QUESTIONS = 3
# A longer text is a report, whose author also names their own code.
SHORT_TASK = 60

# Log-odds, set so that two details, or a name and one detail, are just enough.
_BASE = -1.4
_FIRST_DETAILS, _LATER_DETAILS, _MOST_DETAILS = 0.95, 0.45, 14
_ANCHOR = 1.0
_VAGUE, _MORE_VAGUE = -1.5, -0.7
_AT_MOST_WITHOUT_TARGET = 0.3
_AT_MOST_WITH_RIVALS = 0.5
_UNJUDGED = 0.75
_AT_MOST_WITHOUT_LEAD = 0.8  # where nothing is named, the rest is as sure as the likeliest file
_WEAKEST_LEAD, _FIRM_LEAD = 0.03, 0.3
_NO_PART = words.INTANGIBLE | words.CHECKED | words.ABOUT_PROSE
_EMPTY = words.GRAMMAR | words.BROAD | words.VAGUE | words.VERBS | words.POLITE


class ClarityVerdict(NamedTuple):
    intent: str
    completeness: float
    should_ask: bool
    is_unanchored: bool  # it asks, and nothing in the task is concrete
    vague: list[str]
    gaps: list[Gap]  # empty unless it asks
    reasons: list[str]

    @property
    def risk(self) -> str:
        return "high" if self.completeness < 0.45 else "medium" if self.completeness < 0.7 else "low"


def judge(reading: Reading, grounding: Grounding, threshold: float, questions: Mapping[str, str]) -> ClarityVerdict:
    kind = intent.of(reading)
    if kind != intent.EDIT:
        return ClarityVerdict(kind, 1.0, False, False, [], [], [f"a {kind}, which asks for no edit"])
    vague = _unanswered_vague_words(reading)
    anchors = _anchors(reading, grounding.names)
    stated = _completeness(len(details_in(reading.words)), len(anchors), len(vague))
    reasons = [*anchors, *(f'"{word}" names no end' for word in vague)]
    if is_foreign := _is_foreign(reading.words):
        stated = max(stated, _UNJUDGED)
        reasons.append("its wording is not judged, since it does not read as English")
    ask = Questions(questions)
    unfound = "" if is_foreign else _unfound(reading, grounding)
    lost = [
        *map(ask.about_absent, absent(reading, grounding.names)),
        *([ask.about_unfound(unfound)] if unfound else []),
    ]
    tied = [ask.about_rivals(name) for name in grounding.names if name.rivals]
    ceiling = _AT_MOST_WITHOUT_TARGET if lost else _AT_MOST_WITH_RIVALS if tied else _sureness(reading, grounding)
    if (completeness := min(stated, ceiling)) >= threshold:
        return ClarityVerdict(kind, completeness, False, False, vague, [], reasons or ["it describes the change"])
    gaps = [*lost, *tied]
    if stated < threshold:
        gaps = [*gaps[: MOST_QUESTIONS - 1], ask.about_outcome(reading, grounding, vague)]
    if not lost and not (gaps and any(name.places for name in grounding.names)):
        gaps.append(ask.about_place([path for path, chance in grounding.leads if chance >= _WEAKEST_LEAD]))
    gaps = gaps[:MOST_QUESTIONS]
    reasons = list(dict.fromkeys([*(gap.description for gap in gaps), *reasons]))
    return ClarityVerdict(kind, completeness, True, not anchors and stated < threshold, vague, gaps, reasons)


def details_in(said: list[str]) -> list[str]:
    """The words that say something of this task in particular."""
    return list(dict.fromkeys(word for word in said if word not in _EMPTY and len(word) > 1))


def _completeness(details: int, anchors: int, vague: int) -> float:
    odds = _BASE + _ANCHOR * anchors + _FIRST_DETAILS * min(details, 2)
    odds += _LATER_DETAILS * max(0, min(details, _MOST_DETAILS) - 2)
    odds += _VAGUE + _MORE_VAGUE * min(vague - 1, 2) if vague else 0
    return round(1 / (1 + exp(-odds)), 2)


def _anchors(reading: Reading, names: list[Name]) -> list[str]:
    """Each kind of concrete thing that the task holds."""
    written = [name for name in names if name.mention.kind != WORD and not name.mention.pasted]
    # "computeTax in math.js" is one place, however many names it takes.
    placed = {name.mention.text for name in written if name.status in (DEFINED, MENTIONED, ABSENT)}
    symbols = sum(name.mention.kind == SYMBOL for name in written if name.mention.text in placed)
    found = {
        "it names code of this repository": any(name.status in (DEFINED, MENTIONED) for name in written),
        "it names what to create": any(name.status == NEW for name in written),
        "it names what to use": symbols > 1 or any(name.mention.text not in placed for name in written),
        "it gives a value or a message": any(token.kind == LITERAL for token in reading.tokens),
        "it shows code or output": reading.has_paste,
        "its verb says what done means": not words.DEFINITE.isdisjoint(reading.words[:2]),
        "the last change says what to write": reading.words[:1] == ["update"] and "changelog" in reading.words[:3],
        "a check says what done means": "fix" in reading.words and not words.CHECKED.isdisjoint(reading.words[:5]),
    }
    return [reason for reason, holds in found.items() if holds]


def _unanswered_vague_words(reading: Reading) -> list[str]:
    """A vague word is answered by a later clause that says how: "speed it up by caching the pattern"."""
    open_words: list[str] = []
    says_how = False
    for token in reading.tokens:
        word = token.text.lower()
        if token.kind == WORD and word in words.VAGUE:
            open_words.append(word)
            says_how = False
        elif word in words.MEANS or (token.kind == STOP and word == ":"):
            says_how = True
        elif says_how and (token.kind in (SYMBOL, PATH, LITERAL) or (token.kind == WORD and word not in _EMPTY)):
            open_words.clear()
    return list(dict.fromkeys(open_words))[:5]


def _is_foreign(said: list[str]) -> bool:
    """Other languages borrow "bug" and "fix", and have their own "a" and "in", so one English word settles nothing."""
    english = sum(word in _EMPTY for word in said)
    other = sum(word in words.FOREIGN or not word.isascii() for word in said)
    return bool(said) and (not english or other >= english or (other > 1 and 2 * other >= english))


def absent(reading: Reading, names: list[Name]) -> list[Name]:
    if len(reading.words) > SHORT_TASK and any(name.places for name in names):
        return []
    return [name for name in names if name.status == ABSENT]


def _unfound(reading: Reading, grounding: Grounding) -> str:
    """What a task that names no code would edit, as "the payment gateway", if the repository has no such thing."""
    said = reading.words
    if any(name.status in (DEFINED, MENTIONED, ABSENT) for name in grounding.names) or reading.has_paste:
        return ""
    if not words.CREATING.isdisjoint(said[:2]) or words.EDITING.isdisjoint(said[:3]):
        return ""
    is_adrift = not grounding.leads or grounding.leads[0][1] < _FIRM_LEAD
    for at, (before, word) in reversed(list(enumerate(pairwise(said)))):
        if word in ("the", "our") and (before in words.PLACES or (is_adrift and before in words.EDITING)):
            phrase = list(takewhile(lambda one: one not in words.GRAMMAR, said[at + 2 : at + 5]))
            unknown = [one in grounding.unknown for one in details_in(phrase)]
            is_lost = any(unknown) and (is_adrift or all(unknown))
            # An object may as well be the fault, as in "fix the stutter in playback".
            if (
                is_lost
                and _NO_PART.isdisjoint(phrase)
                and (before in words.PLACES or at + 2 + len(phrase) == len(said))
            ):
                return " ".join(phrase[:2])
    return ""


def _sureness(reading: Reading, grounding: Grounding) -> float:
    if len(reading.words) <= SHORT_TASK and any(name.places or name.status == NEW for name in grounding.names):
        return 1.0
    best = grounding.leads[0][1] if grounding.leads else 0
    return round(_AT_MOST_WITHOUT_LEAD + (1 - _AT_MOST_WITHOUT_LEAD) * best, 2)
