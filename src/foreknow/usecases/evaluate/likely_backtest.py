"""`forge eval`: how well the likely files would have been found for this repository's own commits, beside BM25."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from foreknow.base.errors import UsageError
from foreknow.base.git import ancestry
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import open_cache
from foreknow.domain.task import names, search
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import open_graph
from foreknow.history import cache
from foreknow.history.replay import timelines_before
from foreknow.history.timeline import HistoryLimits
from foreknow.search import terms
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import edit_targets, likely_files, task_search, term_index
from foreknow.usecases.task.name_lookup import NameLookup
from foreknow.usecases.task.task_search import SearchSources, TaskSearch

DEPTHS = (1, 3, 5, 10)
# A larger commit is several tasks, or a sweep.
_MOST_WANTED, _MOST_CHANGED = 4, 15


class CommitTask(NamedTuple):
    """A past commit as a task. `sources` and `lookup` are valid only until the replay moves on to the next."""

    commit: Commit
    wanted: list[str]  # the source files that it modified; failing those, all that it modified
    sources: SearchSources
    lookup: NameLookup

    def search(self, text: str) -> TaskSearch:
        """Searches the repository, as it was before the commit, for a task's text."""
        parsed = names.parse_task(text)
        grounded = edit_targets.ground_names(self.lookup, parsed)
        return task_search.search_task(self.sources, self.lookup, text, parsed, grounded)

    @property
    def edits_source(self) -> bool:
        return self.sources.catalog.kind(self.wanted[0]) == search.SOURCE


class LikelyFilesBacktest(NamedTuple):
    commits: int  # that were replayed
    tasks: int  # those that modified a few source files
    accuracy: dict[str, list[float]]  # of each method, at each of DEPTHS
    confidence: float  # the mean, of the first likely file
    first_right: float  # how often that file was among those modified
    degraded: list[Degraded]


class _Rankings(NamedTuple):
    wanted: set[str]
    by_method: dict[str, list[str]]
    confidence: float  # of the first likely file


def backtest(project: Project, max_commits: int, stride: int) -> LikelyFilesBacktest:
    """Ranks the files for the subject of each of the newest commits, and grades that against what it modified."""
    if project.repo is None:
        raise UsageError(f"{project.root} is not in a git repository, so it has no commits to test on")
    commits, degraded = cache.read_log(project.repo, HistoryLimits().max_commits)
    chosen = eligible(commits, HistoryLimits())[-max_commits:]
    tasks = replay_as_tasks(project, project.repo, commits, chosen, stride)
    trials = [_rank_files(task) for task in tasks if task.edits_source]
    if not trials:
        raise UsageError(f"none of the newest {len(chosen)} commits modifies 1 to {_MOST_WANTED} source files")
    accuracy = {method: [_accuracy(trials, method, depth) for depth in DEPTHS] for method in trials[0].by_method}
    confidence = sum(trial.confidence for trial in trials) / len(trials)
    first_right = sum(not trial.wanted.isdisjoint(trial.by_method["foreknow"][:1]) for trial in trials) / len(trials)
    return LikelyFilesBacktest(len(chosen), len(trials), accuracy, confidence, first_right, degraded)


def _accuracy(trials: Sequence[_Rankings], method: str, depth: int) -> float:
    return sum(trial.wanted <= set(trial.by_method[method][:depth]) for trial in trials) / len(trials)


def _rank_files(task: CommitTask) -> _Rankings:
    subject, (_, index, catalog, *_) = task.commit.subject, task.sources
    files = likely_files.rank_files(task.search(subject))
    words = {field + stem for token in terms.tokens(subject) for stem in terms.stems(token) for field in terms.PLAIN}
    by_method = {"foreknow": [file.path for file in files], "bm25": search.bm25(catalog, index.file_postings(words))}
    return _Rankings(set(task.wanted), by_method, files[0].confidence if files else 0)


def replay_as_tasks(
    project: Project,
    repo: Repo,
    commits: Sequence[Commit],
    chosen: Sequence[int],
    stride: int,
    most_wanted: int = _MOST_WANTED,
) -> Iterator[CommitTask]:
    """Each chosen commit that is small enough, with only its past to search. Rereads files every `stride` commits."""
    if not chosen:
        return
    subjects = {commit.sha: commit.subject for commit in commits}
    parents = ancestry.parents(repo)
    exclude, first = project.settings.exclude, CommitTree(repo, commits[chosen[0]].parents[0])
    # In memory, so that the caches on disk stay at the work tree's state.
    with open_graph([], first, exclude) as graph, open_cache([], term_index.SCHEMA) as db, ExitStack() as at_parent:
        index = term_index.TermIndex(db)
        for done, (commit, timeline) in enumerate(timelines_before(commits, parents, chosen, HistoryLimits())):
            if done % stride == 0:
                at_parent.close()
                at_parent.enter_context(graph.at(tree := CommitTree(repo, commit.parents[0])))
                catalog, lookup = index.catalog(graph, tree), NameLookup(project, graph)
            modified = [path for status, path, _ in commit.changes if status == "M" and path in catalog.items]
            wanted = [path for path in modified if catalog.kind(path) == search.SOURCE] or modified
            if 0 < len(wanted) <= most_wanted and len(commit.changes) <= _MOST_CHANGED:
                sources = SearchSources(graph, index, catalog, timeline, lambda shas: [subjects[sha] for sha in shas])
                yield CommitTask(commit, wanted, sources, lookup)
            if project.progress:
                project.progress("Replaying commits", done + 1, len(chosen))
