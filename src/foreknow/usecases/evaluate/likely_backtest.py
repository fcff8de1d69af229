"""`forge eval`: how well the likely files would have been found for this repository's own commits, beside BM25."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

from foreknow.base.errors import UsageError
from foreknow.base.git import ancestry
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.base.store.database import open_cache
from foreknow.domain.task import names, query, search
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import open_graph
from foreknow.history import cache
from foreknow.history.replay import pasts
from foreknow.history.timeline import Limits
from foreknow.search import terms
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import likely_files, task_index, task_targets
from foreknow.usecases.task.likely_files import Sources
from foreknow.usecases.task.task_names import Lookup

Result = TypeVar("Result")

DEPTHS = (1, 3, 5, 10)
# A larger commit is several tasks, or a sweep.
_MOST_WANTED, _MOST_CHANGED = 4, 15


class Case(NamedTuple):
    """A commit as a task. It is good only during the call that gets it."""

    commit: Commit
    wanted: list[str]  # the source files that it modified; failing those, all that it modified
    sources: Sources
    lookup: Lookup

    @property
    def edits_source(self) -> bool:
        return self.sources.catalog.kind(self.wanted[0]) == search.SOURCE


class Backtest(NamedTuple):
    commits: int  # that were looked at
    tasks: int  # those that modified a few source files
    accuracy: dict[str, list[float]]  # of each method, at each of DEPTHS
    confidence: float  # the mean, of the first likely file
    first_right: float  # how often that file was among those modified
    degraded: list[Degraded]


def backtest(project: Project, most: int, stride: int) -> Backtest:
    if project.repo is None:
        raise UsageError(f"{project.root} is not in a git repository, so it has no commits to test on")
    commits, degraded = cache.read_log(project.repo, Limits().max_commits)
    chosen = eligible(commits, Limits())[-most:]
    trials = [one for one in replay(project, project.repo, commits, chosen, stride, _trial) if one]
    if not trials:
        raise UsageError(f"none of the newest {len(chosen)} commits modifies 1 to {_MOST_WANTED} source files")
    accuracy = {
        method: [sum(one.wanted <= set(one.rankings[method][:k]) for one in trials) / len(trials) for k in DEPTHS]
        for method in trials[0].rankings
    }
    confidence = sum(one.confidence for one in trials) / len(trials)
    right = sum(not one.wanted.isdisjoint(one.rankings["foreknow"][:1]) for one in trials) / len(trials)
    return Backtest(len(chosen), len(trials), accuracy, confidence, right, degraded)


class _Trial(NamedTuple):
    wanted: set[str]
    rankings: dict[str, list[str]]
    confidence: float


def _trial(case: Case) -> _Trial | None:
    subject, (_, index, catalog, *_) = case.commit.subject, case.sources
    if not case.edits_source:
        return None
    asked, reading = query.of(subject), names.read(subject)
    found = task_targets.ground(case.lookup, reading)
    frames = case.lookup.frames(asked.frames)
    files = likely_files.likely_files(case.sources, asked, found, frames, task_targets.certain(reading, found))
    words = {field + stem for token in terms.tokens(subject) for stem in terms.stems(token) for field in terms.PLAIN}
    rankings = {"foreknow": [file.path for file in files], "bm25": search.bm25(catalog, index.holding(words))}
    return _Trial(set(case.wanted), rankings, files[0].confidence if files else 0)


def replay(
    project: Project,
    repo: Repo,
    commits: Sequence[Commit],
    chosen: Sequence[int],
    stride: int,
    study: Callable[[Case], Result],
) -> list[Result]:
    """Studies each chosen commit from its past alone. The files are read anew before every `stride`th."""
    if not chosen:
        return []
    subjects = {commit.sha: commit.subject for commit in commits}
    parents = ancestry.parents(repo)
    results = []
    exclude, first = project.settings.exclude, CommitTree(repo, commits[chosen[0]].parents[0])
    # In memory: the caches on disk stay where the next task needs them.
    with open_graph([], first, exclude) as graph, open_cache([], task_index.SCHEMA) as db, ExitStack() as at_parent:
        index = task_index.TaskIndex(db)
        for done, (commit, timeline) in enumerate(pasts(commits, parents, chosen, Limits())):
            if done % stride == 0:
                at_parent.close()
                at_parent.enter_context(graph.at(tree := CommitTree(repo, commit.parents[0])))
                catalog, lookup = index.catalog(graph, tree), Lookup(project, graph)
            modified = [path for status, path, _ in commit.changes if status == "M" and path in catalog.items]
            wanted = [path for path in modified if catalog.kind(path) == search.SOURCE] or modified
            if 0 < len(wanted) <= _MOST_WANTED and len(commit.changes) <= _MOST_CHANGED:
                sources = Sources(graph, index, catalog, timeline, lambda shas: [subjects[sha] for sha in shas])
                results.append(study(Case(commit, wanted, sources, lookup)))
            if project.progress:
                project.progress("Replaying commits", done + 1, len(chosen))
    return results
