"""Why a file is likely, in words that a person can check."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import Name, Place
from foreknow.domain.task.query import Query
from foreknow.search import terms

_MOST_WORDS = 3
_LONGEST_WORD = 40
_RECENT = 0.3  # the feature's value for a file of one of the last few commits
# Each kind of match, with its fields and how to say it.
_MATCHES = (
    ("definition", (terms.TOP, terms.MEMBER, terms.DEFINED), "defines"),
    ("path", (terms.FILE, terms.FILE_WORD, terms.FOLDER_WORD), "its path matches"),
    ("text", (terms.NAME, terms.WORD, terms.PAIR), "holds"),
)


class Evidence(NamedTuple):
    kind: str
    detail: str


def pointed_out(path: str, names: Sequence[Name], frames: Sequence[Place]) -> Iterator[Evidence]:
    """Where the task itself leads to the file."""
    if frame := next((frame for frame in frames if frame.path == path), None):
        yield Evidence("trace", "a trace or a link points into it" + f" ({frame.symbol})" * bool(frame.symbol))
    said = [name.mention.text for name in names if not name.mention.pasted and _is_only_in(name, path)]
    if said:
        yield Evidence("named", f"the task names {_listed(said)}")


def found(query: Query, features: Features, text: Mapping[str, float], past: Mapping[str, float]) -> list[Evidence]:
    """The strongest first. `text` and `past` have the terms that the file and the subjects of its commits hold."""
    weights = {term: value * query.weight(term) for term, value in text.items()}
    weighed = []
    for kind, fields, verb in _MATCHES:
        if matched := {term: weight for term, weight in weights.items() if term[0] in fields}:
            weighed.append((max(matched.values()), Evidence(kind, f"{verb} {_best(query, matched)}")))
    if len(quoted := [term for term in weights if term[0] == terms.PHRASE]) > 1:
        best = max(quoted, key=weights.__getitem__)
        weighed.append((sum(map(weights.__getitem__, quoted)), Evidence("message", f'has a string with "{best[1:]}"')))
    if past:
        weighed.append((3 * max(past.values()), Evidence("history", f"its commits mention {_best(query, past)}")))
    if features.get("namesake") or features.get("usedby.test"):
        weighed.append((0, Evidence("graph", "a test that matches the task covers it")))
    elif features.get("usedby.named") or features.get("usedby.source"):
        weighed.append((0, Evidence("graph", "a file that matches the task uses it")))
    if features.get("recent.3", 0) > _RECENT:
        weighed.append((0, Evidence("recent", "one of the last commits changed it")))
    return [evidence for _, evidence in sorted(weighed, key=lambda pair: -pair[0])]


def _is_only_in(name: Name, path: str) -> bool:
    files = {place.path for place in name.places}
    return path in files and len(files) <= _MOST_WORDS


def _best(query: Query, weights: Mapping[str, float]) -> str:
    return _listed([query.spellings[term[1:]] for term in sorted(weights, key=lambda term: (-weights[term], term))])


def _listed(words: Sequence[str]) -> str:
    return ", ".join(f"`{word[:_LONGEST_WORD]}`" for word in list(dict.fromkeys(words))[:_MOST_WORDS])
