"""Grades the commit check on a repository's own history: learn from the older commits, ask about the newer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foreknow.base.errors import ForeknowError
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import open_repo
from foreknow.base.records import Degraded
from foreknow.domain.ranking import classic
from foreknow.domain.ranking.baselines import Naming, busiest
from foreknow.domain.ranking.suggestion import Suggestion, blocks
from foreknow.history import cache
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_options import CheckOptions

MIN_TRAINING_COMMITS = 50


class Score(NamedTuple):
    coverage: float  # the share of queries that got an answer; the rest are means over those
    precision: float
    recall: float
    hit_rate: float


class Backtest(NamedTuple):
    train_commits: int
    test_commits: int
    queries: int
    top_k: int
    scores: dict[str, Score]
    warned: float  # the share of the test commits, each shown whole
    blocked: float
    degraded: list[Degraded]


class Tally:
    """One strategy's answers so far."""

    def __init__(self) -> None:
        self.queries = 0
        self._answers: list[tuple[float, float, float]] = []

    def add(self, named: Sequence[str], wanted: set[str]) -> None:
        self.queries += 1
        if named:
            right = len(wanted.intersection(named))
            self._answers.append((right / len(named), right / len(wanted), right > 0))

    def score(self) -> Score:
        if not (answered := len(self._answers)):
            return Score(0.0, 0.0, 0.0, 0.0)
        return Score(answered / self.queries, *(sum(column) / answered for column in zip(*self._answers, strict=True)))


class _Learned:
    """What the training commits taught. Later commits tell it only which files were renamed or deleted."""

    def __init__(self, training: Sequence[Commit], setup: CheckOptions) -> None:
        self.timeline = Timeline(setup.limits)
        self._top_k = setup.top_k
        self._gone: set[str] = set()
        self._naming = Naming(())
        for commit in training:
            self.timeline.append(commit)
            self._note_removals(commit)
        self._model = classic.Classic(self.timeline, classic.Options(**setup.tuning))
        known = [path for path in self.timeline.file_ids if path not in self._gone]
        self._naming = Naming(known)
        self._by_count = self._file_ids(busiest({path: len(self.timeline.touches_of(path)) for path in known}))
        self._by_recency = self._file_ids(busiest({path: self._model.base_rate(path) for path in known}))

    def pass_by(self, commit: Commit) -> None:
        self.timeline.follow_renames(commit)
        self._note_removals(commit)

    def suggest(self, changed: Sequence[str]) -> list[Suggestion]:
        found = self._model.suggest({path: path for path in changed})
        return [suggestion for suggestion in found if suggestion.path not in self._gone][: self._top_k]

    def strategies(self) -> dict[str, Callable[[str], list[str]]]:
        return {
            "cochange": lambda path: [suggestion.path for suggestion in self.suggest([path])],
            "naming": lambda path: self._naming.partners(path)[: self._top_k],
            "wide naming": lambda path: self._naming.namesakes(path)[: self._top_k],
            "popularity": lambda path: self._leading(self._by_count, path),
            "recent popularity": lambda path: self._leading(self._by_recency, path),
        }

    def _file_ids(self, paths: list[str]) -> list[int]:
        return [self.timeline.file_ids[path] for path in paths]

    def _leading(self, ranking: list[int], shown: str) -> list[str]:
        named: list[str] = []
        for file in ranking:
            if len(named) == self._top_k:
                break
            if (path := self.timeline.paths[file]) != shown and path not in self._gone and path not in named:
                named.append(path)
        return named

    def _note_removals(self, commit: Commit) -> None:
        for status, path, old_path in commit.changes:
            if status == "D" or old_path:
                self._gone.add(old_path or path)
                self._naming.discard(old_path or path)
            if status in "AR":
                self._gone.discard(path)
                if self.timeline.touches_of(path):
                    self._naming.add(path)


def backtest(setup: CheckOptions, train_fraction: float, max_queries: int) -> Backtest:
    commits, degraded = cache.read_log(open_repo(setup.folder), setup.limits.max_commits, setup.use_cache)
    usable = [at for at, commit in enumerate(commits) if 0 < len(commit.changes) <= setup.limits.max_files_per_commit]
    split = int(len(usable) * train_fraction)
    if split < MIN_TRAINING_COMMITS or split == len(usable):
        raise ForeknowError(
            f"a backtest needs {MIN_TRAINING_COMMITS} commits to learn from and one to ask about, "
            f"and this history splits into {split} and {len(usable) - split}"
        )
    learned = _Learned(commits[: usable[split]], setup)
    strategies = learned.strategies()
    tallies = {name: Tally() for name in strategies}
    fail_under = classic.FAIL_UNDER if setup.fail_under is None else setup.fail_under
    tests = set(usable[split:])
    queries = warned = blocked = 0
    for at in range(usable[split], len(commits)):
        if at in tests:
            known = [old or path for _, path, old in commits[at].changes if learned.timeline.touches_of(old or path)]
            for path in sorted(known)[: max_queries - queries] if len(known) > 1 else ():
                queries += 1
                for name, strategy in strategies.items():
                    tallies[name].add(strategy(path), set(known) - {path})
            alarms = learned.suggest(known)
            warned += bool(alarms)
            blocked += blocks(alarms, fail_under)
        learned.pass_by(commits[at])
    scores = {name: tally.score() for name, tally in tallies.items()}
    # Each baseline gets the better of its two forms, chosen with hindsight: the one that helps on more queries.
    for name, form in (("naming", "wide naming"), ("popularity", "recent popularity")):
        scores[name] = max(scores[name], scores.pop(form), key=lambda score: round(score.coverage * score.hit_rate, 9))
    return Backtest(
        split, len(tests), queries, setup.top_k, scores, warned / len(tests), blocked / len(tests), degraded
    )
