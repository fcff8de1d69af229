"""Scores files against a task's terms with BM25, by their text, definitions and path, and by their commit subjects."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import log, sqrt

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task.query import PARTS, TaskQuery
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
_COMMON_SUBJECT = 0.15  # a word in a larger share of the subjects is ignored


class FileCatalog:
    """The indexed files, by item number. An item for a deleted file or an old version has an empty path."""

    def __init__(self, paths: Sequence[str], kinds: bytes, sizes: Sequence[int], typical: float) -> None:
        self.paths, self.kinds, self.sizes = paths, kinds, sizes
        self.mean_size = typical  # the mean size of a source file
        self.items = dict(zip(paths, range(len(paths)), strict=True))
        self.items.pop("", None)
        self.stale_items = (
            {item for item, path in enumerate(paths) if not path} if len(self.items) < len(paths) else set()
        )

    def kind(self, path: str) -> int:
        return self.kinds[self.items[path]]

    def paths_of_kind(self, kind: int) -> list[str]:
        return sorted(path for path, its_kind in zip(self.paths, self.kinds, strict=True) if its_kind == kind and path)


class TextSearch:
    """Scores files for one query: all of them roughly with `first_pass`, then a few exactly with `score`."""

    def __init__(self, query: TaskQuery, catalog: FileCatalog, postings: Mapping[str, Posting]) -> None:
        self._query = query
        self._catalog = catalog
        self._postings = postings
        file_counts = {term: len(posting.items) for term, posting in postings.items()}
        if stale_items := catalog.stale_items:
            file_counts = {
                term: count - len(_intersect(stale_items, postings[term].items)) for term, count in file_counts.items()
            }
        self._file_counts = {term: count for term, count in sorted(file_counts.items()) if count}
        self.rarity = {term: self._rarity(term) for term in self._file_counts}

    def _rarity(self, term: str) -> float:
        rarity = _idf(self._file_counts[term], len(self._catalog.items))
        if term[0] in (terms.TOP, terms.MEMBER):
            # Widely used functions are discounted: every example calls them, but few bugs are in them.
            users = self._file_counts.get(terms.NAME + terms.folded(term[1:]), 1)
            return _idf(users, len(self._catalog.items)) / sqrt(self._file_counts[term])
        return rarity

    def files_with(self, term: str) -> list[str]:
        """Returns the files that have one of the query's terms."""
        items = self._postings[term].items if term in self._postings else ()
        return sorted(filter(None, map(self._catalog.paths.__getitem__, items)))

    def first_pass(self) -> dict[str, float]:
        """Returns a rough score for each file.

        To bound the work, it uses only the terms with most weight for their cost.
        """
        weights = {
            term: self._query.weights[term] * rarity * _FIELDS[term[0]][0] for term, rarity in self.rarity.items()
        }
        scores = [0.0] * len(self._catalog.paths)
        work = 0
        for term in sorted(weights, key=lambda term: (self._file_counts[term] ** 0.5 / weights[term], term)):
            weight = weights[term]
            for item, count in zip(*self._postings[term], strict=True):
                scores[item] += weight * count / (count + 1)
            if (work := work + self._file_counts[term]) > _FIRST_PASS_POSTINGS:
                break
        sizes, typical = self._catalog.sizes, self._catalog.mean_size
        return {
            path: scores[item] / (1 + sizes[item] / typical) ** 0.25
            for path, item in self._catalog.items.items()
            if scores[item]
        }

    def score(self, candidates: Collection[str]) -> tuple[Scores, Matches]:
        """Returns the candidates' BM25 scores for each part of the task and each field, and their matched terms."""
        paths = self._catalog.paths
        items = {self._catalog.items[path] for path in candidates}
        damping = {
            field: {
                item: _SATURATION * (1 - b + b * self._catalog.sizes[item] / self._catalog.mean_size) for item in items
            }
            for field, (_, b) in _FIELDS.items()
        }
        sums = {f"{part}.{field}": dict.fromkeys(items, 0.0) for part in PARTS for field in _FIELDS}
        matches: Matches = {path: {} for path in candidates}
        parts = list(zip(PARTS, self._query.parts, strict=True))
        for term, rarity in self.rarity.items():
            term_items, counts = self._postings[term]
            damped = damping[term[0]]
            wanted = [(sums[f"{name}.{term[0]}"], part[term]) for name, part in parts if term in part]
            for item in _intersect(items, term_items):
                count = counts[bisect_left(term_items, item)]
                matches[paths[item]][term] = value = rarity * count / (count + damped[item])
                for total, weight in wanted:
                    total[item] += weight * value
        return {
            paths[item]: {name: by_item[item] for name, by_item in sums.items() if by_item[item]} for item in items
        }, matches


