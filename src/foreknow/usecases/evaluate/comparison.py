"""`forgot eval`: grades the ranked model, the classic one and the baselines, each commit from its own past."""

from collections.abc import Iterable, Sequence
from itertools import chain

from foreknow.base.errors import ForeknowError
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import open_repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, Progress
from foreknow.domain.findings.finding import BLOCK, HINT
from foreknow.domain.ranking import classic, grading, policy, ranked
from foreknow.domain.ranking.baselines import NamingPairs, most_changed
from foreknow.domain.ranking.follow_up import follows_up
from foreknow.domain.ranking.grading import KNOWN, CalibrationBin, Grade, Guess, ShowRule, Trial
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.evaluate import replay
from foreknow.usecases.evaluate.eval_cases import EvalCase, make_cases
from foreknow.usecases.evaluate.replay import ReplayedCommit

RANKED, CLASSIC = "ranked", "cochange"
_NO_FILE = ""
_MIN_TRAINING_COMMITS = 50
_MAX_QUERIES_PER_COMMIT = 6
_THRESHOLDS = [step / 20 for step in range(1, 21)]

Trials = dict[str, list[Trial]]  # by strategy, with every guess that it could show
Curve = list[tuple[float, float, float]]  # a threshold, and `warns` and `caught` at it


class Comparison(NamedTuple):
    train_commits: int
    test_commits: int
    queries: int
    top_k: int
    grades: dict[str, Grade]
    calibration: list[CalibrationBin]  # of the ranked suggestions that were shown
    curves: dict[str, Curve]
    degraded: list[Degraded]


class _Answer(NamedTuple):
    path: str
    confidence: float
    may_block: bool


def split_history(
    commits: Sequence[Commit], limits: HistoryLimits, train_fraction: float
) -> tuple[list[int], list[int]]:
    """The indexes of the older commits to learn from, and of the newer to test on. Bulk changes are in neither."""
    usable = [index for index, commit in enumerate(commits) if 0 < len(commit.changes) <= limits.max_files_per_commit]
    split = int(len(usable) * train_fraction)
    return usable[:split], usable[split:]


def require_commits(training: int, tests: int) -> None:
    """Raises an error if there are too few commits for a backtest."""
    if training < _MIN_TRAINING_COMMITS or not tests:
        raise ForeknowError(
            f"a backtest needs {_MIN_TRAINING_COMMITS} commits to learn from and one to ask about, "
            f"and this history splits into {training} and {tests}"
        )


