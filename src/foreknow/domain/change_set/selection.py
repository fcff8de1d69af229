"""Scores the candidates for a change set, and decides which are worth naming."""

import os
from collections.abc import Collection, Mapping
from functools import cache

from foreknow.base import trees
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.change_set.features import FEATURES
from foreknow.domain.task.features import Features

MODEL_FILE = os.path.join(os.path.dirname(__file__), "change_set.bin")
SURE = 0.4  # a rule's fact of this confidence is named, however many there are

_GIVE_UP_BELOW = 0.02  # well below anything that is named
_BY_WORDS_ALONE = 0.2
_TIES = ("pair_count", "rate", "name.alike", "graph.user", "graph.used", "graph.names_edited", "graph.names_file")


class Policy(NamedTuple):
    """What a candidate needs, to be named on the model's word alone."""

    min_confidence: float = 0.05
    share_of_best: float = 0.1
    most: int = 5


# Once every place of a renamed name is known, few other files have to change.
BESIDE_A_RENAME = Policy(min_confidence=0.5)


def score(candidates: Mapping[str, Features], keep: Collection[str]) -> dict[str, float]:
    """Returns the chance that the task changes each candidate. Outside `keep`, a weak one needs more than its words."""
    chances = {path: round(_forest().probability(features, _GIVE_UP_BELOW), 4) for path, features in candidates.items()}
    return {
        path: chance
        for path, chance in chances.items()
        if chance >= _BY_WORDS_ALONE or path in keep or any(map(candidates[path].get, _TIES))
    }


def select(by_model: Mapping[str, float], by_rules: Mapping[str, float], policy: Policy) -> dict[str, float]:
    """Returns the files to name with their confidence, best first. A rule's confidence is the least that a file has."""
    ranked = sorted(by_model, key=lambda path: (-by_model[path], path))[: policy.most]
    least = max(policy.min_confidence, policy.share_of_best * max(by_model.values(), default=0))
    chosen = {path: by_model[path] for path in ranked if by_model[path] >= least}
    chosen |= {path: max(chance, by_model.get(path, 0)) for path, chance in by_rules.items() if chance >= SURE}
    return dict(sorted(chosen.items(), key=lambda entry: (-entry[1], -by_model.get(entry[0], 0), entry[0])))


@cache
def _forest() -> trees.Forest:
    return trees.load(MODEL_FILE, FEATURES)
