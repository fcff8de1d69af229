"""`forgot eval --model classic`: learns from a repository's older commits, and grades the answers for the newer."""

from collections.abc import Callable, Sequence

from foreknow.base.git.log import Commit
from foreknow.base.git.repo import open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.ranking import classic, grading
from foreknow.domain.ranking.baselines import NamingPairs, most_changed
from foreknow.domain.ranking.grading import COMPLETE, KNOWN, Grade, Guess, Trial
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate.comparison import CLASSIC, require_commits, split_history


class ClassicBacktest(NamedTuple):
    train_commits: int
    test_commits: int
    queries: int
    top_k: int
    grades: dict[str, Grade]  # by strategy. Only the classic model is asked about complete commits.
    degraded: list[Degraded]


class _TrainedStrategies:
    """The classic model and the baselines, fitted on the training commits. Later commits only rename or remove."""

    def __init__(self, training: Sequence[Commit], options: CheckOptions) -> None:
        self.timeline = Timeline(options.limits)
        self._top_k = options.top_k
        self._gone: set[str] = set()
        self._naming = NamingPairs(())
        for commit in training:
            self.timeline.append(commit)
            self._note_removals(commit)
        self._model = classic.ClassicModel(self.timeline, classic.ClassicOptions(**options.tuning))
        known = [path for path in self.timeline.file_ids if path not in self._gone]
        self._naming = NamingPairs(known)
        self._by_count = self._file_ids(most_changed({path: len(self.timeline.touches_of(path)) for path in known}))
        self._by_recency = self._file_ids(most_changed({path: self._model.base_rate(path) for path in known}))

    def follow_renames(self, commit: Commit) -> None:
        """Takes in a test commit's renames and deletions, and learns nothing else from it."""
        self.timeline.follow_renames(commit)
        self._note_removals(commit)

    def suggest(self, changed: Sequence[str]) -> list[Suggestion]:
        suggestions = self._model.suggest({path: path for path in changed})
        return [suggestion for suggestion in suggestions if suggestion.path not in self._gone][: self._top_k]

    def by_name(self) -> dict[str, Callable[[str], list[str]]]:
        """Each strategy, as a function from one changed file to the files that it suggests."""
        return {
            CLASSIC: lambda path: [suggestion.path for suggestion in self.suggest([path])],
            "naming": lambda path: self._naming.partners(path)[: self._top_k],
            "wide naming": lambda path: self._naming.namesakes(path)[: self._top_k],
            "popularity": lambda path: self._leading(self._by_count, path),
            "recent popularity": lambda path: self._leading(self._by_recency, path),
        }

    def _file_ids(self, paths: list[str]) -> list[int]:
        return [self.timeline.file_ids[path] for path in paths]

    def _leading(self, ranking: list[int], shown: str) -> list[str]:
        """The first `top_k` files of a ranking that still exist, other than the one `shown`."""
        paths: list[str] = []
        for file in ranking:
            if len(paths) == self._top_k:
                break
            if (path := self.timeline.paths[file]) != shown and path not in self._gone and path not in paths:
                paths.append(path)
        return paths

    def _note_removals(self, commit: Commit) -> None:
        for status, path, old_path in commit.changes:
            if status == "D" or old_path:
                self._gone.add(old_path or path)
                self._naming.discard(old_path or path)
            if status in "AR":
                self._gone.discard(path)
                if self.timeline.touches_of(path):
                    self._naming.add(path)


def backtest(options: CheckOptions, train_fraction: float, max_queries: int) -> ClassicBacktest:
    """Asks about each known file of each test commit alone, and about the whole commit to count false alarms."""
    commits, degraded = cache.read_log(open_repo(options.folder), options.limits.max_commits, options.use_cache)
    training, tests = split_history(commits, options.limits, train_fraction)
    require_commits(len(training), len(tests))
    trained = _TrainedStrategies(commits[: tests[0]], options)
    strategies = trained.by_name()
    trials: dict[str, list[Trial]] = {name: [] for name in strategies}
    test_indexes, queries = set(tests), 0
    for index, commit in enumerate(commits[tests[0] :], tests[0]):
        if index in test_indexes:
            known = [old or path for _, path, old in commit.changes if trained.timeline.touches_of(old or path)]
            for path in sorted(known)[: max_queries - queries] if len(known) > 1 else ():
                queries += 1
                for name, strategy in strategies.items():
                    trials[name].append(_known_file_trial(strategy(path), set(known) - {path}))
            alarms = [Guess(alarm.confidence, False, alarm.may_block) for alarm in trained.suggest(known)]
            trials[CLASSIC].append(Trial(COMPLETE, 1, 0, alarms))
        trained.follow_renames(commit)
    fail_under = classic.FAIL_UNDER if options.fail_under is None else options.fail_under
    grades = {name: grading.grade(trials[name], fail_under) for name in trials}
    # Each baseline gets the better of its two forms, chosen with hindsight: the one that helps on more queries.
    for name, form in (("naming", "wide naming"), ("popularity", "recent popularity")):
        grades[name] = max(grades[name], grades.pop(form), key=lambda grade: round(grade.coverage * grade.hit_rate, 9))
    return ClassicBacktest(len(training), len(tests), queries, options.top_k, grades, degraded)


def _known_file_trial(suggested: Sequence[str], wanted: set[str]) -> Trial:
    return Trial(KNOWN, 1, len(wanted), [Guess(1, path in wanted) for path in suggested])
