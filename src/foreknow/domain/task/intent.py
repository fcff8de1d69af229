"""Whether a message asks for an edit at all."""

import re
from itertools import dropwhile

from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.names import PATH, STOP, SYMBOL, WORD, Reading

EDIT, REPLY, QUESTION, COMMAND = "edit", "reply", "question", "command"

_LONGEST_REPLY = 8
_LONGEST_ASIDE = 60
_REQUESTS = (["can", "you"], ["could", "you"], ["would", "you"], ["will", "you"], ["can", "we"], ["could", "we"])


def of(reading: Reading) -> str:
    said = _without_courtesy(reading.words)
    if said[:2] in _REQUESTS:
        said = _without_courtesy(said[2:])
    if len(said) > _LONGEST_ASIDE:
        return EDIT
    if not reading.mentions and not reading.has_paste and _is_reply(said):
        return REPLY
    if re.fullmatch(r"/[\w:-]+", reading.tokens[0].text if reading.tokens else ""):  # a coding tool's own command
        return COMMAND
    if not said or _starts_an_edit(reading):
        return EDIT
    opening = "" if _opens_with_a_name(reading) else said[0]
    if opening in words.COMMANDS:
        return COMMAND
    if opening in words.VERBS:
        return EDIT
    ends_asking = reading.tokens[-1].text == "?"
    return QUESTION if ends_asking or (opening in words.ASKING and opening not in ("do", "when")) else EDIT


def _opens_with_a_name(reading: Reading) -> bool:
    """In "`parse` should return None" the name is the subject, so the first word asks nothing."""
    for token in reading.tokens:
        if token.kind == WORD and token.text.lower() not in words.POLITE:
            break
        if token.kind in (SYMBOL, PATH):
            return True
    return False


def _without_courtesy(said: list[str]) -> list[str]:
    return list(dropwhile(words.POLITE.__contains__, said))


def _is_reply(said: list[str]) -> bool:
    if len(said) > _LONGEST_REPLY:
        return False
    meant = [word for word in said if word not in words.GRAMMAR or word in words.REPLIES]
    if not meant or (len(said) > 1 and words.APPROVAL.issuperset(said)):
        return True
    if meant[0] in words.ANSWERS:
        return True
    if meant[0] in words.VERBS - words.REPLIES or not words.VAGUE.isdisjoint(set(meant) - {"good", "great"}):
        return False
    return len(meant) <= 2 and (meant[0] in words.REPLIES or not words.FOLLOWING_UP.isdisjoint(said))


def _starts_an_edit(reading: Reading) -> bool:
    """Whether a later clause gives an order, as in "look at the router and tidy it"."""
    for before, token in zip(reading.tokens, reading.tokens[1:], strict=False):
        starts_clause = before.kind == STOP or before.text.lower() in ("and", "then")
        # After "run the tests and", the failures say what to fix.
        if starts_clause and token.kind == WORD and token.text.lower() in words.VERBS - {"fix"}:
            return True
    return False
