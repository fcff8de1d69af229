"""Extracts the edit request, if any, from a prompt."""

import re

from foreknow.domain.task import intent, names, vocabulary

_CLAUSE = r"\s*([A-Za-z' ]{1,40})(?:[,.;!]+(?!\S)|$)"
_CONVERSATION_WORDS = frozenset({"plan", "option", "fix", "rest", "pr", "tests", "ahead", "that's", "suggestion"})
_MAX_FOLLOW_UP_WORDS = 12


def task_in(prompt: str) -> str:
    """The prompt without leading approval ("great, now ...") and politeness; "" unless it then asks for an edit."""
    clause, offset = re.compile(_CLAUSE), 0
    while (match := clause.match(prompt, offset)) and vocabulary.APPROVAL.issuperset(match[1].lower().split()):
        offset = match.end()
    task = prompt[offset:].strip()
    while (first := task[:20].partition(" ")[0]).lower() in vocabulary.POLITE:
        task = task[len(first) :].lstrip()
    return task if task and intent.classify(names.parse_task(task)) == intent.EDIT else ""


def is_follow_up(task: str) -> bool:
    """Whether the task refers to the agent's last answer, as "fix that too" does.

    A vague goal, such as "make it better", is no follow-up: it stays unclear whatever was said before.
    """
    from foreknow.domain.task.clarity import detail_words

    reading = names.parse_task(task)
    words = reading.words
    if reading.mentions or reading.has_paste or len(words) > _MAX_FOLLOW_UP_WORDS:
        return False
    return vocabulary.VAGUE.isdisjoint(words) and len(set(detail_words(words)) - _CONVERSATION_WORDS) <= 1
