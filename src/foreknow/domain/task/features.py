"""Describes each file that a task may edit, in numbers that mean the same in any repository and for any task."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from math import log1p
from typing import NamedTuple

from foreknow.base import paths
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.grounding import Name
from foreknow.domain.task.names import EDIT, OTHER, PATH
from foreknow.domain.task.query import Query
from foreknow.domain.task.search import CONFIG, DOC, KINDS, SOURCE, TEST, Catalog, Scores
from foreknow.history.timeline import Timeline
from foreknow.search import terms

Features = dict[str, float]

_SOURCES, _OTHERS, _BY_HISTORY, _RECENT_COMMITS = 36, 12, 8, 3
_SEEDS = 5
_MOST_PLACES = 6
_HALF_LIVES = (3, 30, 300)  # in commits
_LAST_TOUCHES = 40
_WEAK = 2.0  # a best score of about this much is no match to speak of
_TOPICS = {TEST: words.ABOUT_TESTS, DOC: words.ABOUT_PROSE, CONFIG: words.ABOUT_SETUP}


class Seed(NamedTuple):
    """A file that matches the task, whose neighbours in the graph may be the place to edit."""

    path: str
    signal: str
    weight: float


def named(names: Iterable[Name]) -> Scores:
    """The files that the task's names lead to. A name with several places is shared between them."""
    scores: Scores = {}
    for name in names:
        files = dict.fromkeys(place.path for place in name.places)
        what = "symbol" if name.mention.kind != PATH and name.places and name.places[0].symbol else "file"
        how = "pasted" if name.mention.pasted else {EDIT: "edit", OTHER: "said"}.get(name.mention.role, "said")
        for path in files if len(files) <= _MOST_PLACES else ():
            signals = scores.setdefault(path, {})
            signals[f"{how}.{what}"] = signals.get(f"{how}.{what}", 0) + 1 / len(files)
    return scores


def candidates(rough: Mapping[str, float], files: Catalog, past: Scores, timeline: Timeline) -> list[str]:
    ordered = sorted(rough, key=lambda path: (-rough[path], path))
    sources = [path for path in ordered if files.kind(path) == SOURCE][:_SOURCES]
    others = [path for path in ordered if files.kind(path) != SOURCE][:_OTHERS]
    alike = [path for path in past if path in files.items and "similar" in past[path]]
    recent = [timeline.paths[file] for commit in timeline.files[-_RECENT_COMMITS:] for file in commit[:5]]
    by_history = nlargest(_BY_HISTORY, sorted(alike), key=lambda path: past[path]["similar"])
    return [*sources, *others, *by_history, *(path for path in recent if path in files.items)]


def seeds(pool: Sequence[str], rough: Mapping[str, float], files: Catalog, said: Scores) -> list[Seed]:
    found = [Seed(path, "named", min(1, sum(said[path].values()))) for path in list(said)[:_SEEDS]]
    for kind in (SOURCE, TEST):
        best = [path for path in pool if path in rough and files.kind(path) == kind][:_SEEDS]
        found += [Seed(path, KINDS[kind], (rough[path] / (rough[best[0]] + _WEAK)) ** 2) for path in best]
    return found


def by_graph(pool: Sequence[str], uses: Mapping[Seed, Mapping[str, int]]) -> Scores:
    """`uses` has, for each seed, how many definitions it takes from each file."""
    scores: Scores = {path: {} for path in pool}
    subjects = {path: _subject(path) for path in pool}
    for seed, used in uses.items():
        total = sum(used.values()) + len(used)
        subject = _subject(seed.path) if seed.signal == KINDS[TEST] else None
        for path, signals in scores.items():
            if path in used:
                share = seed.weight * ((used[path] + 1) / total) ** 0.5
                signals[f"usedby.{seed.signal}"] = signals.get(f"usedby.{seed.signal}", 0) + share
            if path != seed.path and subject and subject == subjects[path]:
                signals["namesake"] = max(signals.get("namesake", 0), seed.weight)
            if path != seed.path and paths.folder(path) == paths.folder(seed.path) and seed.signal == KINDS[SOURCE]:
                signals["nearby"] = signals.get("nearby", 0) + seed.weight
    return scores


def _subject(path: str) -> list[str]:
    return [piece for piece in terms.stems(paths.stem(path)) if piece not in ("test", "spec")]


def describe(
    query: Query, files: Catalog, searched: Scores, linked: Sequence[Scores], timeline: Timeline
) -> dict[str, Features]:
    """`searched` has the scores of each candidate, which mean most beside the best. `linked` has plain counts."""
    sums = {path: _with_sums(signals) for path, signals in searched.items()}
    best: dict[str, float] = {}
    for path in [path for path in sums if files.kind(path) == SOURCE] or sums:
        for signal, value in sums[path].items():
            if value > best.get(signal, 0):
                best[signal] = value
    topics = [kind for kind, said in _TOPICS.items() if not said.isdisjoint(query.title)]
    described = {}
    for path, signals in sums.items():
        features = {signal: min(1.5, value / (best.get(signal, 0) + _WEAK)) for signal, value in signals.items()}
        features |= {f"log.{signal}": log1p(value) for signal, value in signals.items() if signal.startswith("all.")}
        for scores in linked:
            features |= {signal: log1p(value) for signal, value in scores.get(path, {}).items()}
        described[path] = features | _about_file(path, files, topics) | _activity(timeline, path)
    return described


def _with_sums(signals: Mapping[str, float]) -> dict[str, float]:
    found = dict(signals)
    for signal, value in signals.items():
        whole = f"all.{signal.rpartition('.')[2]}"
        found[whole] = found.get(whole, 0) + value
    return found


def _about_file(path: str, files: Catalog, topics: list[int]) -> Features:
    kind, size = files.kind(path), files.sizes[files.items[path]]
    features = {KINDS[kind]: 1.0, "size": log1p(size / 1000), "small": 1 / (1 + size / 1000)}
    if kind != SOURCE:
        features |= {f"{KINDS[kind]}.about.{KINDS[topic]}": 1.0 for topic in topics}
    if paths.stem(path) in ("__init__", "index", "mod", "lib"):
        features["hub"] = 1.0
    return features


def _activity(timeline: Timeline, path: str) -> Features:
    touches = timeline.touches_of(path)
    newest = len(timeline.files) - 1
    # A commit of many files says little about each.
    latest = [(newest - position, len(timeline.files[position]) ** -0.5) for position in touches[-_LAST_TOUCHES:]]
    recent = {f"recent.{life}": log1p(sum(part * 0.5 ** (age / life) for age, part in latest)) for life in _HALF_LIVES}
    alone = sum(len(timeline.files[position]) <= 3 for position in touches[-_LAST_TOUCHES:])
    return recent | {"touches": log1p(len(touches)), "alone": log1p(alone)}
