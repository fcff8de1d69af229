"""Ranks the files that a task is likely to edit, and the definitions in them."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import definitions, evidence, features, model, search
from foreknow.domain.task.evidence import FileEvidence
from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import GroundedName, Place
from foreknow.domain.task.query import TaskQuery
from foreknow.domain.task.search import FileCatalog, Matches, TextSearch
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol
from foreknow.history.timeline import Timeline
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.term_index import Subjects, TermIndex

MOST_FILES = 10
_STATED_CONFIDENCE = 0.9  # the least confidence of a file that the task says to edit


class SearchSources(NamedTuple):
    """The indexes and the history to search. All must describe the same state of the repository."""

    graph: CodeGraph
    term_index: TermIndex
    catalog: FileCatalog
    timeline: Timeline
    subjects: Subjects


class CandidatePool(NamedTuple):
    """The features of each candidate file, and the terms matched in its text and in its commit subjects."""

    features: dict[str, Features]
    text_matches: Matches
    subject_matches: Matches


def candidate_pool(
    sources: SearchSources, query: TaskQuery, names: Sequence[GroundedName], extra_paths: Sequence[str] = ()
) -> CandidatePool:
    """Selects the candidate files for a task, and computes their features. The model is trained on these too."""
    graph, index, catalog, timeline, subjects = sources
    wanted = {term for part in query.parts for term in part}
    text_search = TextSearch(query, catalog, index.file_postings(wanted))
    rough_scores = text_search.first_pass()
    history_scores, subject_matches = search.score_by_subjects(
        query, timeline, index.commit_positions(wanted, timeline, subjects)
    )
    named_scores = features.score_named_files(names)
    shortlist = dict.fromkeys(
        [*features.choose_candidates(rough_scores, catalog, history_scores, timeline), *named_scores, *extra_paths]
    )
    chosen = [path for path in shortlist if path in catalog.items]
    seeds = features.choose_seeds(chosen, rough_scores, catalog, named_scores)
    uses = {
        path: {link.path: link.names for link in graph.dependencies(path)} for path in {seed.path for seed in seeds}
    }
    link_scores = features.score_links_to_seeds(chosen, {seed: uses[seed.path] for seed in seeds})
    scores, text_matches = text_search.score(chosen)
    searched = {path: scores[path] | history_scores.get(path, {}) for path in chosen}
    return CandidatePool(
        features.candidate_features(query, catalog, searched, (named_scores, link_scores), timeline),
        text_matches,
        subject_matches,
    )


class LikelyFile(NamedTuple):
    """A file that a task may edit, with the evidence for it."""

    path: str
    confidence: float
    evidence: list[FileEvidence]
    matches: Mapping[str, float]  # the task's terms that the file contains, with their scores
    symbols: Sequence[Symbol] = ()  # best first; filled in only for the first few files


def rank_files(
    sources: SearchSources,
    query: TaskQuery,
    names: Sequence[GroundedName],
    frames: Sequence[Place],
    certain: Sequence[str] = (),
) -> list[LikelyFile]:
    """Returns the likely files, best first. `certain` are the files that the task says to edit, which lead the list.

    Any other file is left out if it has no evidence, or only that it changed recently.
    """
    catalog = sources.catalog
    traced = [path for path, _ in frames if path in catalog.items and catalog.kind(path) == search.SOURCE]
    candidates, text_matches, subject_matches = candidate_pool(sources, query, names, traced)
    confidences = model.confidences(model.load_weights(query.length), candidates, model.trace_log_odds(traced))
    confidences |= {path: max(_STATED_CONFIDENCE, confidences.get(path, 0)) for path in certain}
    ranked = []
    for path in sorted(confidences, key=lambda path: (path not in certain, -confidences[path])):
        matches = text_matches.get(path, {})
        facts = [*evidence.direct_evidence(path, names, frames)]
        facts += evidence.search_evidence(query, candidates.get(path, {}), matches, subject_matches.get(path, {}))
        if path in certain or any(fact.kind != "recent" for fact in facts):
            ranked.append(LikelyFile(path, confidences[path], facts, matches))
        if len(ranked) == MOST_FILES:
            break
    return ranked


def with_symbols(
    file: LikelyFile, texts: FileTexts, query: TaskQuery, names: Sequence[GroundedName], frames: Sequence[Place]
) -> LikelyFile:
    """Returns the file with its likely definitions filled in. This reads the file's text."""
    if not (symbols := texts.symbols(file.path)):
        return file
    pointed_at: dict[str, float] = {}
    for name in names:
        for path, symbol in name.places:
            if path == file.path and symbol:
                share = (0.3 if name.mention.is_pasted else 1) / len(name.places)
                pointed_at[symbol] = pointed_at.get(symbol, 0) + share
    for depth, symbol in enumerate(symbol for path, symbol in frames if path == file.path):
        pointed_at[symbol] = pointed_at.get(symbol, 0) + 2 / (1 + depth)
    return file._replace(
        symbols=definitions.likely_definitions(symbols, texts.lines(file.path), query, file.matches, pointed_at)
    )
