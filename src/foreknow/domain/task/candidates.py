"""Chooses the candidates of the likely-files model, and scores their ties to the files that match the task best."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task.grounding import GroundedName
from foreknow.domain.task.names import EDIT, PATH
from foreknow.domain.task.search import KINDS, SOURCE, TEST, FileCatalog, Scores
from foreknow.history.timeline import Timeline
from foreknow.search import terms

WEAK_MATCH = 2.0  # added to the best score before dividing by it, so that the best of poor matches stays low
LAST_TOUCHES = 40

_SOURCES, _OTHERS, _BY_HISTORY, _RECENT_COMMITS = 36, 12, 8, 3  # how many of each give candidates
_SEEDS = 5
_MOST_PLACES = 6


class Seed(NamedTuple):
    """A file that matches the task, whose neighbours in the graph may be the place to edit."""

    path: str
    signal: str  # why it is a seed: "named", "source" or "test"
    weight: float


def score_named_files(names: Iterable[GroundedName], holders: Mapping[str, Sequence[str]]) -> Scores:
    """Scores the files that the task's names lead to. A name with several files is shared between them.

    `holders` has the files that contain each name which none defines.
    """
    scores: Scores = {}
    for holding in holders.values():
        for path in holding:
            signals = scores.setdefault(path, {})
            signals["said.text"] = signals.get("said.text", 0) + 1 / len(holding)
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
        chosen += [Seed(path, KINDS[kind], (rough[path] / (rough[best[0]] + WEAK_MATCH)) ** 2) for path in best]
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


def score_co_change(pool: Sequence[str], seeds: Sequence[Seed], timeline: Timeline) -> Scores:
    """Scores each candidate by its share of the seeds' commits. That ties a test to code which it does not import."""
    in_pool = {timeline.file_ids[path]: path for path in pool if path in timeline.file_ids}
    scores: Scores = {}
    for seed in seeds:
        commits = [timeline.files[position] for position in timeline.touches_of(seed.path)[-LAST_TOUCHES:]]
        total, signal = 1 + sum(len(files) ** -0.5 for files in commits), f"with.{seed.signal}"
        for files in commits:
            for path in (in_pool[file] for file in files if file in in_pool and in_pool[file] != seed.path):
                signals = scores.setdefault(path, {})
                signals[signal] = signals.get(signal, 0) + seed.weight * len(files) ** -0.5 / total
    return scores


def _name_stems(path: str) -> list[str]:
    """The stems of a file's name without "test" and "spec", so that a test and the file it tests give the same."""
    return [stem for stem in terms.stems(paths.stem(path)) if stem not in ("test", "spec")]
