"""`Suggestion`, the answer of both models of the commit check, and how suggestions are ordered and cut."""

from foreknow.base.named_tuple import NamedTuple


class Evidence(NamedTuple):
    """One reason for a suggestion. The field names are JSON keys."""

    kind: str
    detail: str  # something that a person can check
    line: int | None = None  # in the suggested file


class Suggestion(NamedTuple):
    """A file that may be missing from a change."""

    path: str
    confidence: float
    lift: float  # how much more often the file changes with `because_of` than it changes at all
    because_of: str  # the changed file that points here most strongly
    co_commits: int  # commits that changed both
    total_commits: int  # commits that changed `because_of`
    evidence: tuple[Evidence, ...]
    may_block: bool = True
    level: str = ""  # of its surest finding, if it has one


def best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda suggestion: (-suggestion.confidence, -suggestion.lift, suggestion.path))


def is_required_by_code(suggestion: Suggestion) -> bool:
    """Whether the change would not work without the file, as against only usually coming with it."""
    return suggestion.level == "block"


def shortlist(suggestions: list[Suggestion], most: int, fail_under: float) -> tuple[list[Suggestion], list[Suggestion]]:
    """The `most` suggestions to list, and the rest. Blocking ones are kept first, so the cut hides no verdict."""
    ordered = sorted(best_first(suggestions), key=lambda suggestion: not blocks([suggestion], fail_under))
    return best_first(ordered[:most]), best_first(ordered[most:])


def blocks(suggestions: list[Suggestion], fail_under: float) -> bool:
    """Whether any of the suggestions fails the check."""
    return any(suggestion.may_block and suggestion.confidence >= fail_under for suggestion in suggestions)
