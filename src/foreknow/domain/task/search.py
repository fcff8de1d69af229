"""Scores files against a task's terms, by their text, definitions and path, and by the subjects of their commits."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import log, sqrt

from foreknow.domain.task.query import PARTS, Query
from foreknow.history.timeline import Timeline
from foreknow.search import terms
from foreknow.search.postings import Posting

KINDS = ("source", "test", "doc", "changelog", "example", "config", "other")
SOURCE, TEST, DOC, CHANGELOG, EXAMPLE, CONFIG, OTHER = range(len(KINDS))

Scores = dict[str, dict[str, float]]  # by path, then by signal
Matches = dict[str, dict[str, float]]  # by path, then by term

# For each field: how much it counts in the first pass, and how much a long file is discounted (BM25's b).
_FIELDS = {
    terms.WORD: (1.0, 0.75),
    terms.NAME: (1.0, 0.6),
    terms.PAIR: (0.7, 0.5),
    terms.PHRASE: (0.3, 0.2),
    terms.TOP: (1.5, 0.0),
    terms.MEMBER: (0.7, 0.0),
    terms.DEFINED: (1.0, 0.0),
    terms.DEFINED_WORD: (0.7, 0.5),
    terms.DEFINED_PAIR: (0.7, 0.2),
    terms.FILE: (2.0, 0.0),
    terms.FILE_WORD: (2.0, 0.0),
    terms.FOLDER_WORD: (0.7, 0.0),
}
_SATURATION = 1.2  # BM25's k1
_FIRST_PASS_POSTINGS = 12_000
_SIMILAR_COMMITS = 30
_COMMON_SUBJECT = 0.15  # a word in more of the subjects than this says nothing


class Catalog:
    """The indexed files of the current tree, by item number. An item of the past has an empty path."""

    def __init__(self, paths: Sequence[str], kinds: bytes, sizes: Sequence[int], typical: float) -> None:
        self.paths, self.kinds, self.sizes = paths, kinds, sizes
        self.typical = typical  # the mean size of a source file
        self.items = dict(zip(paths, range(len(paths)), strict=True))
        self.items.pop("", None)
        self.past = {item for item, path in enumerate(paths) if not path} if len(self.items) < len(paths) else set()

    def kind(self, path: str) -> int:
        return self.kinds[self.items[path]]


class TextSearch:
    def __init__(self, query: Query, catalog: Catalog, postings: Mapping[str, Posting]) -> None:
        self._query = query
        self._catalog = catalog
        self._postings = postings
        holders = {term: len(found.items) for term, found in postings.items()}
        if past := catalog.past:
            holders = {term: count - len(_among(past, postings[term].items)) for term, count in holders.items()}
        self._holders = {term: count for term, count in sorted(holders.items()) if count}
        self.rarity = {term: self._rarity(term) for term in self._holders}

    def _rarity(self, term: str) -> float:
        rarity = _idf(self._holders[term], len(self._catalog.items))
        if term[0] in (terms.TOP, terms.MEMBER):
            # Every example calls the best known functions, and few faults are in them.
            users = self._holders.get(terms.NAME + terms.folded(term[1:]), 1)
            return _idf(users, len(self._catalog.items)) / sqrt(self._holders[term])
        return rarity

    def first_pass(self) -> dict[str, float]:
        """A rough score for each file, from the terms that say most for the work that they take."""
        weights = {term: self._query.weight(term) * rare * _FIELDS[term[0]][0] for term, rare in self.rarity.items()}
        scores = [0.0] * len(self._catalog.paths)
        work = 0
        for term in sorted(weights, key=lambda term: (self._holders[term] ** 0.5 / weights[term], term)):
            weight = weights[term]
            for item, count in zip(*self._postings[term], strict=True):
                scores[item] += weight * count / (count + 1)
            if (work := work + self._holders[term]) > _FIRST_PASS_POSTINGS:
                break
        sizes, typical = self._catalog.sizes, self._catalog.typical
        return {
            path: scores[item] / (1 + sizes[item] / typical) ** 0.25
            for path, item in self._catalog.items.items()
            if scores[item]
        }

    def score(self, candidates: Collection[str]) -> tuple[Scores, Matches]:
        """BM25 for each part of the task and each field of the file."""
        paths = self._catalog.paths
        items = {self._catalog.items[path] for path in candidates}
        damping = {
            field: {
                item: _SATURATION * (1 - b + b * self._catalog.sizes[item] / self._catalog.typical) for item in items
            }
            for field, (_, b) in _FIELDS.items()
        }
        sums = {f"{part}.{field}": dict.fromkeys(items, 0.0) for part in PARTS for field in _FIELDS}
        matches: Matches = {path: {} for path in candidates}
        parts = list(zip(PARTS, self._query.parts, strict=True))
        for term, rarity in self.rarity.items():
            holders, counts = self._postings[term]
            damped = damping[term[0]]
            wanted = [(sums[f"{name}.{term[0]}"], part[term]) for name, part in parts if term in part]
            for item in _among(items, holders):
                count = counts[bisect_left(holders, item)]
                matches[paths[item]][term] = value = rarity * count / (count + damped[item])
                for total, weight in wanted:
                    total[item] += weight * value
        return {paths[item]: {name: of[item] for name, of in sums.items() if of[item]} for item in items}, matches


def by_subjects(query: Query, timeline: Timeline, positions: Mapping[str, list[int]]) -> tuple[Scores, Matches]:
    """`positions` has the commits whose subject holds each term."""
    scores: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    matches: dict[int, dict[str, float]] = {}
    likeness: dict[int, float] = defaultdict(float)
    title, *rest = query.parts
    for term, commits in sorted(positions.items()):
        if not 0 < len(commits) <= max(5, _COMMON_SUBJECT * len(timeline)):
            continue
        rarity = _idf(len(commits), len(timeline))
        first, later = title.get(term, 0), sum(part.get(term, 0) for part in rest) ** 0.5
        for position in commits:
            likeness[position] += rarity * (first + 0.3 * later)
        for file, count in Counter(chain.from_iterable(map(timeline.files.__getitem__, commits))).items():
            held = rarity * count / (count + 1 + len(timeline.touches[file]) / 30)
            share = rarity * count / (len(commits) + 2)
            score = scores[file]
            if first:
                score["title.subjects"] += first * held
                score["title.share"] += first * share
            if later:
                score["prose.subjects"] += later * held
                score["prose.share"] += later * share
            matches.setdefault(file, {})[term] = share * (first + 0.3 * later)
    for position in nlargest(_SIMILAR_COMMITS, likeness, key=lambda position: (likeness[position], position)):
        for file in timeline.files[position]:
            scores[file]["similar"] += likeness[position] ** 2 / 100 / len(timeline.files[position])
    named = timeline.paths
    return {named[file]: dict(of) for file, of in scores.items()}, {named[file]: of for file, of in matches.items()}


def bm25(catalog: Catalog, postings: Mapping[str, Posting]) -> list[str]:
    """The baseline: the source files by plain BM25, with a word of the path counted as one of the text."""
    sources = {item for item in catalog.items.values() if catalog.kinds[item] == SOURCE}
    by_word: dict[str, Counter[int]] = defaultdict(Counter)
    for term, posting in sorted(postings.items()):
        by_word[term[1:]].update({item: count for item, count in zip(*posting, strict=True) if item in sources})
    scores: dict[str, float] = defaultdict(float)
    for counts in by_word.values():
        for item, count in counts.items():
            damping = _SATURATION * (0.25 + 0.75 * catalog.sizes[item] / catalog.typical)
            scores[catalog.paths[item]] += _idf(len(counts), len(sources)) * count / (count + damping)
    return sorted(scores, key=lambda path: (-scores[path], path))


def _among(items: set[int], rising: Sequence[int]) -> Collection[int]:
    """For a common term, to look each item up is quicker than to go over its holders."""
    size = len(rising)
    if size < 8 * len(items):
        return items.intersection(rising)
    return [item for item in items if (at := bisect_left(rising, item)) < size and rising[at] == item]


def _idf(holders: int, total: int) -> float:
    return log(1 + (total - holders + 0.5) / (holders + 0.5))
