"""Turns answers about past commits into rates, a calibration table and a trade-off curve."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

# A past commit is asked about whole, with one modified file held back, and from one modified file alone.
COMPLETE, SHORT, KNOWN = "complete", "short", "known"
_BINS = 10


class Guess(NamedTuple):
    confidence: float
    right: bool
    may_block: bool = True


class Trial(NamedTuple):
    case: str
    weight: float  # the trials of one case of one commit weigh 1 together
    wanted: int  # how many files are right
    guesses: Sequence[Guess]  # best first


Show = Callable[[str, Sequence[float]], int]  # given a case and confidences, how many are shown


class Grade(NamedTuple):
    warns: float  # complete commits that got a warning
    caught: float  # held-back files that were named
    blocks: float  # complete commits that were blocked
    stopped: float  # held-back files that were named, with a block
    coverage: float  # known files that got an answer; the rest are means over those
    precision: float
    recall: float
    hit_rate: float


class Bin(NamedTuple):
    low: float
    high: float
    weight: float
    confidence: float  # the mean
    right: float  # the share


def shown(trials: Iterable[Trial], show: Show) -> list[Trial]:
    """The trials with only the guesses that a user would see."""
    return [one._replace(guesses=one.guesses[: show(one.case, [guess[0] for guess in one.guesses])]) for one in trials]


def grade(trials: Sequence[Trial], fail_under: float) -> Grade:
    def right(trial: Trial) -> int:
        return sum(guess.right for guess in trial.guesses)

    def blocked(trial: Trial) -> bool:
        return any(guess.may_block and guess.confidence >= fail_under for guess in trial.guesses)

    complete, short, known = ([one for one in trials if one.case == case] for case in (COMPLETE, SHORT, KNOWN))
    answered = [one for one in known if one.guesses]
    return Grade(
        warns=_mean(complete, lambda one: bool(one.guesses)),
        caught=_mean(short, right),
        blocks=_mean(complete, blocked),
        stopped=_mean(short, lambda one: right(one) and blocked(one)),
        coverage=_mean(known, lambda one: bool(one.guesses)),
        precision=_mean(answered, lambda one: right(one) / len(one.guesses)),
        recall=_mean(answered, lambda one: right(one) / one.wanted),
        hit_rate=_mean(answered, lambda one: right(one) > 0),
    )


def mean_grade(grades: Sequence[Grade]) -> Grade:
    return Grade(*(sum(column) / len(grades) for column in zip(*grades, strict=True)))


def calibration(trials: Iterable[Trial]) -> list[Bin]:
    sums = [[0.0, 0.0, 0.0] for _ in range(_BINS)]
    for trial in trials:
        for guess in trial.guesses:
            row = sums[min(int(guess.confidence * _BINS), _BINS - 1)]
            for column, amount in enumerate((1, guess.confidence, guess.right)):
                row[column] += trial.weight * amount
    return [
        Bin(number / _BINS, (number + 1) / _BINS, weight, confidence / weight, right / weight)
        for number, (weight, confidence, right) in enumerate(sums)
        if weight
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between what was claimed and what was so."""
    return sum(one.weight * abs(one.confidence - one.right) for one in bins) / (sum(one.weight for one in bins) or 1)


def _mean(trials: Sequence[Trial], of: Callable[[Trial], float]) -> float:
    return sum(one.weight * of(one) for one in trials) / (sum(one.weight for one in trials) or 1)
