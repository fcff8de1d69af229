"""The ranked model: calibrated chances from history, diff and graph."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from foreknow.base import roles, trees
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.rules import leftovers
from foreknow.domain.findings.rules.leftovers import BrokenReference
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.features import FEATURES, describe
from foreknow.domain.ranking.history_stats import Features, HistoryStats
from foreknow.domain.ranking.policy import BROKEN_REFERENCE, COMMIT, INSEPARABLE_PAIR, OLD_VERSION, PATHS, STEADY_PAIR

MODELS = os.path.join(os.path.dirname(__file__), "models")

_HOPELESS = {COMMIT: 0.006, PATHS: 0.04}  # far below anything that is shown
_YOUNG = 30  # commits


class ScoredFile(NamedTuple):
    path: str
    confidence: float
    cause: FileDiff
    broken: tuple[BrokenReference, ...] = ()


def chances(
    kind: str, past: HistoryStats, changed: Sequence[ChangeFeatures], is_open: Callable[[str], bool]
) -> list[ScoredFile]:
    """Every candidate, best first."""
    usages = [file.sighting.usage for file in changed]
    broken = [reference for reference in leftovers.find(usages) if is_open(reference.use.source)]
    return with_breaks(estimates(kind, past, changed, is_open), broken)


def estimates(
    kind: str,
    past: HistoryStats,
    changed: Sequence[ChangeFeatures],
    is_open: Callable[[str], bool],
    also: Sequence[str] = (),
) -> list[ScoredFile]:
    """What the trees say of each candidate, and of the files in `also`."""
    forest, table = _shipped(kind), describe(past, changed, is_open, also)
    found = []
    for path, cause, features in table.candidates:
        described = table.shared | features
        confidence = max(forest.probability(described, _HOPELESS[kind]), floor(kind, described))
        found.append(ScoredFile(path, round(confidence, 4), cause.diff))
    return found


def with_breaks(estimated: Iterable[ScoredFile], broken: Iterable[BrokenReference]) -> list[ScoredFile]:
    """The estimates and the files that hold a leftover, best first."""
    found = {chance.path: chance for chance in estimated}
    by_file: dict[str, list[BrokenReference]] = {}
    for one in broken:
        by_file.setdefault(one.use.source, []).append(one)
    for path, own in by_file.items():
        confidence = max(found[path].confidence if path in found else 0.0, BROKEN_REFERENCE)
        found[path] = ScoredFile(path, confidence, own[0].cause, tuple(own))
    return sorted(found.values(), key=lambda chance: (-chance.confidence, chance.path))


def floor(kind: str, described: Features) -> float:
    """What is worth saying whatever the trees say. They have seen few histories so short or so regular."""
    is_steady = described.get("history.pair_20", 0) >= 0.8 and described.get("history.reverse", 0) > 0.6
    if is_steady and described["name.files"] == 1:
        return INSEPARABLE_PAIR if described["history.pair_all"] >= 0.9 else STEADY_PAIR[kind]
    is_young = described["history.commits"] < _YOUNG
    has_old_version = described.get("diff.version", 0) >= 1 / 3
    is_a_record = described["name.role"] in (roles.CHANGELOG, roles.LOCK)
    return OLD_VERSION if is_young and has_old_version and not is_a_record else 0.0


def may_be_amending(past: HistoryStats, changed: Sequence[ChangeFeatures], path: str) -> bool:
    """Whether the last commit changed this file together with a changed one."""
    timeline = past.timeline
    last = {timeline.paths[file] for file in timeline.files[-1]} if len(timeline) else set()
    return path in last and any(clues.old_path in last for clues in changed)


@cache
def _shipped(kind: str) -> trees.Forest:
    return trees.load(os.path.join(MODELS, f"{kind}.bin"), FEATURES)
