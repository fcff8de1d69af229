"""The options that a model of the commit check is given, and the answer that it returns."""

from collections.abc import Mapping, Sequence
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.history.timeline import HistoryLimits


class CheckOptions(NamedTuple):
    """The options that `check`, `why` and `eval` share."""

    folder: str
    model: str
    limits: HistoryLimits
    tuning: Mapping[str, Any]  # only the fields of `ClassicOptions` that the user set
    top_k: int
    fail_under: float | None  # None for the model's own
    use_cache: bool


class ModelAnswer(NamedTuple):
    """A model's part of the report."""

    suggestions: list[Suggestion]
    commits_analyzed: int
    fail_under: float
    degraded: list[Degraded]
    unlisted: Sequence[Suggestion] = ()  # the findings beyond `top_k`, which may lack their evidence
