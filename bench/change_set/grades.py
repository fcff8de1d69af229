"""Grades change sets against the files that the commits modified."""

from collections.abc import Sequence
from statistics import mean, median
from typing import NamedTuple


class Answer(NamedTuple):
    named: Sequence[str]  # best first, without the task's own file
    wanted: set[str]


def recall(answers: Sequence[Answer], depth: int | None = None) -> float:
    return mean(len(wanted.intersection(named[:depth])) / len(wanted) for named, wanted in answers)


def grade(answers: Sequence[Answer]) -> dict[str, float]:
    """The median size, the precision of all answers together, and the mean recall."""
    sizes = [len(named) for named, _ in answers]
    return {
        "size": median(sizes),
        "precision": sum(len(wanted.intersection(named)) for named, wanted in answers) / max(1, sum(sizes)),
        "recall": recall(answers),
        "recall@5": recall(answers, 5),
    }
