"""Grades a model's answers about past commits: rates of warnings and catches, and a calibration table."""

from collections.abc import Callable, Iterable, Sequence

from foreknow.base.named_tuple import NamedTuple

# The cases made from a past commit: all of it, all but one modified file, and one modified file alone.
COMPLETE, SHORT, KNOWN = "complete", "short", "known"
_BINS = 10


class Guess(NamedTuple):
    """One suggested file, reduced to what grading needs."""

    confidence: float
    right: bool
    may_block: bool = True


class Trial(NamedTuple):
    """A strategy's answer to one case."""

    case: str  # COMPLETE, SHORT or KNOWN
    weight: float  # the trials of one case of one commit weigh 1 together
    wanted: int  # how many files are right
    guesses: Sequence[Guess]  # best first


ShowRule = Callable[[str, Sequence[float]], int]  # given a case and confidences, how many are shown


class Grade(NamedTuple):
    """Weighted shares, each from 0 to 1."""

    warns: float  # complete commits that got a warning
    caught: float  # held-back files that were named
    blocks: float  # complete commits that were blocked
    stopped: float  # held-back files that were named, with a block
    coverage: float  # known files that got an answer; the rest are means over those
    precision: float
    recall: float
    hit_rate: float


class CalibrationBin(NamedTuple):
    """The guesses whose confidence is between `low` and `high`."""

    low: float
    high: float
    weight: float
    confidence: float  # the mean
    right: float  # the share


def keep_shown(trials: Iterable[Trial], show: ShowRule) -> list[Trial]:
    """The trials with only the guesses that a user would see."""
    return [
        trial._replace(guesses=trial.guesses[: show(trial.case, [guess.confidence for guess in trial.guesses])])
        for trial in trials
    ]


def grade(trials: Sequence[Trial], fail_under: float) -> Grade:
    """The rates over trials whose guesses were all shown. A rate with no trial of its case is 0."""

    def right_guesses(trial: Trial) -> int:
        return sum(guess.right for guess in trial.guesses)

    def is_blocked(trial: Trial) -> bool:
        return any(guess.may_block and guess.confidence >= fail_under for guess in trial.guesses)

    complete, short, known = ([trial for trial in trials if trial.case == case] for case in (COMPLETE, SHORT, KNOWN))
    answered = [trial for trial in known if trial.guesses]
    return Grade(
        warns=_mean(complete, lambda trial: bool(trial.guesses)),
        caught=_mean(short, right_guesses),
        blocks=_mean(complete, is_blocked),
        stopped=_mean(short, lambda trial: right_guesses(trial) and is_blocked(trial)),
        coverage=_mean(known, lambda trial: bool(trial.guesses)),
        precision=_mean(answered, lambda trial: right_guesses(trial) / len(trial.guesses)),
        recall=_mean(answered, lambda trial: right_guesses(trial) / trial.wanted),
        hit_rate=_mean(answered, lambda trial: right_guesses(trial) > 0),
    )


def calibration(trials: Iterable[Trial]) -> list[CalibrationBin]:
    """Sorts the guesses into ten bins by confidence. Empty bins are left out."""
    sums = [[0.0, 0.0, 0.0] for _ in range(_BINS)]
    for trial in trials:
        for guess in trial.guesses:
            row = sums[min(int(guess.confidence * _BINS), _BINS - 1)]
            for column, amount in enumerate((1, guess.confidence, guess.right)):
                row[column] += trial.weight * amount
    return [
        CalibrationBin(number / _BINS, (number + 1) / _BINS, weight, confidence / weight, right / weight)
        for number, (weight, confidence, right) in enumerate(sums)
        if weight
    ]


def calibration_error(bins: Sequence[CalibrationBin]) -> float:
    """The expected calibration error: the mean gap between a bin's confidence and its share of right guesses."""
    return sum(bucket.weight * abs(bucket.confidence - bucket.right) for bucket in bins) / (
        sum(bucket.weight for bucket in bins) or 1
    )


def _mean(trials: Sequence[Trial], measure: Callable[[Trial], float]) -> float:
    return sum(trial.weight * measure(trial) for trial in trials) / (sum(trial.weight for trial in trials) or 1)