def compare(
    options: CheckOptions, train_fraction: float, max_queries: int, max_commits: int, progress: Progress
) -> Comparison:
    """Replays the newest test commits, and grades every strategy on the same cases."""
    repo = open_repo(options.folder)
    log, degraded = cache.read_log(repo, options.limits.max_commits, options.use_cache)
    training, tests = split_history(log, options.limits, train_fraction)
    eligible = sorted(set(tests).intersection(replay.eligible(log, options.limits)))
    chosen = eligible[::-1][: min(max_commits, max_queries // _MAX_QUERIES_PER_COMMIT)][::-1]
    require_commits(len(training), len(chosen))
    numbers = {log[index].sha: number for number, index in enumerate(chosen, 1)}
    strategies = Strategies(options)

    def answer(replayed: ReplayedCommit) -> list[tuple[str, Trial]]:
        progress("Replaying commits", numbers[replayed.commit.sha], len(chosen))
        return strategies.answer(replayed)

    trials = by_strategy(replay.replay(repo, log, chosen, options.limits, answer))
    shown = {name: grading.keep_shown(trials[name], show_rule(name, options)) for name in trials}
    return Comparison(
        train_commits=len(training) + tests.index(chosen[0]),
        test_commits=len(chosen),
        queries=len(trials[RANKED]),
        top_k=options.top_k,
        grades={name: grading.grade(shown[name], fail_under(name, options)) for name in shown},
        calibration=grading.calibration(shown[RANKED]),
        curves={name: trade_off_curve(name, trials[name], options.top_k) for name in (RANKED, CLASSIC)},
        degraded=degraded,
    )


def by_strategy(answers: Iterable[list[tuple[str, Trial]]]) -> Trials:
    """Groups the results of `Strategies.answer`."""
    trials: Trials = {name: [] for name in (RANKED, CLASSIC, "naming", "popularity")}
    for name, trial in chain.from_iterable(answers):
        trials[name].append(trial)
    return trials


def show_rule(strategy: str, options: CheckOptions) -> ShowRule:
    """How many of a strategy's guesses a user would see with these options."""
    floor = options.tuning.get("min_confidence")
    if strategy == RANKED:
        return lambda case, confidences: policy.worth_showing(
            confidences, policy.policy_for(_model_kind(case), floor), options.top_k
        )
    if strategy == CLASSIC:
        return _show_above(classic.ClassicOptions().min_confidence if floor is None else floor, options.top_k)
    return _show_above(0, options.top_k)


def fail_under(strategy: str, options: CheckOptions) -> float:
    """The confidence from which a strategy's guess blocks a commit."""
    if options.fail_under is not None:
        return options.fail_under
    return policy.FAIL_UNDER if strategy == RANKED else classic.FAIL_UNDER


def trade_off_curve(strategy: str, trials: Sequence[Trial], top_k: int) -> Curve:
    """False alarms against catches, as the threshold for a warning moves."""

    def rule_at(threshold: float) -> ShowRule:
        if strategy != RANKED:
            return _show_above(threshold, top_k)
        moved = policy.POLICIES[policy.COMMIT]._replace(worth_saying=threshold)
        return lambda _, confidences: policy.worth_showing(confidences, moved, top_k)

    grades = {threshold: grading.grade(grading.keep_shown(trials, rule_at(threshold)), 1) for threshold in _THRESHOLDS}
    return [(threshold, grade.warns, grade.caught) for threshold, grade in grades.items()]


def _show_above(floor: float, top_k: int) -> ShowRule:
    return lambda _, confidences: sum(confidence >= floor for confidence in confidences[:top_k])


def _model_kind(case: str) -> str:
    return policy.PATHS if case == KNOWN else policy.COMMIT


class Strategies:
    """Both models and the baselines, asked about one replayed commit after another."""

    def __init__(self, options: CheckOptions) -> None:
        self._classic_options = classic.ClassicOptions(**options.tuning)._replace(min_confidence=0)
        self._max_guesses = max(options.top_k, 5)
        self._tree: set[str] = set()
        self._naming = NamingPairs(())

    def answer(self, replayed: ReplayedCommit) -> list[tuple[str, Trial]]:
        """Each strategy's name and trial, for each case of the commit."""
        for path in replayed.tree ^ self._tree:
            (self._naming.add if path in replayed.tree else self._naming.discard)(path)
        self._tree = set(replayed.tree)
        timeline, author = replayed.timeline, replayed.commit.email
        history = HistoryStats(timeline, author)
        classic_model = classic.ClassicModel(timeline, self._classic_options)
        popular = most_changed(
            {timeline.paths[file]: commits.bit_count() for file, commits in history.commits_by_file.items()}
        )
        trials = []
        for case in make_cases(replayed):
            paths = _changed_paths(case)
            answers: dict[str, Iterable[_Answer]] = {
                RANKED: self._ranked(case, history, author),
                CLASSIC: (_Answer(file.path, file.confidence, True) for file in classic_model.suggest(paths)),
                "naming": (_Answer(partner, 1, False) for path in paths for partner in self._naming.partners(path)),
                "popularity": (_Answer(path, 1, False) for path in popular),
            }
            trials += [(name, self._trial(case, answers[name])) for name in answers]
        return trials

    def _ranked(self, case: EvalCase, history: HistoryStats, author: str) -> list[_Answer]:
        def may_block(file: ranked.ScoredFile) -> bool:
            # As before a push, when any commit may be an amend.
            may_amend = ranked.may_be_amending(history, case.changed, file.path)
            is_excused = may_amend or follows_up(history.timeline, old_paths[file.cause], file.path, lambda: author)
            return file.level == BLOCK or (
                len(history.timeline) >= policy.THIN_HISTORY and not (is_excused or file.level)
            )

        old_paths = {file.path: file.old_path for file in case.changed}
        scored = ranked.score_files(
            _model_kind(case.case), history, case.changed, case.findings, self._tree.__contains__
        )
        if any(file.level for file in scored):  # a trial keeps only confidences, so the policy cannot tell these later
            scored = ranked.worth_naming(scored, policy.POLICIES[policy.COMMIT], self._max_guesses)
        answers = [
            _Answer(file.path, file.confidence, may_block(file)) for file in scored if file.path not in old_paths
        ]
        # A finding about a folder, or about a file of the change, is an alarm too.
        reported = (finding for finding in case.findings if finding.level != HINT)
        if others := [
            finding for finding in reported if any(path in old_paths or path[-1] == "/" for path in finding.files)
        ]:
            answers.append(_Answer(_NO_FILE, ranked.finding_confidence(others[0]), True))
        return sorted(answers, key=lambda answer: -answer.confidence)

    def _trial(self, case: EvalCase, answers: Iterable[_Answer]) -> Trial:
        changed = {path for features in case.changed for path in (features.path, features.old_path)}
        guesses = {
            path: Guess(confidence, path in case.wanted, may_block)
            for path, confidence, may_block in answers
            if path == _NO_FILE or (path in self._tree and path not in changed)
        }
        return Trial(case.case, case.weight, len(case.wanted), list(guesses.values())[: self._max_guesses])


def _changed_paths(case: EvalCase) -> dict[str, str]:
    """Each changed file that still exists, with its path in the history."""
    changes = (features.context.change for features in case.changed)
    return {change.path: change.old_path for change in changes if change.status != "D"}
