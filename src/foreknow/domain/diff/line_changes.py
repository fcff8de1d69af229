"""Reads the changed lines of one file as text: their words, and whether a line defines or imports something."""

import re
from collections.abc import Iterable

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import FileChange
from foreknow.domain.diff.comments import is_comment

_MOST_LINES = 400
_LONGEST_LINE = 400
_DEFINE_BY_KEYWORD = (".py", ".rb", ".rs", ".php", ".kt")
WORD = re.compile(r"\d+\.\d+\.\d+|[^\W\d]\w{2,}")
# These stay strings, so that a check compiles only the patterns that its lines need.
_FRAGMENT = r""""([^"]{8,})"|'([^']{8,})'|(\w[\w.]*[-/@:=][-/@:=.\w]*\w)"""
_IMPORT = (
    r"(?:(?:lazy )?(?:import|from)|use|using|pub use|mod|pub mod|#\s*include|require\w*)\b|.*\b(?:require\(|from ['\"])"
)
_DEFINITION = (
    r"\b(?:def|class|func|fun|fn|function|interface|struct|enum|trait|type|const|let|var|val|define|module)\s+"
    r"(?:\([^)]*\)\s*)?(?:self\.|mut )?(\w+)"
    r"|^(?:public|protected|private|internal|static|export)\b[^=(]*?(\w+)\s*[(=;{]"
)


class LineChanges(NamedTuple):
    """The lines that a change adds and removes, and their words. Get it from `FileDiff.lines`."""

    added: list[str]  # lines without their indentation, and without those that only moved
    removed: list[str]
    added_words: list[str]  # in order of appearance
    removed_words: list[str]
    defined: set[str]  # names that added lines seem to define


def summarize(change: FileChange) -> LineChanges:
    """The changed lines and their words, from the first `_MOST_LINES` of each side."""
    added, removed = (lines[:_MOST_LINES] for lines in changed_lines(change))
    code = (line for line in added if not is_comment(line, change.path))
    defined = {match[1] or match[2] for line in code if (match := re.search(_DEFINITION, line))}
    return LineChanges(added, removed, words_of(added), words_of(removed), defined)


def removed_fragments(lines: LineChanges) -> list[str]:
    """Strings, addresses and the like that removed lines had and added ones lack. Single words are left out."""
    added = "\n".join(lines.added)
    parts = (part for line in lines.removed[:60] for groups in re.findall(_FRAGMENT, line) for part in groups if part)
    return [
        part for part in dict.fromkeys(parts) if part not in added and not WORD.fullmatch(part) and WORD.search(part)
    ]


def words_of(lines: Iterable[str]) -> list[str]:
    """The distinct version numbers, and words of three or more characters, in order of appearance."""
    return list(dict.fromkeys(WORD.findall("\n".join(lines))))


def without_mere_uses(line: str, path: str) -> str:
    """The line without the names that it surely does not bind: keyword arguments, parameters, and some calls."""
    if "(" not in line:
        return line
    if path.endswith(_DEFINE_BY_KEYWORD) and not re.search(r"\b(?:def|class|fn|function|func?|case)\b|!\(", line):
        line = re.sub(r"\b[a-z_]\w*(?=\()", "", line)
    return re.sub(r"(?<=[(,]) ?\w+(?==[^=>]|: )", "", line)


def identifiers(text: str) -> list[str]:
    """Every word, however short, with repeats."""
    return re.findall(r"\w+", text)


def defines(line: str, name: str) -> bool:
    """Whether the line looks like a definition of this name, in any language."""
    match = re.search(_DEFINITION, line.strip())
    return match is not None and name in match.groups()


def is_import(line: str) -> bool:
    """Whether a line, given without its indentation, looks like an import in any language."""
    return re.match(_IMPORT, line) is not None


def looks_like_a_name(word: str) -> bool:
    """Whether a word looks like an identifier or a version, and not like prose."""
    return "_" in word or not (word.islower() or word.istitle()) or word[0].isdecimal()


def first_line_with(word: str, text: str, path: str) -> int | None:
    """The number of the first line of code with this whole word, or else of the first comment with it."""
    first_comment = None
    offset = text.find(word) if word else -1
    while offset >= 0:
        around = text[offset - 1 : offset] + text[offset + len(word) : offset + len(word) + 1]
        if not any(letter.isalnum() or letter == "_" for letter in around):
            if not is_comment(text[text.rfind("\n", 0, offset) + 1 : offset + 1], path):
                return text.count("\n", 0, offset) + 1
            first_comment = first_comment or text.count("\n", 0, offset) + 1
        offset = text.find(word, offset + 1)
    return first_comment


def changed_lines(change: FileChange) -> tuple[list[str], list[str]]:
    """All added lines and all removed ones, without their indentation, and without those that only moved."""
    added = _stripped(line for hunk in change.hunks for line in hunk.added)
    removed = _stripped(line for hunk in change.hunks for line in hunk.removed)
    moved = set(added).intersection(removed)
    return [line for line in added if line not in moved], [line for line in removed if line not in moved]


def _stripped(lines: Iterable[str]) -> list[str]:
    return [stripped[:_LONGEST_LINE] for line in lines if (stripped := line.strip())]
