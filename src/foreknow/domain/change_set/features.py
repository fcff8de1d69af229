"""Declares the change set model's features, picks its candidates, and computes their features.

A *seed* is one of the task's own files: stated by it, or among the likeliest.
"""

from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.change_set import entries, habits
from foreknow.domain.change_set.habits import RecentHistory, SeedHistory
from foreknow.domain.findings import zones
from foreknow.domain.task import vocabulary
from foreknow.domain.task.features import Features, title_coverage
from foreknow.domain.task.query import TaskQuery
from foreknow.search import terms

# How many candidates each source gives.
_BY_HISTORY, _BY_TEXT, _BY_GRAPH, _IN_ALL = 12, 6, 8, 40
_OPENINGS = {
    "fix": "fix fixes fixed bugfix prevent avoid handle correct",
    "add": "add adds added feat feature implement support allow introduce",
    "reshape": "refactor simplify extract move rename cleanup clean split",
    "remove": "remove removed drop delete deprecate",
    "chore": "chore bump release update upgrade build ci style perf",
}
_TOPICS = {"tests": vocabulary.ABOUT_TESTS, "prose": vocabulary.ABOUT_PROSE, "setup": vocabulary.ABOUT_SETUP}
_TEXT_GROUPS = {
    **dict.fromkeys((terms.WORD, terms.PHRASE), "text.words"),
    **dict.fromkeys((terms.NAME, terms.PAIR), "text.names"),
    **dict.fromkeys((terms.TOP, terms.MEMBER, terms.DEFINED, terms.DEFINED_WORD, terms.DEFINED_PAIR), "text.defines"),
    **dict.fromkeys((terms.FILE, terms.FILE_WORD, terms.FOLDER_WORD), "text.path"),
}
GRAPH_FEATURES = (
    *("graph.user", "graph.used", "graph.uses_edited", "graph.used_by_edited", "graph.uses_matching"),
    *("graph.used_matching", "graph.names_edited", "graph.names_file", "name.alike"),
)
_LEAD_WEIGHTS = dict(zip(GRAPH_FEATURES, (0.03, 0.03, 0.15, 0.08, 0.15, 0.15, 0.25, 0.1, 0.4), strict=True))
# Each of these is also given as a share of the best candidate's, and of the best candidate's of the same role.
_COMPARED = (
    *("pair", "pair_similar", "with_folder", "lead", "likely", "text.all", "text.path", "text.shared", "text.cover"),
    *("subjects.title", "subjects.similar", "graph.user", "graph.used", "graph.names_edited", "name.alike"),
)
# Every feature of the model. After a change here, or to how one is computed, run `python -m bench.train_change_set`.
FEATURES = (
    *habits.FEATURES,
    *GRAPH_FEATURES,
    *dict.fromkeys(_TEXT_GROUPS.values()),
    *("text.all", "text.shared", "text.unshared", "text.rarest", "text.cover", "text.seed_cover"),
    *("subjects.title", "subjects.share", "subjects.similar"),
    *(f"rule.{rule}" for rule in entries.RULES),
    *("name.role", "name.zone", "name.seed_role", "name.seed_zone", "name.same", "name.apart", "name.same_suffix"),
    *("name.folders", "size", "seed.size", "seed.weight", "seed.users", "seed.edited", "lead", "likely", "pair_sum"),
    *("task.words", "task.stated", "task.best", *(f"task.{name}" for name in (*_OPENINGS, *_TOPICS))),
    *(f"{name}_of_{rival}" for name in _COMPARED for rival in ("best", "peers")),
)


class Seed(NamedTuple):
    """One of the task's own files, with what the history and the graph tie to it."""

    path: str
    weight: float  # the chance that the task edits it
    history: SeedHistory
    ties: Mapping[str, Features]  # by file: those of GRAPH_FEATURES
    edited: Sequence[str]  # the qualified names of the definitions that the task will likely edit


class TaskFacts(NamedTuple):
    """What the search found for the task. The mappings are by path."""

    query: TaskQuery
    is_stated: bool  # whether the task states its own files
    likely: Mapping[str, float]  # the confidence of the likely-files model
    rough_scores: Mapping[str, float]
    rarity: Mapping[str, float]  # by term
    subject_scores: Mapping[str, Mapping[str, float]]
    implied: Sequence[entries.ChangeEntry]


def choose_candidates(
    task: TaskFacts, seeds: Sequence[Seed], recent: RecentHistory, files: Collection[str]
) -> dict[str, float]:
    """Returns the candidates among `files`, each with the rough score that picked it."""
    by_history: dict[str, float] = {}
    by_graph: dict[str, float] = {}
    for seed in seeds:
        for path, score in seed.history.rough_scores().items():
            by_history[path] = by_history.get(path, 0) + seed.weight * score
        for path, ties in seed.ties.items():
            score = sum([_LEAD_WEIGHTS[name] * min(1, amount) for name, amount in ties.items()])
            by_graph[path] = by_graph.get(path, 0) + seed.weight * score
    best_text = max(task.rough_scores.values(), default=0) + 2
    lead = {path: score / 2 for path, score in recent.rough_scores().items()}
    for scores in (by_history, by_graph, task.likely, {entry.path: entry.confidence for entry in task.implied[:12]}):
        for path, score in scores.items():
            lead[path] = lead.get(path, 0) + score
    stated = {seed.path for seed in seeds if task.is_stated}
    lead = {
        path: score + 0.3 * task.rough_scores.get(path, 0) / best_text
        for path, score in lead.items()
        if path in files and path not in stated
    }
    chosen = dict.fromkeys(seed.path for seed in seeds if seed.path in lead)
    for scores, count in ((by_history, _BY_HISTORY), (task.likely, _BY_TEXT), (by_graph, _BY_GRAPH)):
        chosen |= dict.fromkeys(
            path for _, path in nlargest(count, [(scores[path], path) for path in scores if path in lead])
        )
    for _, path in nlargest(_IN_ALL, zip(lead.values(), lead, strict=True)):
        if len(chosen) < _IN_ALL:
            chosen[path] = None
    return {path: lead[path] for path in chosen}


