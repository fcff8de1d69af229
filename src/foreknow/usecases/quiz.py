"""The questions that are asked about a past commit, in training and in the backtest alike."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from foreknow.ranking.clues import Clues
from foreknow.ranking.grading import COMPLETE, KNOWN, SHORT
from foreknow.usecases.replay import Scene

_HELD_BACK = 3
_KNOWN = 2
# Only for training: paths that come with their diff, or several at once.
VARIED = "varied"


class Quiz(NamedTuple):
    case: str
    weight: float
    changed: list[Clues]
    wanted: set[str]


def quizzes(scene: Scene, varied: bool = False) -> Iterator[Quiz]:
    chooser = random.Random(scene.commit.sha)
    whole = [Clues(sighting) for sighting in scene.changed]
    modified = [clues for clues in whole if clues.sighting.change.status == "M"]
    if whole:
        yield Quiz(COMPLETE, 1, whole, set())
    if len(whole) > 1:
        held_back = chooser.sample(modified, min(_HELD_BACK, len(modified)))
        for held in held_back:
            yield Quiz(SHORT, 1 / len(held_back), [clues for clues in whole if clues is not held], {held.path})
    if len(modified) < 2:
        return
    paths = {clues.path for clues in modified}
    for sighting in chooser.sample(scene.named, _KNOWN):
        yield Quiz(KNOWN, 1 / _KNOWN, [Clues(sighting)], paths - {sighting.change.path})
    if varied:
        count = chooser.randint(1, min(len(modified) - 1, 4))
        with_diff = count == 1 or chooser.random() < 0.5
        given = chooser.sample(modified, count) if with_diff else list(map(Clues, chooser.sample(scene.named, count)))
        yield Quiz(VARIED, 0.5, given, paths - {clues.path for clues in given})
