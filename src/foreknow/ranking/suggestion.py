"""What every model answers with."""

from typing import NamedTuple


class Evidence(NamedTuple):
    kind: str
    detail: str  # something that a person can check
    line: int | None = None  # in the suggested file


class Suggestion(NamedTuple):
    path: str
    confidence: float
    lift: float  # how much more often the file changes with `because_of` than it changes at all
    because_of: str  # the changed file that points here most strongly
    co_commits: int  # commits that changed both
    total_commits: int  # commits that changed `because_of`
    evidence: tuple[Evidence, ...]
    may_block: bool = True


def best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda one: (-one.confidence, -one.lift, one.path))


def blocks(suggestions: list[Suggestion], fail_under: float) -> bool:
    return any(one.may_block and one.confidence >= fail_under for one in suggestions)
