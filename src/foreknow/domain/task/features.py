"""The candidates of the likely-files model, and their features, which are comparable across repositories and tasks."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from math import log1p

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.grounding import GroundedName
from foreknow.domain.task.names import EDIT, PATH
from foreknow.domain.task.query import PARTS, TaskQuery
from foreknow.domain.task.search import CONFIG, DOC, KINDS, SOURCE, TEST, FileCatalog, Scores
from foreknow.history.timeline import Timeline
from foreknow.search import terms

Features = dict[str, float]  # a declared feature that is absent is 0

_SOURCES, _OTHERS, _BY_HISTORY, _RECENT_COMMITS = 36, 12, 8, 3  # how many of each give candidates
_SEEDS = 5
_MOST_PLACES = 6
_HALF_LIVES = (3, 30, 300)  # in commits
_LAST_TOUCHES = 40
_WEAK_MATCH = 2.0  # added to the best score before dividing by it, so that the best of poor matches stays low
_TOPICS = {TEST: words.ABOUT_TESTS, DOC: words.ABOUT_PROSE, CONFIG: words.ABOUT_SETUP}

_TEXT_FIELDS = (
    *(terms.WORD, terms.NAME, terms.PAIR, terms.PHRASE),
    *(terms.TOP, terms.MEMBER, terms.DEFINED, terms.DEFINED_WORD, terms.DEFINED_PAIR),
    *(terms.FILE, terms.FILE_WORD, terms.FOLDER_WORD),
)
_SUMS = [f"all.{field}" for field in (*_TEXT_FIELDS, "subjects", "share", "similar")]
# Every feature of the model. After a change here, or to how one is computed, run `python -m bench.train_likely`.
FEATURES = (
    # BM25 of each part of the task against each field of the file.
    *(f"{part}.{field}" for part in PARTS for field in _TEXT_FIELDS),
    # The task against the subjects of the file's commits.
    *("title.subjects", "title.share", "prose.subjects", "prose.share", "similar"),
    # Those scores summed over the parts of the task.
    *_SUMS,
    *(f"log.{name}" for name in _SUMS),
    # The task names the file, or a definition in it.
    *(f"{how}.{what}" for how in ("edit", "said", "pasted") for what in ("file", "symbol")),
    # Links to the seeds.
    *("usedby.named", "usedby.source", "usedby.test", "namesake", "nearby"),
    # The file itself, and its kind together with the task's topic.
    *KINDS,
    *("size", "small", "hub"),
    *(f"{kind}.about.{KINDS[topic]}" for kind in KINDS if kind != KINDS[SOURCE] for topic in _TOPICS),
    # How often and how lately it changed.
    *(f"recent.{half_life}" for half_life in _HALF_LIVES),
    *("touches", "alone"),
)


class Seed(NamedTuple):
    """A file that matches the task, whose neighbours in the graph may be the place to edit."""

    path: str
    signal: str  # why it is a seed: "named", "source" or "test"
    weight: float


def score_named_files(names: Iterable[GroundedName]) -> Scores:
    """Scores the files that the task's names lead to. A name with several files is shared between them."""
    scores: Scores = {}
    for name in names:
        files = dict.fromkeys(place.path for place in name.places)
        what = "symbol" if name.mention.kind != PATH and name.places and name.places[0].symbol else "file"
        how = "pasted" if name.mention.is_pasted else "edit" if name.mention.role == EDIT else "said"
        for path in files if len(files) <= _MOST_PLACES else ():
            signals = scores.setdefault(path, {})
            signals[f"{how}.{what}"] = signals.get(f"{how}.{what}", 0) + 1 / len(files)
    return scores


def choose_candidates(
    rough: Mapping[str, float], catalog: FileCatalog, history: Scores, timeline: Timeline
) -> list[str]:
    """The best files by the `rough` text score, and those of similar and recent commits. A path may repeat."""
    ordered = sorted(rough, key=lambda path: (-rough[path], path))
    sources = [path for path in ordered if catalog.kind(path) == SOURCE][:_SOURCES]
    others = [path for path in ordered if catalog.kind(path) != SOURCE][:_OTHERS]
    similar = [path for path in history if path in catalog.items and "similar" in history[path]]
    recent = [timeline.paths[file] for commit in timeline.files[-_RECENT_COMMITS:] for file in commit[:5]]
    by_history = nlargest(_BY_HISTORY, sorted(similar), key=lambda path: history[path]["similar"])
    return [*sources, *others, *by_history, *(path for path in recent if path in catalog.items)]


