"""The classic model: pairwise co-change, weighted by age and checked against each file's base rate."""

from collections.abc import Callable, Mapping

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ranking.suggestion import Evidence, Suggestion, best_first
from foreknow.history.timeline import Timeline

FAIL_UNDER = 0.75
_DAY = 86_400
_FADED = 1e-9  # a commit of this weight or less is in no count
_PAIRS_SHOWN = 3


class ClassicOptions(NamedTuple):
    """The classic model's settings. Each is a flag of `forgot check`."""

    half_life: float = 180  # days; 0 for no decay
    min_support: int = 5
    min_co_count: int = 3
    min_lift: float = 1.2
    min_confidence: float = 0.4
    combine: str = "noisy-or"


class CoChange(NamedTuple):
    """How often a second file changed together with a first."""

    confidence: float  # the weighted share of the first file's commits that hold the second
    co_commits: int
    total_commits: int


def _noisy_or(shares: list[float]) -> float:
    chance_of_none = 1.0
    for share in shares:
        chance_of_none *= 1 - share
    return 1 - chance_of_none


COMBINERS: dict[str, Callable[[list[float]], float]] = {
    "noisy-or": _noisy_or,
    "max": max,
    "mean": lambda shares: sum(shares) / len(shares),
}


class ClassicModel:
    """Scores files from a timeline. Rebuild it when the timeline changes."""

    def __init__(self, timeline: Timeline, options: ClassicOptions) -> None:
        self.timeline = timeline
        self.options = options
        self._weights = _weights(timeline, options.half_life)
        self._total = sum(self._weights)
        self.commits_analyzed = len(self._weights) - self._weights.count(0.0)

    def commits(self, path: str) -> list[int]:
        """The positions of the file's commits that still count, oldest first."""
        return [position for position in self.timeline.touches_of(path) if self._weights[position]]

    def base_rate(self, path: str) -> float:
        """The weighted share of all commits that hold the file."""
        weight = sum(self._weights[position] for position in self.timeline.touches_of(path))
        return weight and weight / self._total

    def pairs(self, path: str, min_co_count: int = 1) -> dict[str, CoChange]:
        """The files that changed with this one in at least `min_co_count` commits."""
        positions = self.commits(path)
        joint: dict[int, list[float]] = {}
        for position in positions:
            for file in self.timeline.files[position]:
                joint.setdefault(file, []).append(self._weights[position])
        own_weight = sum(self._weights[position] for position in positions)
        return {
            other: CoChange(sum(weights) / own_weight, len(weights), len(positions))
            for file, weights in joint.items()
            if len(weights) >= min_co_count and (other := self.timeline.paths[file]) != path
        }

    def suggest(self, changed: Mapping[str, str]) -> list[Suggestion]:
        """Every file that passes the floors, best first. `changed` maps each path to its name in the history."""
        votes: dict[str, list[tuple[str, CoChange]]] = {}
        in_change = {*changed, *changed.values()}
        for path, known_as in sorted(changed.items()):
            for other, pair in self.pairs(known_as, self.options.min_co_count).items():
                if pair.total_commits >= self.options.min_support and other not in in_change:
                    votes.setdefault(other, []).append((path, pair))
        suggestions = [suggestion for other, pairs in votes.items() if (suggestion := self._suggestion(other, pairs))]
        return best_first(suggestions)

    def _suggestion(self, path: str, pairs: list[tuple[str, CoChange]]) -> Suggestion | None:
        """Combines the pairs that point to a file. None if the result is below the confidence or lift floor."""
        confidence = round(COMBINERS[self.options.combine]([pair.confidence for _, pair in pairs]), 4)
        if confidence < self.options.min_confidence:
            return None
        pairs.sort(key=lambda entry: -entry[1].confidence)
        because_of, best = pairs[0]
        # From the strongest pair alone: many weak pairs would lift a file that is merely busy.
        lift = best.confidence / self.base_rate(path)
        if round(lift, 9) < self.options.min_lift:
            return None
        evidence = tuple(
            Evidence("co-change", f"changed with {other} in {pair.co_commits} of {pair.total_commits} commits")
            for other, pair in pairs[:_PAIRS_SHOWN]
        )
        return Suggestion(path, confidence, round(lift, 2), because_of, best.co_commits, best.total_commits, evidence)


def _weights(timeline: Timeline, half_life: float) -> list[float]:
    """The weight of each commit by position, which falls with its age; 0 for a commit that does not count."""
    expired = [0.0] * timeline.start
    if not half_life:
        return expired + [1.0] * len(timeline)
    present, span = timeline.latest_time(), half_life * _DAY
    weights = [0.5 ** ((present - time) / span) if time < present else 1.0 for time in timeline.times[timeline.start :]]
    return expired + [weight if weight > _FADED else 0.0 for weight in weights]
