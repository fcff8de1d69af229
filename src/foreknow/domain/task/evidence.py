"""Explains why a file is likely, in words that a person can check."""

from collections.abc import Iterator, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import GroundedName, Place
from foreknow.domain.task.query import TaskQuery
from foreknow.search import terms

_MOST_WORDS = 3
_LONGEST_WORD = 40
_RECENT = 0.3  # the least value of "recent.3" for a file that one of the last few commits changed
# Each kind of evidence, with the index fields that it covers and the start of its message.
_MATCHES = (
    ("definition", (terms.TOP, terms.MEMBER, terms.DEFINED), "defines"),
    ("path", (terms.FILE, terms.FILE_WORD, terms.FOLDER_WORD), "its path matches"),
    ("text", (terms.NAME, terms.WORD, terms.PAIR), "holds"),
)


class FileEvidence(NamedTuple):
    kind: str
    detail: str


def direct_evidence(path: str, names: Sequence[GroundedName], frames: Sequence[Place]) -> Iterator[FileEvidence]:
    """Yields the evidence that the task refers to the file directly: by a stack trace, a link or a name."""
    if frame := next((frame for frame in frames if frame.path == path), None):
        yield FileEvidence("trace", "a trace or a link points into it" + f" ({frame.symbol})" * bool(frame.symbol))
    named = [name.mention.text for name in names if not name.mention.is_pasted and _is_specific_to(name, path)]
    if named:
        yield FileEvidence("named", f"the task names {_quoted_list(named)}")


def search_evidence(
    query: TaskQuery, features: Features, text_matches: Mapping[str, float], subject_matches: Mapping[str, float]
) -> list[FileEvidence]:
    """Returns the evidence from the search, strongest first. The matches are in the file and in its commit subjects."""
    weights = {term: value * query.weight(term) for term, value in text_matches.items()}
    weighted = []
    for kind, fields, verb in _MATCHES:
        if matched := {term: weight for term, weight in weights.items() if term[0] in fields}:
            weighted.append((max(matched.values()), FileEvidence(kind, f"{verb} {_best_terms(query, matched)}")))
    if len(quoted := [term for term in weights if term[0] == terms.PHRASE]) > 1:
        best = max(quoted, key=weights.__getitem__)
        weighted.append(
            (sum(map(weights.__getitem__, quoted)), FileEvidence("message", f'has a string with "{best[1:]}"'))
        )
    if subject_matches:
        weighted.append(
            (
                3 * max(subject_matches.values()),
                FileEvidence("history", f"its commits mention {_best_terms(query, subject_matches)}"),
            )
        )
    if features.get("namesake") or features.get("usedby.test"):
        weighted.append((0, FileEvidence("graph", "a test that matches the task covers it")))
    elif features.get("usedby.named") or features.get("usedby.source"):
        weighted.append((0, FileEvidence("graph", "a file that matches the task uses it")))
    if features.get("recent.3", 0) > _RECENT:
        weighted.append((0, FileEvidence("recent", "one of the last commits changed it")))
    return [evidence for _, evidence in sorted(weighted, key=lambda pair: -pair[0])]


def _is_specific_to(name: GroundedName, path: str) -> bool:
    """Whether a name is defined in this file, and in few others."""
    files = {place.path for place in name.places}
    return path in files and len(files) <= _MOST_WORDS


def _best_terms(query: TaskQuery, weights: Mapping[str, float]) -> str:
    return _quoted_list(
        [query.spellings[term[1:]] for term in sorted(weights, key=lambda term: (-weights[term], term))]
    )


def _quoted_list(words: Sequence[str]) -> str:
    return ", ".join(f"`{word[:_LONGEST_WORD]}`" for word in list(dict.fromkeys(words))[:_MOST_WORDS])
