"""The questions that are asked about a past commit, in training and in the backtest alike."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.grading import COMPLETE, KNOWN, SHORT
from foreknow.usecases.evaluate.replay import ReplayedCommit

_HELD_BACK = 3
_KNOWN = 2
# Only for training: paths that come with their diff, or several at once.
VARIED = "varied"


class EvalCase(NamedTuple):
    case: str
    weight: float
    changed: list[ChangeFeatures]
    wanted: set[str]


def quizzes(scene: ReplayedCommit, varied: bool = False) -> Iterator[EvalCase]:
    chooser = random.Random(scene.commit.sha)
    whole = [ChangeFeatures(sighting) for sighting in scene.changed]
    modified = [clues for clues in whole if clues.sighting.change.status == "M"]
    if whole:
        yield EvalCase(COMPLETE, 1, whole, set())
    if len(whole) > 1:
        held_back = chooser.sample(modified, min(_HELD_BACK, len(modified)))
        for held in held_back:
            yield EvalCase(SHORT, 1 / len(held_back), [clues for clues in whole if clues is not held], {held.path})
    if len(modified) < 2:
        return
    paths = {clues.path for clues in modified}
    for sighting in chooser.sample(scene.named, _KNOWN):
        yield EvalCase(KNOWN, 1 / _KNOWN, [ChangeFeatures(sighting)], paths - {sighting.change.path})
    if varied:
        count = chooser.randint(1, min(len(modified) - 1, 4))
        with_diff = count == 1 or chooser.random() < 0.5
        given = (
            chooser.sample(modified, count)
            if with_diff
            else list(map(ChangeFeatures, chooser.sample(scene.named, count)))
        )
        yield EvalCase(VARIED, 0.5, given, paths - {clues.path for clues in given})
