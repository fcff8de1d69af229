"""Parses a goal or a task into the keywords, names and paths that changes are compared with."""

import re

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import names, pasted_text
from foreknow.domain.task import vocabulary as words
from foreknow.search import terms

_MOST_KEYWORDS = 80
_STOP_WORDS = words.GRAMMAR | words.REPORTING | words.VAGUE | words.VERBS | words.BROAD
_STOP_WORDS |= {"feat", "chore", "minor", "misc", "wip", "closes", "refs", "review", "address", "comments", "feedback"}
_STOP_WORDS |= {"regenerate", "regen", "pr", "link", "details", "summary"}
_STOP_STEMS = frozenset(map(terms.stem, _STOP_WORDS))
# Addresses, the trailers of a commit message, and numbers of tickets.
_NOISE = r"(?m)\b[a-z]{2,10}://\S+|^[A-Za-z]+(?:-[A-Za-z]+)*-[Bb]y:.*|^(?:PR-URL|Change-Id):.*|#\d+"
_LEAVE_ALONE = (
    r"(?i)\b(?:(?:don'?t|do not|never|without)\s+(?:touch|chang|modif|edit)\w*\s+((?:[^\s;]*[^\s.;] ?)+)"
    r"|leave\s+([^;\n]{1,200}?)\s+(?:alone|untouched|unchanged))"
)


class ParsedGoal(NamedTuple):
    """The words, names and paths of a goal."""

    keywords: dict[str, str]  # by stem, as first spelt
    headline: frozenset[str]  # the stems of the first line's keywords
    words: frozenset[str]  # every word in lower case, and every piece of a name
    stems: frozenset[str]  # of those
    symbols: frozenset[str]  # what is written as code, by its last name
    files: tuple[str, ...]  # or folders, as written
    forbidden_paths: tuple[str, ...]  # those that it says to leave alone
    numbers: frozenset[str]  # of tickets, versions and values
    length: int  # in words

    @property
    def is_english(self) -> bool:
        """Whether the goal seems to be in English. Code seldom has the words of any other language."""
        return all(map(str.isascii, self.keywords)) and len(self.words & words.FOREIGN) < 2


def parse_goal(text: str, reading: names.ParsedTask | None = None) -> ParsedGoal:
    """Parses a goal. Pass `reading` if the names in the text have been read already."""
    text = (
        text
        if len(text) <= pasted_text.HEAD + pasted_text.TAIL
        else f"{text[: pasted_text.HEAD]}\n{text[-pasted_text.TAIL :]}"
    )
    numbers = frozenset(re.findall(r"\d[\d.]+\d", text))
    text = re.sub(_NOISE, " ", text).strip() if "#" in text or ":" in text else text.strip()
    mentions = (reading or names.parse_task(text)).mentions
    spared = _paths_to_leave_alone(text)
    pieces = [piece for token in terms.tokens(text) for piece in terms.pieces(token)]
    mentioned_paths = [mention.text for mention in mentions if mention.kind == names.PATH]
    keywords: dict[str, str] = {}
    for piece in (
        piece for token in terms.tokens(_keyword_text(text, mentioned_paths, spared)) for piece in terms.pieces(token)
    ):
        if len(keywords) < _MOST_KEYWORDS and terms.stem(piece) not in _STOP_STEMS:
            keywords.setdefault(terms.stem(piece), piece)
    return ParsedGoal(
        keywords,
        frozenset(keywords).intersection(terms.stems(text.partition("\n")[0][:200])),
        frozenset(pieces).union(terms.tokens(text.lower())),
        frozenset(map(terms.stem, pieces)),
        frozenset(mention.text.rpartition(".")[2] for mention in mentions if mention.kind == names.SYMBOL),
        tuple(path for path in mentioned_paths if path not in spared),
        spared,
        numbers,
        len(text.split()),
    )


def names_file(mentioned_paths: tuple[str, ...], path: str) -> bool:
    """Whether one of the mentioned paths is this path, its end, or a folder above it."""
    ends = [paths.join(mention) for mention in mentioned_paths]
    return any(end and (f"/{end}/" in f"/{path}/" or ("/" in path and end.endswith(f"/{path}"))) for end in ends)


def _keyword_text(text: str, mentioned_paths: list[str], spared: tuple[str, ...]) -> str:
    """The text with each file's path cut to its subject. Its folders and its extension would match too many files."""
    for path in sorted({*mentioned_paths, *spared}, key=len, reverse=True):
        if path in spared or paths.suffix(path):
            text = text.replace(path, "" if path in spared else " ".join(roles.subject_of(path)))
    return re.sub(r"(?i)\b(?:touch|touching|leave|alone|untouched)\b", "", text) if spared else text


def _paths_to_leave_alone(text: str) -> tuple[str, ...]:
    """The paths that the text says not to change."""
    if not any(word in text.lower() for word in ("touch", "chang", "modif", "edit", "alone")):
        return ()
    spared = []
    for match in re.finditer(_LEAVE_ALONE, text):
        # Only what the verb governs: "don't change the API of auth.py" leaves that file open.
        for token in names.parse_task(match[1] or match[2]).tokens:
            if token.kind == names.PATH:
                spared.append(token.text)
            elif token.text.lower() not in ("the", "and", "or", ",", "anything", "in", "under", "file", "files"):
                break
    return tuple(spared)
