"""Which changed files a goal explains. It starts from those that speak of the goal, and follows their ties."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from foreknow.base import paths, roles, trees
from foreknow.domain.drift import drift_features
from foreknow.domain.drift import parsed_goal as aims
from foreknow.domain.drift.drift_features import DriftFeatures, RepoStats
from foreknow.domain.drift.edited import Edited
from foreknow.domain.drift.parsed_goal import ParsedGoal
from foreknow.graph.parse.facts import simple_name

FILE = os.path.join(os.path.dirname(__file__), "anchor.bin")
LIKELY = 0.28  # from the sweep that `python -m bench.train_anchor --sweep` prints

Belongs = Callable[[DriftFeatures], float]  # how far above `LIKELY` the chance is that a file is part of the change
# Takes the files that are on goal and the others. Gives, for each that is expected, the file that it goes with.
Expecting = Callable[[Sequence[str], Sequence[str]], Mapping[str, str]]

_MOST_PAIRS = 2000  # so that in a very large change, the ties of the surest files alone are followed
_MOST_STARTS = 4
_ECHOES = ("goal.covered", "goal.identifier", "goal.number", "kind.prose", "kind.test", "kind.setup", "kind.comments")
_CHOOSING = ("goal.covered", "goal.nearby")
_GROUNDS = ("tie.history", "tie.import", "tie.name")
_LONGEST_PLAIN_NAME = 7  # such as `request`, which any page may use as a word
_LONGEST_ORDER = 30  # words; a longer goal may name a file in passing
_LONGEST_REMARK = 5  # lines; a longer text holds some word of the goal by chance
_EXACT = 3  # keywords
_HELD_ENOUGH = 0.35
# What to say of a file: the first of these whose sign is strong, or else the strongest.
_OF_GOAL = {
    "goal.name": "its name has words of the goal",
    "goal.identifier": "its changed lines use a name from the goal",
    "goal.definition": "a changed definition has words of the goal",
    "goal.lines": "its changed lines have words of the goal",
    "goal.folder": "its folder has words of the goal",
    "goal.number": "its changed lines have a number from the goal",
    "goal.nearby": "the lines around the change have words of the goal",
    **dict.fromkeys(_ECHOES[3:], "it is the kind of change that the goal asks for"),
    "goal.text_covered": "its text has words of the goal",
}
_WEAK_TIE = "it may go with {}, though little shows it"
_OF_TIES = {
    "tie.called": "{} uses what changed in it",
    "tie.calls": "it uses what changed in {}",
    "tie.name": "it shares a name with {}",
    "tie.names_it": "the change in {} names it",
    "tie.lines": "it has changed lines in common with {}",
    "tie.words": "its changed lines share words with those of {}",
    "tie.history": "it has changed with {} before",
    "tie.import": "it is linked to {} in the code",
}


class DriftVerdict(NamedTuple):
    path: str
    is_on_goal: bool
    reason: str


def shipped() -> Belongs:
    return lambda found: _forest().probability(found) - LIKELY


def judge(
    aim: ParsedGoal, files: Sequence[Edited], around: RepoStats, belongs: Belongs, expecting: Expecting
) -> list[DriftVerdict]:
    spared = {file.path for file in files if aims.names_file(aim.spared, file.path)}
    judged = [file for file in files if file.path not in spared]
    reasons = {file.path: reason for file in judged if (reason := named(aim, file))}
    known: dict[Edited, DriftFeatures] = {}
    if len(reasons) < len(judged):
        known.update(zip(judged, drift_features.of_goal(aim, judged, around), strict=True))
        if reasons or not _is_elsewhere(aim, strongest(known.values())):
            reasons, known = _explained(aim, known, reasons, around, belongs)
    for file in judged:
        if file.role == roles.CHANGELOG:
            reasons.setdefault(file.path, "a changelog goes with any change")
    # In a young repository the ranked model expects any file of the first commit, so some tie must show.
    if left := [file.path for file in known if file.path not in reasons and any(map(known[file].get, _GROUNDS))]:
        reasons |= {path: f"it is expected with {cause}" for path, cause in expecting(list(reasons), left).items()}
    unexplained = "nothing ties it to the goal" + (", or to a file that is on goal" if reasons else "")
    against = dict.fromkeys(spared, "the goal says to leave it alone")
    return [
        DriftVerdict(path, path in reasons, reasons.get(path) or against.get(path, unexplained))
        for path in (file.path for file in files)
    ]


def named(aim: ParsedGoal, file: Edited) -> str:
    if any(aims.names_file(aim.files, path) for path in (file.path, file.change.old_path)):
        return "the goal names it"
    is_product = file.role in (roles.SOURCE, roles.HEADER)
    if aim.symbols and (
        found := aim.symbols & (file.defined if is_product else set(map(simple_name, file.touched_names)))
    ):
        return f"it defines {min(found)}, which the goal names"
    return ""


def bound(aim: ParsedGoal, file: Edited, other: Edited) -> str:
    """Why a file follows from one that is on goal, whatever the model says."""
    if file.role == roles.LOCK and other.role == roles.MANIFEST:
        return f"it is the lock file of {other.path}"
    subject = roles.subject_of(file.path)
    if subject and subject == roles.subject_of(other.path):
        if file.is_test and other.role == roles.SOURCE:
            return f"it tests {other.path}"
        if file.role == roles.SOURCE and other.role == roles.TEST:
            return f"it is tested by {other.path}"
        if {file.role, other.role} == {roles.SOURCE, roles.HEADER} and paths.stem(file.path) == paths.stem(other.path):
            return f"it is the other half of {other.path}"
    if file.role == roles.DOC and not other.is_test and _describes(aim, file, other):
        return f"it describes what changed in {other.path}"
    if used := drift_features.used_changes(file, other) & file.words:
        return f"its changed lines use {min(used)}, which changed in {other.path}"
    return ""


def _describes(aim: ParsedGoal, doc: Edited, code: Edited) -> bool:
    names = set(map(simple_name, code.touched_names))
    distinct = {name for name in names if len(name) > _LONGEST_PLAIN_NAME}
    is_named = (names & code.altered | distinct) & doc.altered or distinct & doc.nearby
    return bool(is_named or (len(doc.lines.added) <= _LONGEST_REMARK and aim.headline & code.touched_stems & doc.stems))


def strongest(each: Iterable[DriftFeatures]) -> DriftFeatures:
    found: DriftFeatures = {}
    for one in each:
        found |= {name: value for name, value in one.items() if value > found.get(name, 0)}
    return found


def _explained(
    aim: ParsedGoal, known: dict[Edited, DriftFeatures], reasons: dict[str, str], around: RepoStats, belongs: Belongs
) -> tuple[dict[str, str], dict[Edited, DriftFeatures]]:
    """The reason of each file that is on goal, and each file's signs with its ties to those."""
    chances = {file: 1.0 if file.path in reasons else belongs(found) for file, found in known.items()}
    # A changelog describes any change, so it is no place to start from unless the goal is about it.
    ranked = sorted(
        known, key=lambda file: (file.role == roles.CHANGELOG and not known[file]["goal.name"], -chances[file])
    )
    sure = [file for file in ranked if file.path in reasons or (chances[file] >= 0 and _is_spoken_of(known[file]))]
    ties = cache(lambda file, lead: drift_features.of_pair(file, lead, around))

    def alone(file: Edited, otherwise: str) -> str:
        return _phrase(_OF_GOAL, known[file], otherwise)

    def follow(leads: list[Edited]) -> tuple[dict[str, str], dict[Edited, DriftFeatures]]:
        found = {file.path: alone(file, "the goal is too general to rule it out") for file in leads}
        tied = dict(known)
        for count, lead in enumerate(leads):  # which grows meanwhile
            for file in (file for file in ranked if file.path not in found and count * len(ranked) <= _MOST_PAIRS):
                if not (reason := bound(aim, file, lead)):
                    tied[file] = strongest([tied[file], ties(file, lead)])
                    if belongs(tied[file]) >= 0:
                        reason = _phrase(_OF_TIES, ties(file, lead), alone(file, _WEAK_TIE)).format(lead.path)
                if reason:
                    found[file.path] = reason
                    leads.append(file)
        return found | reasons, tied

    if ranked[0] in sure or reasons:
        return follow(sure)
    # Of files that the goal does not choose between, the one that explains most of the others.
    equals = [file for file in ranked if all(known[file][name] >= known[ranked[0]][name] for name in _CHOOSING)]
    return max((follow([file, *sure]) for file in equals[:_MOST_STARTS]), key=lambda outcome: len(outcome[0]))


def _is_spoken_of(found: DriftFeatures) -> bool:
    return any(map(found.get, _ECHOES)) or bool(found["goal.upkeep"])


def _is_elsewhere(aim: ParsedGoal, found: DriftFeatures) -> bool:
    """Whether the goal says something particular, and the whole change has nothing of it."""
    if any(map(paths.suffix, aim.files)) and aim.length <= _LONGEST_ORDER:
        return not found.get("goal.covered")
    # A large file holds some words of any goal, so for an exact goal they must be near the change.
    is_exact = aim.symbols or len(aim.headline) >= _EXACT
    is_held = found.get("goal.text_covered", 0) >= _HELD_ENOUGH and (found.get("goal.nearby") or not is_exact)
    is_echoed = any(map(found.get, _ECHOES)) or is_held
    return bool(aim.keywords) and aim.is_english and not drift_features.is_upkeep(aim) and not is_echoed


def _phrase(phrases: Mapping[str, str], found: DriftFeatures, otherwise: str) -> str:
    best = max(phrases, key=lambda name: min(found[name], 0.5))
    return phrases[best] if found[best] else otherwise


@cache
def _forest() -> trees.Forest:
    return trees.load(FILE, drift_features.FEATURES)