def choose_seeds(
    pool: Sequence[str], rough: Mapping[str, float], catalog: FileCatalog, name_scores: Scores
) -> list[Seed]:
    """The first files that the task names, and the source files and tests that match it best."""
    chosen = [Seed(path, "named", min(1, sum(name_scores[path].values()))) for path in list(name_scores)[:_SEEDS]]
    for kind in (SOURCE, TEST):
        best = [path for path in pool if path in rough and catalog.kind(path) == kind][:_SEEDS]
        chosen += [Seed(path, KINDS[kind], (rough[path] / (rough[best[0]] + _WEAK_MATCH)) ** 2) for path in best]
    return chosen


def score_links_to_seeds(pool: Sequence[str], uses: Mapping[Seed, Mapping[str, int]]) -> Scores:
    """Scores each candidate by its links to the seeds. `uses` counts the definitions that a seed takes from a file."""
    scores: Scores = {path: {} for path in pool}
    stems = {path: _name_stems(path) for path in pool}
    for seed, used in uses.items():
        total = sum(used.values()) + len(used)
        tested = _name_stems(seed.path) if seed.signal == KINDS[TEST] else None
        for path, signals in scores.items():
            if path in used:
                share = seed.weight * ((used[path] + 1) / total) ** 0.5
                signals[f"usedby.{seed.signal}"] = signals.get(f"usedby.{seed.signal}", 0) + share
            if path != seed.path and tested and tested == stems[path]:
                signals["namesake"] = max(signals.get("namesake", 0), seed.weight)
            if path != seed.path and paths.folder(path) == paths.folder(seed.path) and seed.signal == KINDS[SOURCE]:
                signals["nearby"] = signals.get("nearby", 0) + seed.weight
    return scores


def _name_stems(path: str) -> list[str]:
    """The stems of a file's name without "test" and "spec", so that a test and the file it tests give the same."""
    return [stem for stem in terms.stems(paths.stem(path)) if stem not in ("test", "spec")]


def candidate_features(
    query: TaskQuery, catalog: FileCatalog, searched: Scores, linked: Sequence[Scores], timeline: Timeline
) -> dict[str, Features]:
    """The features of each candidate.

    The scores in `searched` are taken relative to the best source file's. Those in `linked` are plain counts.
    """
    sums = {path: _with_sums(signals) for path, signals in searched.items()}
    best: dict[str, float] = {}
    for path in [path for path in sums if catalog.kind(path) == SOURCE] or sums:
        for signal, value in sums[path].items():
            if value > best.get(signal, 0):
                best[signal] = value
    topics = [kind for kind, topic_words in _TOPICS.items() if not topic_words.isdisjoint(query.title)]
    described = {}
    for path, signals in sums.items():
        features = {signal: min(1.5, value / (best.get(signal, 0) + _WEAK_MATCH)) for signal, value in signals.items()}
        features |= {f"log.{signal}": log1p(value) for signal, value in signals.items() if signal.startswith("all.")}
        for scores in linked:
            features |= {signal: log1p(value) for signal, value in scores.get(path, {}).items()}
        described[path] = features | _file_features(path, catalog, topics) | _activity_features(timeline, path)
    return described


def _with_sums(signals: Mapping[str, float]) -> dict[str, float]:
    """The signals, and `all.FIELD` for the sum of each field's."""
    with_sums = dict(signals)
    for signal, value in signals.items():
        sum_name = f"all.{signal.rpartition('.')[2]}"
        with_sums[sum_name] = with_sums.get(sum_name, 0) + value
    return with_sums


def _file_features(path: str, catalog: FileCatalog, topics: list[int]) -> Features:
    kind, size = catalog.kind(path), catalog.sizes[catalog.items[path]]
    features = {KINDS[kind]: 1.0, "size": log1p(size / 1000), "small": 1 / (1 + size / 1000)}
    if kind != SOURCE:
        features |= {f"{KINDS[kind]}.about.{KINDS[topic]}": 1.0 for topic in topics}
    if paths.stem(path) in ("__init__", "index", "mod", "lib"):
        features["hub"] = 1.0
    return features


def _activity_features(timeline: Timeline, path: str) -> Features:
    touches = timeline.touches_of(path)
    newest = len(timeline.files) - 1
    # A commit of many files says little about each.
    latest = [(newest - position, len(timeline.files[position]) ** -0.5) for position in touches[-_LAST_TOUCHES:]]
    recent = {
        f"recent.{half_life}": log1p(sum(weight * 0.5 ** (age / half_life) for age, weight in latest))
        for half_life in _HALF_LIVES
    }
    small_commits = sum(len(timeline.files[position]) <= 3 for position in touches[-_LAST_TOUCHES:])
    return recent | {"touches": log1p(len(touches)), "alone": log1p(small_commits)}
