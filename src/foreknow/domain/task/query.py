"""Turns a task into weighted search terms, separately for its title, its other prose and its pasted text."""

import re
from collections import Counter
from math import log

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import pasted_text, traces
from foreknow.domain.task.vocabulary import GRAMMAR, REPORTING
from foreknow.search import terms

PARTS = ("title", "prose", "code")
Weights = dict[str, float]  # by term

_PART_WEIGHTS = (2.5, 1.0, 0.7)
_MOST_TOKENS = 160  # distinct tokens in each part
_MOST_PHRASES = 250
_LONGEST_TITLE = 200
_STOP_WORDS = GRAMMAR | REPORTING
_WORD_FIELDS = (terms.WORD, terms.DEFINED_WORD, terms.FILE_WORD, terms.FOLDER_WORD)
_PROPER_NAME = re.compile(r"(?<=\w )[A-Z]\w+|\b[A-Z]{3,}\b|\b\w*[a-z][A-Z_]\w+|(?<=[`@])\w+")
_URL = re.compile(r"\b[a-z]{2,10}://\S+")
# The boilerplate of an issue template: its headings, and the lines about versions and platform.
_HEADING = re.compile(r"\s*(?:#{1,6} [\w ,/?'-]{1,40}|\*\*[\w ,/?'-]{1,40}:?\*\*):?\s*")
_ENVIRONMENT_LINE = re.compile(
    r"\W*(?:(?:[\w.-]+ ){0,2}(?:versions?|extensions|tools)|os|platform|plugins|rootdir|cachedir|browser)\W*[:=].*"
    r"|\W*[\w.-]+\W{1,40}v?\d+\.\d+\S*\W*|platform \w+ -- .*",
    re.IGNORECASE,
)


class TaskQuery(NamedTuple):
    """The search terms and the stack frames of a task."""

    parts: tuple[Weights, ...]  # as in PARTS
    weights: Weights  # a rough weight of each term over all the parts
    spellings: dict[str, str]  # by term: the name, or the word of a name, that it comes from
    frames: list[traces.StackFrame]
    title: list[str]  # in lower case
    length: int  # in words and names
    proper: list[str]  # the stems of the title's names: "Discord", `parse_url`


def build_query(task: str) -> TaskQuery:
    """Returns the query for a task. Its first line is the title, cut at a sentence or a word if it is long."""
    prose, pasted, _ = pasted_text.split(task)
    frames = traces.find_frames(f"{prose}\n{pasted}")
    title, _, prose = prose.partition("\n")
    if len(title) > _LONGEST_TITLE:
        end = title.find(". ", 20, _LONGEST_TITLE) + 1 or title.rfind(" ", 0, _LONGEST_TITLE) + 1
        title, prose = title[:end], f"{title[end:]}\n{prose}"
    texts = [_URL.sub(" ", title), _strip_boilerplate(prose, _HEADING), _strip_boilerplate(pasted, None)]
    spellings: dict[str, str] = {}
    weights = tuple(_term_weights(text, spellings) for text in texts)
    proper = list(dict.fromkeys(stem for name in _PROPER_NAME.findall(title) for stem in terms.stems(name)))
    overall: Weights = {}
    for share, part in zip(_PART_WEIGHTS, weights, strict=True):
        for term, weight in part.items():
            overall[term] = overall.get(term, 0) + share * weight
    length = len(terms.tokens(" ".join(texts)))
    return TaskQuery(weights, overall, spellings, frames, terms.tokens(title.lower()), length, proper)


def _strip_boilerplate(text: str, heading: re.Pattern[str] | None) -> str:
    """Removes URLs, template lines, and the paths in stack traces, which are used as frames and not as terms."""
    lines = _URL.sub(" ", text).split("\n")
    kept = [line[:1000] for line in lines if not _ENVIRONMENT_LINE.fullmatch(line[:200])]
    return "\n".join(traces.without_path(line) for line in kept if not (heading and heading.fullmatch(line)))


def _term_weights(text: str, spellings: dict[str, str]) -> Weights:
    """Returns the weight of each term in the text, and adds how each was written to `spellings`."""
    counts: Counter[str] = Counter()
    seen: set[str] = set()
    for line in text.split("\n"):
        previous = ""
        for token in terms.tokens(line):
            if token.lower() in _STOP_WORDS or (token not in seen and len(seen) == _MOST_TOKENS):
                previous = ""
                continue
            seen.add(token)
            for term, spelling in _terms_of(previous, token):
                counts[term] += 1
                spellings.setdefault(term, spelling)
            previous = token
    quoted = dict.fromkeys(phrase for line in text.split("\n") for phrase in terms.phrases(line))
    counts.update(terms.PHRASE + phrase for phrase in list(quoted)[:_MOST_PHRASES])
    return {term: 1 + log(count) for term, count in counts.items()}


def _terms_of(previous: str, token: str) -> list[tuple[str, str]]:
    """Returns the terms of a token, each with its spelling.

    Some join it to the previous token, because "line decoder" may be `LineDecoder` in the code.
    """
    words, stems = terms.pieces(token), terms.stems(token)
    joined = "".join(stems)
    whole = [terms.NAME + terms.folded(token), terms.TOP + token, terms.MEMBER + token]
    spelled = [(term, token) for term in (*whole, *([terms.DEFINED + joined, terms.FILE + joined] if joined else []))]
    for stem, word in zip(stems, words, strict=True):
        spelled += [(field + stem, word) for field in _WORD_FIELDS]
    spelled += [(field + pair, token) for pair in terms.pairs(stems) for field in (terms.PAIR, terms.DEFINED_PAIR)]
    if stems and (earlier := terms.stems(previous)):
        pair, both = f"{earlier[-1]} {stems[0]}", "".join(earlier) + joined
        across = (terms.PAIR + pair, terms.DEFINED_PAIR + pair, terms.DEFINED + both, terms.FILE + both)
        spelled += [(term, f"{previous} {token}") for term in across]
    return spelled
