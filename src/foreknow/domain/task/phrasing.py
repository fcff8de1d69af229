"""Rewrites the other ways to ask for a removal, a rename or an addition into the plain verb and its object."""

import re
from collections.abc import Iterator, Sequence

from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.names import LITERAL, STOP, SYMBOL, WORD, TaskToken

# A sentence is matched as its tokens, each with a space after it. A name is written as @, and a stop as a dot.
_FIELD = rf"(?:\S+ ){{0,3}}?(?:{'|'.join(sorted(words.FIELDS))}) (?:(?:called |named )?@ |(?:called|named) \S+ )?"
_OWNER = r"(?:\S+ ){1,3}?"
# Each has the words that must be there for it to match, since most tasks need no pattern compiled.
_FORMS = (
    ("rid", r"((?:\S+ )*?)get rid of (.*)", (1, "remove", 2)),
    ("out", r"((?:\S+ )*?)(?:rip|strip|take) out (.*)", (1, "remove", 2)),
    ("eliminate inline", r"((?:\S+ )?)(?:eliminate|inline) ((?:the )?@ .*)", (1, "remove", 2)),
    ("rename remove delete", r"(rename |remove |delete )\. (.*)", (1, 2)),
    ("called named", rf"({_OWNER})(?:should|must) be (?:called|named) (@ )(?:instead )?", ("rename", 1, "to", 2)),
    ("extend", rf"(?:please )?extend ({_OWNER})with (an? {_FIELD})(.*)", ("add", 2, "to", 1, ".", 3)),
    ("give", rf"(?:please )?give ({_OWNER})(an? {_FIELD})(.*)", ("add", 2, "to", 1, ".", 3)),
    (
        "need needs get gets have",
        rf"(?!i |we |you )({_OWNER})(?:needs?|gets?|(?:should|must) (?:get|have)) (an? {_FIELD})(.*)",
        ("add", 2, "to", 1, ".", 3),
    ),
)


def plain_request(tokens: Sequence[TaskToken]) -> list[TaskToken]:
    """Returns the tokens, with "orders need a note field" as "add a note field to orders", and so on."""
    return [token for sentence in _sentences(tokens) for token in _rewritten(sentence)]


def _sentences(tokens: Sequence[TaskToken]) -> Iterator[Sequence[TaskToken]]:
    """Yields each sentence, and then its stop. A colon ends none."""
    start = 0
    for index, token in enumerate(tokens):
        if token.kind == STOP and token.text != ":":
            yield from (tokens[start:index], [token])
            start = index + 1
    yield tokens[start:]


def _rewritten(sentence: Sequence[TaskToken]) -> Sequence[TaskToken]:
    shapes = [_shape(token) for token in sentence]
    text = "".join(f"{shape} " for shape in shapes)
    for keys, pattern, order in _FORMS:
        if not set(keys.split()).isdisjoint(shapes) and (match := re.fullmatch(pattern, text)):
            return [token for part in order for token in _tokens_of(part, match, sentence)]
    return sentence


def _shape(token: TaskToken) -> str:
    if token.kind == WORD:
        return token.text.lower().replace(" ", "_")
    return "@" if token.kind in (SYMBOL, LITERAL) else "." if token.kind == STOP else "?"


def _tokens_of(part: int | str, match: re.Match[str], sentence: Sequence[TaskToken]) -> Sequence[TaskToken]:
    """Returns the tokens that a group of the pattern matched, or the one for a word."""
    if isinstance(part, str):
        return [TaskToken(STOP if part == "." else WORD, part)]
    start, end = (match.string.count(" ", 0, offset) for offset in match.span(part))
    return sentence[start:end]