def candidate_features(
    task: TaskFacts,
    seeds: Sequence[Seed],
    recent: RecentHistory,
    leads: Mapping[str, float],
    matches: Mapping[str, Mapping[str, float]],
    sizes: Mapping[str, int],
) -> dict[str, Features]:
    """Returns the features of each candidate in `leads`. `matches` and `sizes` also cover the seeds."""
    shared = _task_features(task, seeds)
    weights = task.query.weights
    of_seed = {seed.path: _seed_features(task, seed, matches[seed.path], sizes[seed.path]) for seed in seeds}
    described = {}
    for path, lead in leads.items():
        subjects = task.subject_scores.get(path, {})
        features = shared | recent.file_features(path) | {
            "lead": lead,
            "likely": task.likely.get(path, 0),
            "size": sizes[path],
            "name.role": roles.role_of(path),
            "name.zone": zones.zone_of(path),
            "subjects.title": subjects.get("title.subjects", 0),
            "subjects.share": subjects.get("title.share", 0),
            "subjects.similar": subjects.get("similar", 0),
            "text.cover": title_coverage(task.query, matches[path], task.rarity),
        }  # fmt: skip
        if cause := cause_of(path, seeds):
            features |= of_seed[cause.path] | cause.history.pair_features(path) | cause.ties.get(path, {})
            features |= _name_features(path, cause.path)
            features["pair_sum"] = sum(seed.weight * seed.history.weight_of(path) for seed in seeds)
        described[path] = features | _text_features(weights, matches[path], matches[cause.path] if cause else {})
    for entry in task.implied:
        if entry.path in described and entry.evidence:
            described[entry.path][f"rule.{entry.evidence[0].kind}"] = entry.confidence
    _add_comparisons(described.values())
    return described


def cause_of(path: str, seeds: Sequence[Seed]) -> Seed | None:
    """Returns the seed that points to a file most strongly; None if the file is the only seed."""

    def tie(seed: Seed) -> float:
        in_graph = sum(_LEAD_WEIGHTS[name] * min(1, amount) for name, amount in seed.ties.get(path, {}).items())
        return seed.weight * (0.05 + seed.history.weight_of(path) + in_graph)

    others = [seed for seed in seeds if seed.path != path]
    return max(others, key=tie) if len(others) > 1 else next(iter(others), None)


def _task_features(task: TaskFacts, seeds: Sequence[Seed]) -> Features:
    title = task.query.title
    return {
        "task.words": min(task.query.length, 30),
        "task.stated": task.is_stated * len(seeds),
        "task.best": seeds[0].weight,
        **{f"task.{name}": any(word in verbs.split() for word in title[:3]) for name, verbs in _OPENINGS.items()},
        **{f"task.{name}": not topic.isdisjoint(title) for name, topic in _TOPICS.items()},
    }


def _seed_features(task: TaskFacts, seed: Seed, matched: Mapping[str, float], size: int) -> Features:
    return seed.history.own_features() | {
        "seed.size": size,
        "seed.weight": seed.weight,
        "seed.users": sum("graph.user" in ties for ties in seed.ties.values()),
        "seed.edited": len(seed.edited),
        "name.seed_role": roles.role_of(seed.path),
        "name.seed_zone": zones.zone_of(seed.path),
        "text.seed_cover": title_coverage(task.query, matched, task.rarity),
    }


def _name_features(path: str, seed: str) -> Features:
    return {
        "name.same": roles.subject_of(path) == roles.subject_of(seed),
        "name.apart": path.count("/") + seed.count("/") - 2 * paths.shared_depth(path, seed),
        "name.same_suffix": paths.suffix(path) == paths.suffix(seed),
        "name.folders": len(roles.folder_words(path) ^ roles.folder_words(seed)),
    }


def _text_features(weights: Mapping[str, float], matched: Mapping[str, float], in_seed: Collection[str]) -> Features:
    """A term that the seed has too is about the code to edit. One that it lacks may point to the task's other half."""
    features = dict.fromkeys((*_TEXT_GROUPS.values(), "text.shared", "text.unshared"), 0.0)
    for term, value in matched.items():
        features[_TEXT_GROUPS[term[0]]] += (weighted := value * weights[term])
        features["text.shared" if term in in_seed else "text.unshared"] += weighted
    features["text.all"] = features["text.shared"] + features["text.unshared"]
    return features | {"text.rarest": max(matched.values(), default=0)}


def _add_comparisons(candidates: Collection[Features]) -> None:
    for name in _COMPARED:
        having = [features for features in candidates if features.get(name)]
        best: dict[float, float] = {}
        for features in having:
            best[features["name.role"]] = max(best.get(features["name.role"], 0), features[name])
        top, of_best, of_peers = max(best.values(), default=0), f"{name}_of_best", f"{name}_of_peers"
        for features in having:
            features[of_best], features[of_peers] = features[name] / top, features[name] / best[features["name.role"]]
