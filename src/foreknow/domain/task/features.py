"""The features of the likely-files model, which are comparable across repositories and tasks."""

from collections.abc import Mapping, Sequence
from math import log1p

from foreknow.base import paths
from foreknow.domain.task import file_profile
from foreknow.domain.task import vocabulary as words
from foreknow.domain.task.candidates import LAST_TOUCHES, WEAK_MATCH
from foreknow.domain.task.query import PARTS, TaskQuery
from foreknow.domain.task.search import CONFIG, DOC, KINDS, SOURCE, TEST, FileCatalog, Matches, Scores
from foreknow.history.timeline import Timeline
from foreknow.search import terms

Features = dict[str, float]  # a declared feature that is absent is 0

_HALF_LIVES = (3, 30, 300)  # in commits
_TOPICS = {TEST: words.ABOUT_TESTS, DOC: words.ABOUT_PROSE, CONFIG: words.ABOUT_SETUP}

_IN_TEXT = (terms.WORD, terms.NAME, terms.PAIR, terms.PHRASE)
_TEXT_FIELDS = (
    *_IN_TEXT,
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
    "said.text",
    # What the file alone has among the candidates, how much of the title it has, and how much of its name the task has.
    *(f"own.{part}" for part in PARTS),
    *("cover.title", "stem.title", "stem.any"),
    # The title's proper names in its text, and the title's rarest words in its path and as its folder.
    *("proper", "rare.path", "rare.folder"),
    # Links to the seeds, in the graph and in the history.
    *("with.named", "with.source", "with.test"),
    *("usedby.named", "usedby.source", "usedby.test", "namesake", "nearby"),
    # The file itself, and its kind together with the task's topic.
    *KINDS,
    *("size", "small", "hub"),
    *file_profile.FEATURES,
    *(f"{kind}.about.{KINDS[topic]}" for kind in KINDS if kind != KINDS[SOURCE] for topic in _TOPICS),
    # How often and how lately it changed.
    *(f"recent.{half_life}" for half_life in _HALF_LIVES),
    *("touches", "alone"),
)


def score_coverage(query: TaskQuery, catalog: FileCatalog, matches: Matches, rarity: Mapping[str, float]) -> Scores:
    """Scores each candidate by the task's terms that it shares with few rivals, and by whole titles and file names."""
    sources = [path for path in matches if catalog.kind(path) == SOURCE]
    totals: dict[str, float] = {}
    for path in sources:
        for term, value in matches[path].items():
            totals[term] = totals.get(term, 1) + value
    title = query.parts[0]
    stems = {term[1:]: rarity.get(term, 0) for term in title if term[0] == terms.WORD}
    rarest, proper = 1 + max(stems.values(), default=0), [terms.WORD + stem for stem in query.proper if stem in stems]
    scores: Scores = {}
    for path, matched in matches.items():
        in_path = [stem for stem in stems if terms.FILE_WORD + stem in matched or terms.FOLDER_WORD + stem in matched]
        folder = terms.stems(paths.basename(paths.folder(path)))
        name = [term for term in terms.path_terms(path) if term[0] == terms.FILE_WORD] or [""]
        scores[path] = {
            "cover.title": title_coverage(query, matched, rarity),
            "stem.title": (sum(term in title for term in name) / len(name)) ** 2,
            "stem.any": (sum(term in matched for term in name) / len(name)) ** 2,
            "proper": sum(matched.get(term, 0) for term in proper)
            / (WEAK_MATCH + sum(stems[term[1:]] for term in proper)),
            "rare.path": (max((stems[stem] for stem in in_path), default=0) / rarest) ** 2,
            "rare.folder": min((stems.get(stem, 0) for stem in folder), default=0) / rarest,
        }
    for name_of_part, part in zip(PARTS, query.parts, strict=True):
        shares = {term: part[term] / total for term, total in totals.items() if term in part and term[0] in _IN_TEXT}
        for path in sources if shares else ():
            own = sum([value * value * shares[term] for term, value in matches[path].items() if term in shares])
            scores[path][f"own.{name_of_part}"] = own
    return scores


def title_coverage(query: TaskQuery, matched: Mapping[str, float], rarity: Mapping[str, float]) -> float:
    """Returns the share of the title's words that a file has in its text or its path. Rare words count more."""
    stems = {term[1:]: rarity[term] for term in query.parts[0] if term[0] == terms.WORD and term in rarity}
    found = [weight for stem, weight in stems.items() if any(field + stem in matched for field in terms.PLAIN)]
    return sum(found) / (sum(stems.values()) + WEAK_MATCH)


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
        features = {signal: min(1.5, value / (best.get(signal, 0) + WEAK_MATCH)) for signal, value in signals.items()}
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
    latest = [(newest - position, len(timeline.files[position]) ** -0.5) for position in touches[-LAST_TOUCHES:]]
    recent = {
        f"recent.{half_life}": log1p(sum(weight * 0.5 ** (age / half_life) for age, weight in latest))
        for half_life in _HALF_LIVES
    }
    small_commits = sum(len(timeline.files[position]) <= 3 for position in touches[-LAST_TOUCHES:])
    return recent | {"touches": log1p(len(touches)), "alone": log1p(small_commits)}
