"""A prompt is a turn in a conversation, and much of it is no task."""

import re

from foreknow.domain.task import intent, names, vocabulary

_CLAUSE = r"\s*([A-Za-z' ]{1,40})(?:[,.;!]+(?!\S)|$)"
_ABOUT_THE_TALK = frozenset({"plan", "option", "fix", "rest", "pr", "tests", "ahead", "that's", "suggestion"})
_LONGEST_FOLLOW_UP = 12  # words


def task_in(prompt: str) -> str:
    """What follows any approval, if that asks for an edit. In "great, now ...", nothing is to become great."""
    clause, at = re.compile(_CLAUSE), 0
    while (found := clause.match(prompt, at)) and vocabulary.APPROVAL.issuperset(found[1].lower().split()):
        at = found.end()
    task = prompt[at:].strip()
    while (first := task[:20].partition(" ")[0]).lower() in vocabulary.POLITE:
        task = task[len(first) :].lstrip()
    return task if task and intent.of(names.read(task)) == intent.EDIT else ""


def leans_on_the_last_answer(task: str) -> bool:
    """As "fix that too" does. A vague aim, as in "make it better", is open whatever was said before."""
    from foreknow.domain.task.clarity import details_in

    reading = names.read(task)
    said = reading.words
    if reading.mentions or reading.has_paste or len(said) > _LONGEST_FOLLOW_UP:
        return False
    return vocabulary.VAGUE.isdisjoint(said) and len(set(details_in(said)) - _ABOUT_THE_TALK) <= 1
