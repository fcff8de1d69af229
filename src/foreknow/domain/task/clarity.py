"""Decides whether a task is clear enough to start, and which questions to ask if it is not.

It asks only on evidence: a missing target, an ambiguous name, or no stated outcome.
"""

from collections.abc import Mapping
from itertools import pairwise, takewhile
from math import exp

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import intent
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.grounding import ABSENT, DEFINED, MENTIONED, NEW, GroundedName, Grounding
from foreknow.domain.task.names import LITERAL, PATH, STOP, SYMBOL, WORD, ParsedTask
from foreknow.domain.task.questions import ClarityGap, QuestionBuilder

MOST_QUESTIONS = 3
# In words. A longer text is treated as a bug report, which may also name code from outside the repository.
SHORT_TASK = 60

# Log-odds, set so that two details, or a name and one detail, are just enough.
_BASE = -1.4
_FIRST_DETAILS, _LATER_DETAILS, _MOST_DETAILS = 0.95, 0.45, 14
_ANCHOR = 1.0
_VAGUE, _MORE_VAGUE = -1.5, -0.7
_AT_MOST_WITHOUT_TARGET = 0.3
_AT_MOST_WITH_RIVALS = 0.5
_NON_ENGLISH_COMPLETENESS = 0.75
_AT_MOST_WITHOUT_LEAD = 0.8  # if the task names nothing; the likeliest file's confidence fills the rest
_WEAKEST_LEAD, _FIRM_LEAD = 0.03, 0.3  # confidences of a likely file
_NOT_PROGRAM_PARTS = words.INTANGIBLE | words.CHECKED | words.ABOUT_PROSE
_FILLER_WORDS = words.GRAMMAR | words.BROAD | words.VAGUE | words.VERBS | words.POLITE


class ClarityVerdict(NamedTuple):
    """How complete a task is, from 0 to 1, and what to ask about it."""

    intent: str
    completeness: float
    should_ask: bool
    is_unanchored: bool  # `should_ask`, and nothing in the task is concrete
    vague: list[str]
    gaps: list[ClarityGap]  # empty unless `should_ask`
    reasons: list[str]

    @property
    def risk(self) -> str:
        return "high" if self.completeness < 0.45 else "medium" if self.completeness < 0.7 else "low"


def check_clarity(
    parsed: ParsedTask, grounding: Grounding, threshold: float, templates: Mapping[str, str]
) -> ClarityVerdict:
    """Returns the verdict on a task. It asks if the completeness is below `threshold`. Only edits are checked."""
    task_intent = intent.classify(parsed)
    if task_intent != intent.EDIT:
        return ClarityVerdict(task_intent, 1.0, False, False, [], [], [f"a {task_intent}, which asks for no edit"])
    vague = _unanswered_vague_words(parsed)
    anchors = _find_anchors(parsed, grounding.names)
    by_wording = _completeness(len(detail_words(parsed.words)), len(anchors), len(vague))
    reasons = [*anchors, *(f'"{word}" names no end' for word in vague)]
    if is_foreign := _is_not_english(parsed.words):
        by_wording = max(by_wording, _NON_ENGLISH_COMPLETENESS)
        reasons.append("its wording is not judged, since it does not read as English")
    builder = QuestionBuilder(templates)
    unknown_phrase = "" if is_foreign else _unknown_phrase(parsed, grounding)
    missing = [
        *map(builder.about_absent, absent_names(parsed, grounding.names)),
        *([builder.about_unknown_phrase(unknown_phrase)] if unknown_phrase else []),
    ]
    ambiguous = [builder.about_ambiguous(name) for name in grounding.names if name.rival_files]
    ceiling = (
        _AT_MOST_WITHOUT_TARGET
        if missing
        else _AT_MOST_WITH_RIVALS
        if ambiguous
        else _target_certainty(parsed, grounding)
    )
    if (completeness := min(by_wording, ceiling)) >= threshold:
        return ClarityVerdict(
            task_intent, completeness, False, False, vague, [], reasons or ["it describes the change"]
        )
    gaps = [*missing, *ambiguous]
    if by_wording < threshold:
        gaps = [*gaps[: MOST_QUESTIONS - 1], builder.about_outcome(parsed, grounding, vague)]
    if not missing and not (gaps and any(name.places for name in grounding.names)):
        gaps.append(
            builder.about_place([path for path, confidence in grounding.likely_files if confidence >= _WEAKEST_LEAD])
        )
    gaps = gaps[:MOST_QUESTIONS]
    reasons = list(dict.fromkeys([*(gap.description for gap in gaps), *reasons]))
    return ClarityVerdict(task_intent, completeness, True, not anchors and by_wording < threshold, vague, gaps, reasons)


def detail_words(task_words: list[str]) -> list[str]:
    """Returns the distinct words that are specific to this task, without grammar, common verbs and vague words."""
    return list(dict.fromkeys(word for word in task_words if word not in _FILLER_WORDS and len(word) > 1))


def _completeness(details: int, anchors: int, vague: int) -> float:
    """Returns the completeness by wording alone, from the numbers of detail words, anchors and vague words."""
    odds = _BASE + _ANCHOR * anchors + _FIRST_DETAILS * min(details, 2)
    odds += _LATER_DETAILS * max(0, min(details, _MOST_DETAILS) - 2)
    odds += _VAGUE + _MORE_VAGUE * min(vague - 1, 2) if vague else 0
    return round(1 / (1 + exp(-odds)), 2)


