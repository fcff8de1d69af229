"""Picks a task's own files, and looks up what the graph, the word index and file names tie to each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log2

from foreknow.base import paths, roles
from foreknow.domain.change_set.features import Seed
from foreknow.domain.change_set.habits import SeedHistory
from foreknow.domain.task.evidence import LikelyFile
from foreknow.domain.task.features import Features
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms
from foreknow.usecases.task.likely_files import exact_holders
from foreknow.usecases.task.task_search import TaskSearch

_MOST_SEEDS = 3
_LEAST_WEIGHT = 0.15
_MOST_HOLDERS = 40  # a name in more files ties none of them
_MOST_NAMESAKES = 400
_MOST_MATCHING = 4


def find_seeds(graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile]) -> list[Seed]:
    """Returns the files that the task states or, if it states none, the likeliest ones."""
    files = [file for file in likely if file.path in found.catalog.items]
    # A changelog has the words of every task, and says nothing of the other files.
    files = [
        file for file in files if file.path in found.stated or roles.role_of(file.path) != roles.CHANGELOG
    ] or files
    stated = [file._replace(confidence=1.0) for file in files if file.path in found.stated]
    holders = exact_holders(found)
    own = (
        stated
        or [file for file in files if file.path in holders]
        or [*files[:1], *(file for file in files[1:] if file.confidence >= _LEAST_WEIGHT)]
    )
    opening = set(found.same_opening)
    seeds = []
    for path, weight, symbols in own[:_MOST_SEEDS]:
        edited = [symbol.qualname for symbol in symbols]
        history = SeedHistory(found.timeline, path, found.subjects.similarity, opening)
        seeds.append(Seed(path, weight, history, _ties(graph, found, path, edited), edited))
    return seeds


def _ties(graph: CodeGraph, found: TaskSearch, path: str, edited: Sequence[str]) -> dict[str, Features]:
    ties: dict[str, Features] = defaultdict(dict)

    def add(other: str, name: str, amount: float) -> None:
        ties[other][name] = ties[other].get(name, 0) + amount

    for link in graph.dependents(path):
        ties[link.path]["graph.user"] = 1 + link.names
    for name in edited:
        uses = graph.users(path, name)
        for use in uses:
            add(use.source, "graph.uses_edited", 2 / log2(3 + len(uses)))
        holders = graph.files_containing(simple_name(name), _MOST_HOLDERS)
        for holder in holders:
            add(holder, "graph.names_edited", 2 / log2(2 + len(holders)))
    for holder in (holders := graph.files_containing(paths.stem(path), _MOST_HOLDERS)):
        add(holder, "graph.names_file", 2 / log2(2 + len(holders)))
    words = {term[1:]: rarity for term, rarity in found.text_search.rarity.items() if term[0] == terms.WORD}
    for use in (use for use in graph.uses_from(path) if use.target):
        add(use.target, "graph.used", 1)
        if any(f"{owner}.".startswith(f"{name}.") for owner in use.owners for name in edited):
            add(use.target, "graph.used_by_edited", 1)
        if likeness := _likeness(use.name, words):
            add(use.target, "graph.used_matching", likeness)
    matching = sorted((-_likeness(name, words), name) for name in set(graph.qualnames_in(path)))[:_MOST_MATCHING]
    for use in (use for likeness, name in matching if likeness for use in graph.users(path, name)):
        add(use.source, "graph.uses_matching", _likeness(use.name, words))
    for other, likeness in _namesakes(found, path).items():
        ties[other]["name.alike"] = likeness
    ties.pop(path, None)
    return ties


def _likeness(qualname: str, words: Mapping[str, float]) -> float:
    """Returns how well a definition's name matches the task, whose stems `words` has with their rarity."""
    stems = terms.stems(simple_name(qualname))
    return sum([words[stem] for stem in stems if stem in words]) / (2 + len(stems))


def _namesakes(found: TaskSearch, path: str) -> dict[str, float]:
    """Returns the files that are named like this one, each with the share of words that both names have."""
    subject = set(roles.subject_of(path))
    longest = max(sorted(subject), key=len, default="/")
    others = [other for other in found.catalog.items if longest in other.lower()]
    if len(others) > _MOST_NAMESAKES:
        others = [other for other in others if longest in paths.basename(other).lower()]
    if len(others) > _MOST_NAMESAKES:
        others = sorted(others, key=lambda other: (-paths.shared_depth(other, path), other))[:_MOST_NAMESAKES]
    folders = roles.folder_words(path)
    alike = {}
    for other in others:
        if shared := subject.intersection(words := roles.subject_of(other)):
            # Of ten files named views.py, the test of this one is in a folder named like its own.
            apart = len(folders - roles.folder_words(other))
            alike[other] = len(shared) / len(subject.union(words)) / (1 + apart / 4)
    return alike
