"""The files, and the definitions in them, that a task will most likely edit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow.domain.task import definitions, evidence, features, model, search
from foreknow.domain.task.evidence import Evidence
from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import Name, Place
from foreknow.domain.task.query import Query
from foreknow.domain.task.search import Catalog, Matches, TextSearch
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.history.timeline import Timeline
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.task_index import Subjects, TaskIndex

MOST_FILES = 10
_SAID = 0.9  # the confidence of a file that the task says to edit


class Sources(NamedTuple):
    """Everything that is searched, all of one state of the repository."""

    graph: CodeGraph
    words: TaskIndex
    catalog: Catalog
    timeline: Timeline
    subjects: Subjects


class Pool(NamedTuple):
    features: dict[str, Features]
    in_text: Matches
    in_subjects: Matches


def pool(sources: Sources, query: Query, names: Sequence[Name], more: Sequence[str] = ()) -> Pool:
    """The candidates, described. The trainer reads this too."""
    graph, index, catalog, timeline, subjects = sources
    wanted = {term for part in query.parts for term in part}
    text = TextSearch(query, catalog, index.holding(wanted))
    rough = text.first_pass()
    past, in_subjects = search.by_subjects(query, timeline, index.commits(wanted, timeline, subjects))
    said = features.named(names)
    listed = dict.fromkeys([*features.candidates(rough, catalog, past, timeline), *said, *more])
    chosen = [path for path in listed if path in catalog.items]
    seeds = features.seeds(chosen, rough, catalog, said)
    uses = {path: {link.path: link.names for link in graph.dependencies(path)} for path in {one.path for one in seeds}}
    linked = features.by_graph(chosen, {seed: uses[seed.path] for seed in seeds})
    scores, in_text = text.score(chosen)
    searched = {path: scores[path] | past.get(path, {}) for path in chosen}
    return Pool(features.describe(query, catalog, searched, (said, linked), timeline), in_text, in_subjects)


class Likely(NamedTuple):
    path: str
    confidence: float
    evidence: list[Evidence]
    matches: Mapping[str, float]  # the task's terms that it holds
    symbols: Sequence[Symbol] = ()  # best first; only of the first few files


def likely_files(
    sources: Sources, query: Query, names: Sequence[Name], frames: Sequence[Place], certain: Sequence[str] = ()
) -> list[Likely]:
    """`certain` are the files that the task says to edit. A file for which nothing in the task speaks is left out."""
    catalog = sources.catalog
    traced = [path for path, _ in frames if path in catalog.items and catalog.kind(path) == search.SOURCE]
    described, in_text, in_subjects = pool(sources, query, names, traced)
    chances = model.confidences(model.shipped(query.length), described, model.by_trace(traced))
    chances |= {path: max(_SAID, chances.get(path, 0)) for path in certain}
    found = []
    for path in sorted(chances, key=lambda path: (path not in certain, -chances[path])):
        matches = in_text.get(path, {})
        facts = [*evidence.pointed_out(path, names, frames)]
        facts += evidence.found(query, described.get(path, {}), matches, in_subjects.get(path, {}))
        if path in certain or any(fact.kind != "recent" for fact in facts):
            found.append(Likely(path, chances[path], facts, matches))
        if len(found) == MOST_FILES:
            break
    return found


def with_symbols(
    file: Likely, texts: FileTexts, query: Query, names: Sequence[Name], frames: Sequence[Place]
) -> Likely:
    if not (symbols := texts.symbols(file.path)):
        return file
    pointed_at: dict[str, float] = {}
    for name in names:
        for path, symbol in name.places:
            if path == file.path and symbol:
                share = (0.3 if name.mention.pasted else 1) / len(name.places)
                pointed_at[symbol] = pointed_at.get(symbol, 0) + share
    for depth, symbol in enumerate(symbol for path, symbol in frames if path == file.path):
        pointed_at[symbol] = pointed_at.get(symbol, 0) + 2 / (1 + depth)
    return file._replace(symbols=definitions.likely(symbols, texts.lines(file.path), query, file.matches, pointed_at))
