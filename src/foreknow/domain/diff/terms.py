"""Terms: the names and string literals in a line of any language or format, and where a text has one."""

import re
from collections.abc import Iterator

from foreknow.base import roles

# Patterns stay strings, so that a check compiles only those that it needs.
NAME = r"(?:--)?[^\W\d]\w*(?:-\w+)*"  # hyphens too, as in CSS, flags and packages
STRING = r""""((?:\\.|[^"\\])*+)"|(?<![^\W_brfu])'((?:\\.|[^'\\])*+)'|`([^`]*+)`"""
_ESCAPES = ("\\n", "\\t", "\\fB", "\\fI")  # in strings and in manual pages
_TOKEN = rf"\d+(?:\.\d+)+|{NAME}|\w+|\S"


def names(text: str) -> list[str]:
    """Every name, with repeats."""
    return re.findall(NAME, text)


def strings(line: str) -> list[str]:
    """The contents of the line's string literals, without empty ones."""
    return [content for groups in re.findall(STRING, line) for content in groups if content]


def without_strings(line: str) -> str:
    """The line with each string literal blanked, so that offsets stay."""
    return re.sub(STRING, lambda match: f'"{" " * (len(match[0]) - 2)}"', line)


def tokens(line: str) -> list[re.Match[str]]:
    """The line's names, numbers, versions and single marks."""
    return list(re.finditer(_TOKEN, line))


def offsets(term: str, text: str) -> Iterator[int]:
    """Yields each offset at which the text has the whole term: `row` is in neither `rows` nor `row-count`."""
    starts_in_a_word, ends_in_a_word = is_word_character(term[:1]), is_word_character(term[-1:])
    offset = text.find(term) if term else -1
    while offset >= 0:
        end = offset + len(term)
        before, after = text[max(offset - 2, 0) : offset][::-1], text[end : end + 2]
        is_joined = starts_in_a_word and _continues_a_word(before) and not text.endswith(_ESCAPES, 0, offset)
        if not is_joined and not (ends_in_a_word and _continues_a_word(after)):
            yield offset
        offset = text.find(term, offset + 1)


def has(term: str, text: str) -> bool:
    """Whether the text has the whole term."""
    return next(offsets(term, text), None) is not None


def is_distinctive(name: str) -> bool:
    """Whether a name is made of several words, so that a namesake is seldom chance."""
    return len(name) >= 6 and sum(not word.isdecimal() for word in roles.singular_words(name)) >= 2


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def _continues_a_word(next_two: str) -> bool:
    return is_word_character(next_two[:1]) or (next_two[:1] == "-" and is_word_character(next_two[1:]))
