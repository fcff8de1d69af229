"""Searches the files and the history for a task. The likely files and the change set are ranked from the result."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings import zones
from foreknow.domain.task import candidates, features, file_profile, query, search
from foreknow.domain.task.features import Features
from foreknow.domain.task.grounding import MENTIONED, GroundedName, Place
from foreknow.domain.task.names import PATH, SYMBOL, ParsedTask
from foreknow.domain.task.query import TaskQuery
from foreknow.domain.task.search import FileCatalog, Matches, SubjectSearch, TextSearch
from foreknow.graph.index import CodeGraph
from foreknow.history.timeline import Timeline
from foreknow.search import terms
from foreknow.usecases.task import edit_targets
from foreknow.usecases.task.name_lookup import NameLookup
from foreknow.usecases.task.term_index import Subjects, TermIndex

_MOST_HOLDERS = 30  # a name in more files points to none of them


class SearchSources(NamedTuple):
    """The indexes and the history to search. All must describe the same state of the repository."""

    graph: CodeGraph
    term_index: TermIndex
    catalog: FileCatalog
    timeline: Timeline
    subjects: Subjects


class TaskSearch(NamedTuple):
    """All that was found for a task. It needs no open index."""

    parsed: ParsedTask
    names: Sequence[GroundedName]
    query: TaskQuery
    catalog: FileCatalog
    timeline: Timeline
    frames: list[Place]  # of its stack traces, innermost first
    certain: list[str]  # the files that it says to edit
    holders: Mapping[str, Sequence[str]]  # by each name that is only in the text of files: those files
    text_search: TextSearch
    rough_scores: Mapping[str, float]  # of every file that matches
    subjects: SubjectSearch
    same_opening: Sequence[int]  # the commits whose subject has the task's first word, such as "fix"
    features: dict[str, Features]  # of each candidate for the likely files
    text_matches: Matches  # of the same

    @property
    def stated(self) -> list[str]:
        """The files that the task surely edits. Beside a path, a definition elsewhere is often only mentioned."""
        by_path = {path for name in self.names if name.is_a_file for path, _ in name.places}
        own = [path for path in self.certain if zones.zone_of(path) != zones.RECORD]  # not a vendored namesake
        return [path for path in self.certain if path in by_path] or own

    @property
    def traced(self) -> list[str]:
        """The source files of the stack traces, innermost first."""
        return _source_files([path for path, _ in self.frames], self.catalog)


def search_task(
    sources: SearchSources, lookup: NameLookup, text: str, parsed: ParsedTask, names: Sequence[GroundedName]
) -> TaskSearch:
    """Selects the candidate files for a task, and computes their features. The models are trained on these too."""
    graph, index, catalog, timeline, subjects = sources
    certain = edit_targets.certain_files(parsed, names)
    task_query = query.build_query(_without_paths(text, names, certain))
    frames, holders = lookup.locate_frames(task_query.frames), _holders(graph, names)
    wanted = {term for part in task_query.parts for term in part}
    text_search = TextSearch(task_query, catalog, index.file_postings(wanted))
    rough_scores = text_search.first_pass()
    opening = terms.WORD + terms.stem(task_query.title[0] if task_query.title else "")
    positions = index.commit_positions({*wanted, opening}, timeline, subjects)
    by_subjects = search.score_by_subjects(
        task_query, timeline, {term: positions[term] for term in wanted & positions.keys()}
    )

    named_scores = candidates.score_named_files(
        names, {name: _source_files(files, catalog) for name, files in holders.items()}
    )
    shortlist = candidates.choose_candidates(rough_scores, catalog, by_subjects.scores, timeline)
    shortlist += [*named_scores, *_source_files([path for path, _ in frames], catalog)]
    chosen = [path for path in dict.fromkeys(shortlist) if path in catalog.items]
    scores, text_matches = text_search.score(chosen)
    linked = (
        named_scores,
        *_ties_to_seeds(sources, chosen, candidates.choose_seeds(chosen, rough_scores, catalog, named_scores)),
        features.score_coverage(task_query, catalog, text_matches, text_search.rarity),
    )
    searched = {path: scores[path] | by_subjects.scores.get(path, {}) for path in chosen}
    described = features.candidate_features(task_query, catalog, searched, linked, timeline)
    profiles = index.file_postings(file_profile.TERMS)
    for path in _source_files(chosen, catalog):
        item = catalog.items[path]
        described[path] |= file_profile.profile_features(profiles, item, catalog.sizes[item])
    return TaskSearch(
        parsed=parsed,
        names=names,
        query=task_query,
        catalog=catalog,
        timeline=timeline,
        frames=frames,
        certain=certain,
        holders=holders,
        text_search=text_search,
        rough_scores=rough_scores,
        subjects=by_subjects,
        same_opening=positions.get(opening, []),
        features=described,
        text_matches=text_matches,
    )


def _without_paths(text: str, names: Sequence[GroundedName], certain: Sequence[str]) -> str:
    """Removes the paths of the files to edit, whose words would match every neighbour and drown the task's own."""
    for mention, _, places, *_ in names if certain else ():
        if mention.kind == PATH and places and places[0].path in certain:
            text = text.replace(mention.text, " ")
    return text


def _holders(graph: CodeGraph, names: Sequence[GroundedName]) -> dict[str, list[str]]:
    """Returns the files that contain each name of several words which no file defines, such as a setting's."""
    keys = [name.mention.text for name in names if name.status == MENTIONED and name.mention.kind == SYMBOL]
    return {
        key: graph.files_containing(key, _MOST_HOLDERS) for key in keys if "." not in key and len(terms.pieces(key)) > 1
    }


def _source_files(files: Sequence[str], catalog: FileCatalog) -> list[str]:
    return [path for path in files if path in catalog.items and catalog.kind(path) == search.SOURCE]


def _ties_to_seeds(
    sources: SearchSources, pool: Sequence[str], seeds: Sequence[candidates.Seed]
) -> tuple[search.Scores, search.Scores]:
    uses = {
        path: {link.path: link.names for link in sources.graph.dependencies(path)}
        for path in {seed.path for seed in seeds}
    }
    in_graph = candidates.score_links_to_seeds(pool, {seed: uses[seed.path] for seed in seeds})
    return in_graph, candidates.score_co_change(_source_files(pool, sources.catalog), seeds, sources.timeline)
