"""Gathers the candidates for a task's change set, with their features. The model is trained on these too."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.change_set import features
from foreknow.domain.change_set.entries import ChangeSet
from foreknow.domain.change_set.features import Seed, TaskFacts
from foreknow.domain.change_set.habits import RecentHistory
from foreknow.domain.task.evidence import LikelyFile
from foreknow.domain.task.features import Features
from foreknow.domain.task.search import Matches
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.change_set import rules
from foreknow.usecases.task.change_set.seeds import find_seeds
from foreknow.usecases.task.task_search import TaskSearch


class Candidates(NamedTuple):
    seeds: list[Seed]
    recent: RecentHistory
    implied: ChangeSet  # by the rules
    features: dict[str, Features]  # the files that the task states are no candidates
    matches: Matches  # of the candidates and the seeds


def gather(graph: CodeGraph, texts: FileTexts, found: TaskSearch, likely: Sequence[LikelyFile]) -> Candidates:
    seeds, catalog = find_seeds(graph, found, likely), found.catalog
    implied = rules.implied_files(graph, texts, found, likely)
    recent = RecentHistory(found.timeline, [seed.path for seed in seeds], set(found.same_opening))
    if not seeds:
        return Candidates(seeds, recent, implied, {}, {})
    task = TaskFacts(
        query=found.query,
        is_stated=seeds[0].path in found.stated,
        likely={file.path: file.confidence for file in likely},
        rough_scores=found.rough_scores,
        rarity=found.text_search.rarity,
        subject_scores=found.subjects.scores,
        implied=implied.entries,
    )
    leads = features.choose_candidates(task, seeds, recent, catalog.items)
    files = [*leads, *(seed.path for seed in seeds)]
    matches = (
        found.text_matches | found.text_search.score([path for path in files if path not in found.text_matches])[1]
    )
    sizes = {path: catalog.sizes[catalog.items[path]] for path in files}
    return Candidates(
        seeds, recent, implied, features.candidate_features(task, seeds, recent, leads, matches, sizes), matches
    )
