"""A task as search terms, kept apart by where they stand: in its first line, its other prose or what it pastes."""

import re
from collections import Counter
from math import log
from typing import NamedTuple

from foreknow.domain.task import parts, traces
from foreknow.domain.task.vocabulary import GRAMMAR, REPORTING
from foreknow.search import terms

PARTS = ("title", "prose", "code")
Weights = dict[str, float]  # by term

_SHARES = (2.5, 1.0, 0.7)
_MOST_TOKENS = 160  # different ones, in each part
_MOST_PHRASES = 250
_LONGEST_TITLE = 200
_IDLE = GRAMMAR | REPORTING
_ADDRESS = re.compile(r"\b[a-z]{2,10}://\S+")
# What a report's form asks of everyone: its headings, and the versions in use.
_HEADING = re.compile(r"\s*(?:#{1,6} [\w ,/?'-]{1,40}|\*\*[\w ,/?'-]{1,40}:?\*\*):?\s*")
_SETUP = re.compile(
    r"\W*(?:(?:[\w.-]+ ){0,2}(?:versions?|extensions|tools)|os|platform|plugins|rootdir|cachedir|browser)\W*[:=].*"
    r"|\W*[\w.-]+\W{1,40}v?\d+\.\d+\S*\W*|platform \w+ -- .*",
    re.IGNORECASE,
)


class Query(NamedTuple):
    parts: tuple[Weights, ...]  # as in PARTS
    spellings: dict[str, str]  # the word or name behind a term, less the term's first letter
    frames: list[traces.Frame]
    title: list[str]  # in lower case
    length: int  # in words and names

    def weight(self, term: str) -> float:
        """A rough one, for the whole task."""
        return sum(share * part.get(term, 0) for share, part in zip(_SHARES, self.parts, strict=True))


def of(task: str) -> Query:
    prose, pasted, _ = parts.split(task)
    frames = traces.frames(f"{prose}\n{pasted}")
    title, _, prose = prose.partition("\n")
    if len(title) > _LONGEST_TITLE:
        end = title.find(". ", 20, _LONGEST_TITLE) + 1 or title.rfind(" ", 0, _LONGEST_TITLE) + 1
        title, prose = title[:end], f"{title[end:]}\n{prose}"
    texts = [_ADDRESS.sub(" ", title), _plain(prose, _HEADING), _plain(pasted, None)]
    spellings: dict[str, str] = {}
    weights = tuple(_weights(text, spellings) for text in texts)
    return Query(weights, spellings, frames, terms.tokens(title.lower()), len(terms.tokens(" ".join(texts))))


def _plain(text: str, heading: re.Pattern[str] | None) -> str:
    """Without what is not about this task, and without the paths of a trace, which count as frames."""
    lines = _ADDRESS.sub(" ", text).split("\n")
    kept = [line[:1000] for line in lines if not _SETUP.fullmatch(line[:200])]
    return "\n".join(traces.without_path(line) for line in kept if not (heading and heading.fullmatch(line)))


def _weights(text: str, spellings: dict[str, str]) -> Weights:
    found: Counter[str] = Counter()
    seen: set[str] = set()
    for line in text.split("\n"):
        before = ""
        for token in terms.tokens(line):
            if token.lower() in _IDLE or (token not in seen and len(seen) == _MOST_TOKENS):
                before = ""
                continue
            seen.add(token)
            for term, spelling in _terms(before, token):
                found[term] += 1
                spellings.setdefault(term[1:], spelling)
            before = token
    quoted = dict.fromkeys(phrase for line in text.split("\n") for phrase in terms.phrases(line))
    found.update(terms.PHRASE + phrase for phrase in list(quoted)[:_MOST_PHRASES])
    return {term: 1 + log(count) for term, count in found.items()}


def _terms(before: str, token: str) -> list[tuple[str, str]]:
    """With what to call each. Two plain words may be one name in the code, as "line decoder" is `LineDecoder`."""
    pieces = terms.stems(token)
    joined = "".join(pieces)
    found = [terms.NAME + terms.folded(token), terms.TOP + token, terms.MEMBER + token]
    found += [terms.DEFINED + joined, terms.FILE + joined] if joined else []
    for piece in pieces:
        found += [field + piece for field in (terms.WORD, terms.DEFINED_WORD, terms.FILE_WORD, terms.FOLDER_WORD)]
    found += [field + pair for pair in terms.pairs(pieces) for field in (terms.PAIR, terms.DEFINED_PAIR)]
    spelled = [(term, token) for term in found]
    if pieces and (earlier := terms.stems(before)):
        pair, both = f"{earlier[-1]} {pieces[0]}", "".join(earlier) + joined
        across = (terms.PAIR + pair, terms.DEFINED_PAIR + pair, terms.DEFINED + both, terms.FILE + both)
        spelled += [(term, f"{before} {token}") for term in across]
    return spelled
