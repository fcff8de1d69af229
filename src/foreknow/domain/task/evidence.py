"""Explains why a file is likely, in words that a person can check.

The index matches stems and folded names. So a name or a word is quoted only once it has been found in the file itself.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.terms import offsets
from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import MENTIONED, GroundedName, Place
from foreknow.domain.task.query import TaskQuery
from foreknow.graph.parse.facts import Symbol, simple_name
from foreknow.search import terms

# By the kind of an edge. Any other is "uses".
USE_VERBS = {"call": "calls", "override": "overrides", "inherit": "extends", "request": "requests", "link": "links to"}

_MOST_WORDS = 3
_LONGEST_WORD = 60
_RECENT = 0.3  # the least value of "recent.3" for a file that one of the last few commits changed


SymbolsWith = Callable[[str], Sequence[Symbol]]  # the definitions of the file whose names contain a text


class FileEvidence(NamedTuple):
    kind: str
    detail: str
    line: int = 0  # 0 if the fact is about no one line


class LikelyFile(NamedTuple):
    """A file that a task may edit."""

    path: str
    confidence: float
    symbols: Sequence[Symbol] = ()  # best first; filled in only for the first few files


def direct_evidence(
    path: str, text: str, names: Sequence[GroundedName], frames: Sequence[Place]
) -> Iterator[FileEvidence]:
    """Yields the evidence that the task refers to the file directly: by a stack trace, a link or a name."""
    if frame := next((frame for frame in frames if frame.path == path), None):
        yield FileEvidence("trace", "a trace or a link points into it" + f" ({frame.symbol})" * bool(frame.symbol))
    if named := [name.mention.text for name in names if not name.mention.is_pasted and _is_specific_to(name, path)]:
        yield FileEvidence("named", f"the task names {quoted_list(named)}")
    keys = [name.mention.text for name in names if name.status == MENTIONED]
    if held := {key: line for key in keys if (line := line_with(key, text))}:
        yield FileEvidence("text", f"holds {quoted_list(held)}", next(iter(held.values())))


def match_evidence(
    query: TaskQuery, matches: Mapping[str, float], text: str, symbols_with: SymbolsWith
) -> list[FileEvidence]:
    """Returns the evidence from the task's terms that a file matches, strongest first."""
    weights = {term: value * query.weights[term] for term, value in matches.items()}
    best_first = sorted(weights, key=lambda term: (-weights[term], term))

    def matched(*fields: str) -> list[str]:
        return [term for term in best_first if term[0] in fields]

    facts = []
    if (defined := matched(terms.DEFINED)) and (found := _definitions(defined[:_MOST_WORDS], query, symbols_with)):
        detail = f"defines {quoted_list(simple_name(symbol.qualname) for symbol in found)}"
        facts.append(
            (matched(terms.TOP, terms.MEMBER, terms.DEFINED)[0], FileEvidence("definition", detail, found[0].line))
        )
    if in_path := matched(terms.FILE_WORD, terms.FOLDER_WORD):
        facts.append((in_path[0], FileEvidence("path", f"its path matches {_spelled(query, in_path)}")))
    if (in_text := matched(terms.NAME, terms.WORD)) and (fact := _text_evidence(query, in_text, text)):
        facts.append((in_text[0], fact))
    weighted = [(weights[term], fact) for term, fact in facts]
    if len(quoted := matched(terms.PHRASE)) > 1:
        detail = f'has a string with the words "{quoted[0][1:]}"'
        weighted.append((sum(map(weights.__getitem__, quoted)), FileEvidence("message", detail)))
    return [fact for _, fact in sorted(weighted, key=lambda pair: -pair[0])]


def indirect_evidence(query: TaskQuery, features: Features, subjects: Mapping[str, float]) -> Iterator[FileEvidence]:
    """Yields the evidence from the history and the graph. `subjects` has the terms in the file's commit subjects."""
    if words := sorted((term for term in subjects if term[0] == terms.WORD), key=lambda term: (-subjects[term], term)):
        yield FileEvidence("history", f"its commits speak of {_spelled(query, words)}")
    if features.get("usedby.test"):
        yield FileEvidence("graph", "a test that matches the task uses it")
    elif features.get("namesake"):
        yield FileEvidence("graph", "a test that matches the task is named like it")
    elif features.get("usedby.named") or features.get("usedby.source"):
        yield FileEvidence("graph", "a file that matches the task uses it")
    if features.get("recent.3", 0) > _RECENT:
        yield FileEvidence("recent", "one of the last commits changed it")


def line_with(name: str, text: str) -> int:
    """Returns the first line that has the whole name, exactly as it is written; 0 if none has."""
    offset = next(offsets(name, text), -1)
    return text.count("\n", 0, offset) + 1 if offset >= 0 else 0


def quoted_list(words: Iterable[str]) -> str:
    """Returns the first few distinct words, each in backticks."""
    shown = list(dict.fromkeys(words))[:_MOST_WORDS]
    return ", ".join(f"`{word[:_LONGEST_WORD]}{'...' * (len(word) > _LONGEST_WORD)}`" for word in shown)


def _is_specific_to(name: GroundedName, path: str) -> bool:
    """Whether a name is defined in this file, and in few others."""
    files = {place.path for place in name.places}
    return path in files and len(files) <= _MOST_WORDS


def _definitions(matched: Sequence[str], query: TaskQuery, symbols_with: SymbolsWith) -> list[Symbol]:
    """Returns a definition for each term, which is a name's joined stems. One spelt as in the task is preferred."""
    found = []
    for term in matched:
        close = symbols_with(terms.stems(query.spellings[term])[0])
        alike = [symbol for symbol in close if "".join(terms.stems(simple_name(symbol.qualname))) == term[1:]]
        found += sorted(alike, key=lambda symbol: simple_name(symbol.qualname) != query.spellings[term])[:1]
    return found


def _text_evidence(query: TaskQuery, matched: Sequence[str], text: str) -> FileEvidence | None:
    """Returns the task's names that the text has exactly or, failing those, its words."""
    spellings = [query.spellings[term] for term in matched if term[0] == terms.NAME]
    names = [name for name in spellings if len(terms.pieces(name)) > 1][: 2 * _MOST_WORDS]
    if held := {name: line for name in names if (line := line_with(name, text))}:
        return FileEvidence("text", f"holds {quoted_list(held)}", next(iter(held.values())))
    words, lowered = (
        [query.spellings[term] for term in matched if term[0] == terms.WORD][: 2 * _MOST_WORDS],
        text.lower(),
    )
    if found := [word for word in words if word in lowered][:_MOST_WORDS]:
        line = lowered.count("\n", 0, lowered.find(found[0])) + 1
        return FileEvidence("text", f"has the word{'s' * (len(found) > 1)} {quoted_list(found)}", line)
    return FileEvidence("text", f"has other forms of {quoted_list(words)}") if words else None


def _spelled(query: TaskQuery, matched: Iterable[str]) -> str:
    return quoted_list(map(query.spellings.__getitem__, matched))
