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


def rests_on_the_code(suggestion: Suggestion) -> bool:
    """Whether the change would not work without the file, as against a habit of changing it too."""
    return any(fact.kind in ("leftover", "untracked") for fact in suggestion.evidence)


def shortlist(found: list[Suggestion], most: int, fail_under: float) -> tuple[list[Suggestion], list[Suggestion]]:
    """The suggestions to list, and the rest. Those that block come in first, so that the cut never hides a verdict."""
    ordered = sorted(best_first(found), key=lambda one: not blocks([one], fail_under))
    return best_first(ordered[:most]), best_first(ordered[most:])


def blocks(suggestions: list[Suggestion], fail_under: float) -> bool:
    return any(one.may_block and one.confidence >= fail_under for one in suggestions)
