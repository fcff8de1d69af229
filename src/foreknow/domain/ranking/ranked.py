"""The ranked model: the calibrated probability that each candidate file is missing from a change."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from foreknow.base import roles, trees
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.rules import leftovers
from foreknow.domain.findings.rules.leftovers import BrokenReference
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.features import FEATURES, compute_features
from foreknow.domain.ranking.history_stats import Features, HistoryStats
from foreknow.domain.ranking.policy import BROKEN_REFERENCE, COMMIT, INSEPARABLE_PAIR, OLD_VERSION, PATHS, STEADY_PAIR

MODELS_FOLDER = os.path.join(os.path.dirname(__file__), "models")

_GIVE_UP_BELOW = {COMMIT: 0.006, PATHS: 0.04}  # far below anything that is shown
_SHORT_HISTORY = 30  # commits


class ScoredFile(NamedTuple):
    """A candidate with its confidence, the changed file that points to it, and the leftovers that it holds."""

    path: str
    confidence: float
    cause: FileDiff
    broken: tuple[BrokenReference, ...] = ()


def score_files(
    kind: str, history: HistoryStats, changed: Sequence[ChangeFeatures], may_suggest: Callable[[str], bool]
) -> list[ScoredFile]:
    """Every candidate and every file with a leftover, best first. `kind` is `COMMIT` or `PATHS`.

    For backtests and `anchor`. The commit check calls the two halves itself, since it also searches the changed files.
    """
    usages = [file.context.usage for file in changed]
    broken = [reference for reference in leftovers.find(usages) if may_suggest(reference.use.source)]
    return with_leftovers(model_scores(kind, history, changed, may_suggest), broken)


def model_scores(
    kind: str,
    history: HistoryStats,
    changed: Sequence[ChangeFeatures],
    may_suggest: Callable[[str], bool],
    also: Sequence[str] = (),
) -> list[ScoredFile]:
    """The model's confidence in each candidate, and in the files in `also`, without regard to leftovers."""
    forest, table = _forest(kind), compute_features(history, changed, may_suggest, also)
    scored_files = []
    for path, cause, features in table.candidates:
        row = table.shared | features
        confidence = max(forest.probability(row, _GIVE_UP_BELOW[kind]), least_confidence(kind, row))
        scored_files.append(ScoredFile(path, round(confidence, 4), cause.diff))
    return scored_files


def with_leftovers(estimated: Iterable[ScoredFile], broken: Iterable[BrokenReference]) -> list[ScoredFile]:
    """The scored files, best first, with each file that holds a leftover raised to at least `BROKEN_REFERENCE`."""
    by_path = {scored.path: scored for scored in estimated}
    by_file: dict[str, list[BrokenReference]] = {}
    for reference in broken:
        by_file.setdefault(reference.use.source, []).append(reference)
    for path, references in by_file.items():
        confidence = max(by_path[path].confidence if path in by_path else 0.0, BROKEN_REFERENCE)
        by_path[path] = ScoredFile(path, confidence, references[0].cause, tuple(references))
    return sorted(by_path.values(), key=lambda scored: (-scored.confidence, scored.path))


def least_confidence(kind: str, row: Features) -> float:
    """The least confidence of a candidate, for histories shorter or more regular than the trees were trained on."""
    is_steady = row.get("history.pair_20", 0) >= 0.8 and row.get("history.reverse", 0) > 0.6
    is_inseparable = is_steady and row["history.pair_all"] >= 0.9
    if is_steady and row["name.files"] == 1:
        return INSEPARABLE_PAIR if is_inseparable else STEADY_PAIR[kind]
    if is_inseparable and kind == COMMIT:  # beside other files it is right less often, so it only warns
        return STEADY_PAIR[kind]
    is_young = row["history.commits"] < _SHORT_HISTORY
    has_old_version = row.get("diff.version", 0) >= 1 / 3
    is_a_record = row["name.role"] in (roles.CHANGELOG, roles.LOCK)
    return OLD_VERSION if is_young and has_old_version and not is_a_record else 0.0


def may_be_amending(history: HistoryStats, changed: Sequence[ChangeFeatures], path: str) -> bool:
    """Whether the last commit changed this file together with one that is changed now."""
    timeline = history.timeline
    last = {timeline.paths[file] for file in timeline.files[-1]} if len(timeline) else set()
    return path in last and any(file.old_path in last for file in changed)


@cache
def _forest(kind: str) -> trees.Forest:
    return trees.load(os.path.join(MODELS_FOLDER, f"{kind}.bin"), FEATURES)