class SubjectSearch(NamedTuple):
    """What the subjects of past commits say about a task."""

    scores: Scores
    matches: Matches
    similarity: Mapping[int, float]  # of each commit that shares a term with the task, by its position


def score_by_subjects(query: TaskQuery, timeline: Timeline, positions: Mapping[str, list[int]]) -> SubjectSearch:
    """Scores files by the subjects of the commits that changed them. `positions` has the commits for each term."""
    scores: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    matches: dict[int, dict[str, float]] = {}
    similarity: dict[int, float] = defaultdict(float)
    title, *rest = query.parts
    for term, commits in sorted(positions.items()):
        if not 0 < len(commits) <= max(5, _COMMON_SUBJECT * len(timeline)):
            continue
        rarity = _idf(len(commits), len(timeline))
        in_title, in_body = title.get(term, 0), sum(part.get(term, 0) for part in rest) ** 0.5
        for position in commits:
            similarity[position] += rarity * (in_title + 0.3 * in_body)
        for file, count in Counter(chain.from_iterable(map(timeline.files.__getitem__, commits))).items():
            saturated = rarity * count / (count + 1 + len(timeline.touches[file]) / 30)
            share = rarity * count / (len(commits) + 2)
            score = scores[file]
            if in_title:
                score["title.subjects"] += in_title * saturated
                score["title.share"] += in_title * share
            if in_body:
                score["prose.subjects"] += in_body * saturated
                score["prose.share"] += in_body * share
            matches.setdefault(file, {})[term] = share * (in_title + 0.3 * in_body)
    for position in nlargest(_SIMILAR_COMMITS, similarity, key=lambda position: (similarity[position], position)):
        for file in timeline.files[position]:
            scores[file]["similar"] += similarity[position] ** 2 / 100 / len(timeline.files[position])
    paths = timeline.paths
    return SubjectSearch(
        {paths[file]: dict(values) for file, values in scores.items()},
        {paths[file]: values for file, values in matches.items()},
        similarity,
    )


def bm25(catalog: FileCatalog, postings: Mapping[str, Posting]) -> list[str]:
    """Ranks the source files by plain BM25, as a baseline for backtests. Words of the path count as text."""
    sources = {item for item in catalog.items.values() if catalog.kinds[item] == SOURCE}
    by_word: dict[str, Counter[int]] = defaultdict(Counter)
    for term, posting in sorted(postings.items()):
        by_word[term[1:]].update({item: count for item, count in zip(*posting, strict=True) if item in sources})
    scores: dict[str, float] = defaultdict(float)
    for counts in by_word.values():
        for item, count in counts.items():
            damping = _SATURATION * (0.25 + 0.75 * catalog.sizes[item] / catalog.mean_size)
            scores[catalog.paths[item]] += _idf(len(counts), len(sources)) * count / (count + damping)
    return sorted(scores, key=lambda path: (-scores[path], path))


def _intersect(items: set[int], sorted_items: Sequence[int]) -> Collection[int]:
    """Returns the `items` that are in `sorted_items`. It uses binary search where that list is much the longer."""
    size = len(sorted_items)
    if size < 8 * len(items):
        return items.intersection(sorted_items)
    return [item for item in items if (index := bisect_left(sorted_items, item)) < size and sorted_items[index] == item]


def _idf(containing: int, total: int) -> float:
    return log(1 + (total - containing + 0.5) / (containing + 0.5))
