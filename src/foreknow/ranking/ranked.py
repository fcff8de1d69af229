"""The ranked model: calibrated chances from history, diff and graph."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from foreknow.ranking import breaks, roles, trees
from foreknow.ranking.breaks import Break
from foreknow.ranking.clues import Clues
from foreknow.ranking.features import describe
from foreknow.ranking.past import Features, Past
from foreknow.ranking.policy import BROKEN_REFERENCE, COMMIT, INSEPARABLE_PAIR, OLD_VERSION, PATHS, STEADY_PAIR

_HOPELESS = {COMMIT: 0.006, PATHS: 0.04}  # far below anything that is shown
_YOUNG = 30  # commits


class Chance(NamedTuple):
    path: str
    confidence: float
    cause: Clues
    broken: tuple[Break, ...] = ()


def chances(
    kind: str, past: Past, changed: Sequence[Clues], is_open: Callable[[str], bool], also: Sequence[str] = ()
) -> list[Chance]:
    """Every candidate, best first."""
    forest, table = _shipped(kind), describe(past, changed, is_open, also)
    broken = [one for one in breaks.find(changed) if is_open(one.use.source)]
    found = {}
    for path, cause, features in table.candidates:
        described = table.shared | features
        found[path] = Chance(
            path, round(max(forest.probability(described, _HOPELESS[kind]), floor(kind, described)), 4), cause
        )
    for one in broken:
        known = found.get(one.use.source) or Chance(one.use.source, 0.0, one.cause)
        cause = known.cause if known.broken else one.cause
        found[known.path] = Chance(known.path, max(known.confidence, BROKEN_REFERENCE), cause, (*known.broken, one))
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


def may_be_amending(past: Past, changed: Sequence[Clues], path: str) -> bool:
    """Whether the last commit changed this file together with a changed one. A hook is not told of `--amend`."""
    timeline = past.timeline
    last = {timeline.paths[file] for file in timeline.files[-1]} if len(timeline) else set()
    return path in last and any(clues.old_path in last for clues in changed)


_shipped = cache(trees.shipped)
