"""Classifies a prompt as an edit request, a reply, a question or a command."""

import re
from itertools import dropwhile, takewhile

from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.names import PATH, STOP, SYMBOL, WORD, ParsedTask

EDIT, REPLY, QUESTION, COMMAND = "edit", "reply", "question", "command"

_LONGEST_REPLY = 8
_LONGEST_NON_EDIT = 60
_LINKING = ("is", "are", "has", "have", "does")
_POLITE_OPENINGS = (["can", "you"], ["could", "you"], ["would", "you"], ["will", "you"], ["can", "we"], ["could", "we"])


def classify(parsed: ParsedTask) -> str:
    """Returns EDIT, REPLY, QUESTION or COMMAND. A long or doubtful prompt is an EDIT."""
    prompt_words = _skip_polite_words(parsed.words)
    if prompt_words[:2] in _POLITE_OPENINGS:
        prompt_words = _skip_polite_words(prompt_words[2:])
    if len(prompt_words) > _LONGEST_NON_EDIT:
        return EDIT
    if not parsed.mentions and not parsed.has_paste and _is_reply(prompt_words):
        return REPLY
    if re.fullmatch(r"/[\w:-]+", parsed.tokens[0].text if parsed.tokens else ""):  # a slash command
        return COMMAND
    if not prompt_words or _has_later_edit(parsed):
        return EDIT
    opening = "" if _opens_with_a_name(parsed) else prompt_words[0]
    if opening in words.COMMANDS:
        return EDIT if _describes_behaviour(prompt_words, parsed) else COMMAND
    if opening in words.VERBS:
        return EDIT
    has_question_mark = parsed.tokens[-1].text == "?"
    return QUESTION if has_question_mark or (opening in words.ASKING and opening not in ("do", "when")) else EDIT


def _describes_behaviour(prompt_words: list[str], parsed: ParsedTask) -> bool:
    """Whether a prompt that opens like a command says what the program should do: "show an error when it is empty"."""
    verb, *rest = prompt_words
    if verb not in words.SHOWING | words.DOING or parsed.tokens[-1].text == "?":
        return False
    if not words.ADDRESSING.isdisjoint(rest[:1]) or not words.SPEAKERS.isdisjoint(rest):
        return False
    clause = rest[1:] if verb == "check" and rest[:1] == ["that"] else rest
    thing = list(takewhile(lambda word: word not in words.ENDS_AN_OBJECT and word not in _LINKING, clause))
    is_of_the_work = not words.WORKSPACE.isdisjoint(thing)
    has_occasion = not words.OCCASIONS.isdisjoint(rest) or "by default" in " ".join(rest)
    if verb in words.DOING or (verb == "check" and is_of_the_work):
        return has_occasion and not is_of_the_work and bool(thing)
    if has_occasion:
        return True
    details = [word for word in rest if word not in words.GRAMMAR]
    is_qualified = rest[:1] in (["a"], ["an"], ["that"]) or len(thing) < len(rest) or not words.ORDER.isdisjoint(rest)
    return is_qualified and len(details) > 1 and not is_of_the_work and not words.GRAMMAR.issuperset(thing)


def _opens_with_a_name(parsed: ParsedTask) -> bool:
    """Whether a name comes first. In "`parse` should return None" it is the subject, so "should" starts no question."""
    for token in parsed.tokens:
        if token.kind == WORD and token.text.lower() not in words.POLITE:
            break
        if token.kind in (SYMBOL, PATH):
            return True
    return False


def _skip_polite_words(prompt_words: list[str]) -> list[str]:
    return list(dropwhile(words.POLITE.__contains__, prompt_words))


def _is_reply(prompt_words: list[str]) -> bool:
    """Whether the words are a short response to the agent, such as "yes, go ahead" or "still failing"."""
    if len(prompt_words) > _LONGEST_REPLY:
        return False
    content = [word for word in prompt_words if word not in words.GRAMMAR or word in words.REPLIES]
    if not content or (len(prompt_words) > 1 and words.APPROVAL.issuperset(prompt_words)):
        return True
    if content[0] in words.ANSWERS:
        return True
    if content[0] in words.VERBS - words.REPLIES or not words.VAGUE.isdisjoint(set(content) - {"good", "great"}):
        return False
    return len(content) <= 2 and (content[0] in words.REPLIES or not words.FOLLOWING_UP.isdisjoint(prompt_words))


def _has_later_edit(parsed: ParsedTask) -> bool:
    """Whether a later clause asks for an edit, as in "look at the router and tidy it"."""
    for before, token in zip(parsed.tokens, parsed.tokens[1:], strict=False):
        starts_clause = before.kind == STOP or before.text.lower() in ("and", "then")
        # After "run the tests and", the failures say what to fix.
        if starts_clause and token.kind == WORD and token.text.lower() in words.VERBS - {"fix"}:
            return True
    return False