def _find_anchors(parsed: ParsedTask, names: list[GroundedName]) -> list[str]:
    """Returns a reason for each kind of concrete thing in the task, such as a name, a value or pasted output."""
    written = [name for name in names if name.mention.kind != WORD and not name.mention.is_pasted]
    # "computeTax in math.js" is one place, however many names it takes.
    local_names = {name.mention.text for name in written if name.status in (DEFINED, MENTIONED, ABSENT)}
    symbols = sum(name.mention.kind == SYMBOL for name in written if name.mention.text in local_names)
    conditions = {
        "it names code of this repository": any(name.status in (DEFINED, MENTIONED) for name in written),
        "it names what to create": any(name.status == NEW for name in written),
        "it names what to use": symbols > 1 or any(name.mention.text not in local_names for name in written),
        "it gives a value or a message": any(token.kind == LITERAL for token in parsed.tokens),
        "it gives the old text and the new": _replaces_a_literal(parsed),
        "it shows code or output": parsed.has_paste,
        "its verb says what done means": not words.DEFINITE.isdisjoint(parsed.words[:2]),
        "the last change says what to write": parsed.words[:1] == ["update"] and "changelog" in parsed.words[:3],
        "a check says what done means": "fix" in parsed.words and not words.CHECKED.isdisjoint(parsed.words[:5]),
    }
    return [reason for reason, is_met in conditions.items() if is_met]


def _replaces_a_literal(parsed: ParsedTask) -> bool:
    runs = zip(parsed.tokens, parsed.tokens[1:], parsed.tokens[2:], strict=False)
    return any(old.kind == new.kind == LITERAL and link.text in ("to", "with", "->", "=>") for old, link, new in runs)


def _unanswered_vague_words(parsed: ParsedTask) -> list[str]:
    """Returns the vague words that no later clause explains, as "by caching the pattern" explains "speed it up"."""
    open_words: list[str] = []
    says_how = False
    for token in parsed.tokens:
        word = token.text.lower()
        if token.kind == WORD and word in words.VAGUE:
            open_words.append(word)
            says_how = False
        elif word in words.MEANS or (token.kind == STOP and word == ":"):
            says_how = True
        elif says_how and (token.kind in (SYMBOL, PATH, LITERAL) or (token.kind == WORD and word not in _FILLER_WORDS)):
            open_words.clear()
    return list(dict.fromkeys(open_words))[:5]


def _is_not_english(task_words: list[str]) -> bool:
    """Whether a task seems to be in another language. Many share "bug", "fix", "a" or "in", so words are counted."""
    english = sum(word in _FILLER_WORDS for word in task_words)
    other = sum(word in words.FOREIGN or not word.isascii() for word in task_words)
    return bool(task_words) and (not english or other >= english or (other > 1 and 2 * other >= english))


def absent_names(parsed: ParsedTask, names: list[GroundedName]) -> list[GroundedName]:
    """Returns the names that the task needs and the repository lacks. A long task that names existing code has none."""
    if len(parsed.words) > SHORT_TASK and any(name.places for name in names):
        return []
    return [name for name in names if name.status == ABSENT]


def _unknown_phrase(parsed: ParsedTask, grounding: Grounding) -> str:
    """For a task that names no code, returns its object (such as "payment gateway") if no file mentions it, else ""."""
    task_words = parsed.words
    if any(name.status in (DEFINED, MENTIONED, ABSENT) for name in grounding.names) or parsed.has_paste:
        return ""
    if not words.CREATING.isdisjoint(task_words[:2]) or words.EDITING.isdisjoint(task_words[:3]):
        return ""
    has_no_lead = not grounding.likely_files or grounding.likely_files[0][1] < _FIRM_LEAD
    for index, (before, word) in reversed(list(enumerate(pairwise(task_words)))):
        if word in ("the", "our") and (before in words.PLACES or (has_no_lead and before in words.EDITING)):
            phrase = list(
                takewhile(lambda next_word: next_word not in words.GRAMMAR, task_words[index + 2 : index + 5])
            )
            unknown = [detail in grounding.unknown_words for detail in detail_words(phrase)]
            is_missing = any(unknown) and (has_no_lead or all(unknown))
            # A verb's object may be the bug itself, as in "fix the stutter in playback".
            if (
                is_missing
                and _NOT_PROGRAM_PARTS.isdisjoint(phrase)
                and (before in words.PLACES or index + 2 + len(phrase) == len(task_words))
            ):
                return " ".join(phrase[:2])
    return ""


def _target_certainty(parsed: ParsedTask, grounding: Grounding) -> float:
    """Returns the cap on completeness: 1 if a short task names its target, else by the likeliest file's confidence."""
    if len(parsed.words) <= SHORT_TASK and any(name.places or name.status == NEW for name in grounding.names):
        return 1.0
    best = grounding.likely_files[0][1] if grounding.likely_files else 0
    return round(_AT_MOST_WITHOUT_LEAD + (1 - _AT_MOST_WITHOUT_LEAD) * best, 2)
