"""Grades the ranked model, the classic one and the baselines side by side, each commit from its own past."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from foreknow.base.errors import ForeknowError
from foreknow.base.git.repo import open_repo
from foreknow.base.records import Degraded, Progress
from foreknow.domain.ranking import classic, grading, policy, ranked
from foreknow.domain.ranking.baselines import Naming, busiest
from foreknow.domain.ranking.follow_up import follows_up
from foreknow.domain.ranking.grading import KNOWN, Bin, Grade, Guess, Show, Trial
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.history import cache
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate import replay
from foreknow.usecases.evaluate.backtest import MIN_TRAINING_COMMITS
from foreknow.usecases.evaluate.eval_cases import EvalCase, quizzes
from foreknow.usecases.evaluate.replay import ReplayedCommit

RANKED, CLASSIC = "ranked", "cochange"
_MOST_QUESTIONS = 6  # about one commit
_THRESHOLDS = [step / 20 for step in range(1, 21)]

Trials = dict[str, list[Trial]]  # by strategy, with every guess that it could show
Curve = list[tuple[float, float, float]]  # a threshold, and `warns` and `caught` at it


class Comparison(NamedTuple):
    train_commits: int
    test_commits: int
    queries: int
    top_k: int
    grades: dict[str, Grade]
    calibration: list[Bin]  # of the ranked suggestions that were shown
    curves: dict[str, Curve]
    degraded: list[Degraded]


def compare(
    setup: CheckOptions, train_fraction: float, max_queries: int, commits: int, progress: Progress
) -> Comparison:
    repo = open_repo(setup.folder)
    log, degraded = cache.read_log(repo, setup.limits.max_commits, setup.use_cache)
    usable = [at for at, commit in enumerate(log) if 0 < len(commit.changes) <= setup.limits.max_files_per_commit]
    split = int(len(usable) * train_fraction)
    askable = sorted(set(usable[split:]).intersection(replay.eligible(log, setup.limits)))
    chosen = askable[::-1][: min(commits, max_queries // _MOST_QUESTIONS)][::-1]
    if split < MIN_TRAINING_COMMITS or not chosen:
        raise ForeknowError(
            f"a backtest needs {MIN_TRAINING_COMMITS} commits to learn from and one to ask about, "
            f"and this history splits into {split} and {len(chosen)}"
        )
    order = {log[index].sha: number for number, index in enumerate(chosen, 1)}
    contestants = Contestants(setup)

    def study(scene: ReplayedCommit) -> list[tuple[str, Trial]]:
        progress("Replaying commits", order[scene.commit.sha], len(chosen))
        return contestants.answer(scene)

    trials = by_strategy(replay.replay(repo, log, chosen, setup.limits, study))
    seen = {name: grading.shown(tried, showing(name, setup)) for name, tried in trials.items()}
    return Comparison(
        train_commits=usable.index(chosen[0]),
        test_commits=len(chosen),
        queries=len(trials[RANKED]),
        top_k=setup.top_k,
        grades={name: grading.grade(tried, fail_under(name, setup)) for name, tried in seen.items()},
        calibration=grading.calibration(seen[RANKED]),
        curves={name: curve(name, trials[name], setup.top_k) for name in (RANKED, CLASSIC)},
        degraded=degraded,
    )


def by_strategy(answers: Iterable[list[tuple[str, Trial]]]) -> Trials:
    trials: Trials = {name: [] for name in (RANKED, CLASSIC, "naming", "popularity")}
    for name, trial in chain.from_iterable(answers):
        trials[name].append(trial)
    return trials


def showing(name: str, setup: CheckOptions) -> Show:
    floor = setup.tuning.get("min_confidence")
    if name == RANKED:
        return lambda case, found: policy.worth_showing(found, policy.policy_for(_kind(case), floor), setup.top_k)
    return _above(0 if name != CLASSIC else classic.Options().min_confidence if floor is None else floor, setup.top_k)


def fail_under(name: str, setup: CheckOptions) -> float:
    if setup.fail_under is not None:
        return setup.fail_under
    return policy.FAIL_UNDER if name == RANKED else classic.FAIL_UNDER


def curve(name: str, trials: Sequence[Trial], top_k: int) -> Curve:
    """False alarms against catches, as the bar for a warning moves."""

    def showing_at(threshold: float) -> Show:
        moved = policy.POLICIES[policy.COMMIT]._replace(worth_saying=threshold)
        return (
            (lambda _, found: policy.worth_showing(found, moved, top_k)) if name == RANKED else _above(threshold, top_k)
        )

    grades = ((at, grading.grade(grading.shown(trials, showing_at(at)), 1)) for at in _THRESHOLDS)
    return [(threshold, grade.warns, grade.caught) for threshold, grade in grades]


def _above(floor: float, top_k: int) -> Show:
    return lambda _, found: sum(confidence >= floor for confidence in found[:top_k])


def _kind(case: str) -> str:
    return policy.PATHS if case == KNOWN else policy.COMMIT


class Contestants:
    """Every strategy's answers about one scene after another."""

    def __init__(self, setup: CheckOptions) -> None:
        self._options = classic.Options(**setup.tuning)._replace(min_confidence=0)
        self._kept = max(setup.top_k, 5)
        self._tree: set[str] = set()
        self._naming = Naming(())

    def answer(self, scene: ReplayedCommit) -> list[tuple[str, Trial]]:
        for path in scene.tree ^ self._tree:
            (self._naming.add if path in scene.tree else self._naming.discard)(path)
        self._tree = set(scene.tree)
        past = HistoryStats(scene.timeline, scene.commit.email)
        model = classic.Classic(scene.timeline, self._options)
        popular = busiest({scene.timeline.paths[file]: commits.bit_count() for file, commits in past.of_file.items()})
        strategies: dict[str, Callable[[EvalCase], list[tuple[str, float, bool]]]] = {
            RANKED: lambda quiz: self._ranked(quiz, past, scene.commit.email),
            CLASSIC: lambda quiz: [(one.path, one.confidence, True) for one in model.suggest(_paths(quiz))],
            "naming": lambda quiz: [(path, 1, False) for one in _paths(quiz) for path in self._naming.partners(one)],
            "popularity": lambda quiz: [(path, 1, False) for path in popular],
        }
        return [(name, self._trial(quiz, ask(quiz))) for quiz in quizzes(scene) for name, ask in strategies.items()]

    def _ranked(self, quiz: EvalCase, past: HistoryStats, author: str) -> list[tuple[str, float, bool]]:
        def may_block(one: ranked.ScoredFile) -> bool:
            # As before a push, when any commit may be an amend.
            may_amend = ranked.may_be_amending(past, quiz.changed, one.path)
            is_excused = may_amend or follows_up(past.timeline, one.cause.old_path, one.path, author)
            return bool(one.broken) or not is_excused

        chances = ranked.chances(_kind(quiz.case), past, quiz.changed, self._tree.__contains__)
        return [(one.path, one.confidence, may_block(one)) for one in chances]

    def _trial(self, quiz: EvalCase, named: list[tuple[str, float, bool]]) -> Trial:
        taken = {name for clues in quiz.changed for name in (clues.path, clues.old_path)}
        guesses = {
            path: Guess(confidence, path in quiz.wanted, may_block)
            for path, confidence, may_block in named
            if path in self._tree and path not in taken
        }
        return Trial(quiz.case, quiz.weight, len(quiz.wanted), list(guesses.values())[: self._kept])


def _paths(quiz: EvalCase) -> dict[str, str]:
    changes = (clues.sighting.change for clues in quiz.changed)
    return {change.path: change.old_path for change in changes if change.status != "D"}
