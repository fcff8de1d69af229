"""Grades over several repositories, in which each repository counts the same."""

from collections.abc import Mapping, Sequence

from foreknow.domain.ranking import grading, policy
from foreknow.domain.ranking.grading import Grade, Trial
from foreknow.domain.ranking.policy import Policy


def mean_grade(grades: Sequence[Grade]) -> Grade:
    return Grade(*(sum(column) / len(grades) for column in zip(*grades, strict=True)))


def grade_policy(by_repository: Mapping[str, Sequence[Trial]], thresholds: Policy, fail_under: float) -> Grade:
    """The mean grade of the ranked model's trials under other thresholds."""

    def show(_: str, confidences: Sequence[float]) -> int:
        return policy.worth_showing(confidences, thresholds, 5)

    return mean_grade(
        [grading.grade(grading.keep_shown(trials, show), fail_under) for trials in by_repository.values()]
    )
