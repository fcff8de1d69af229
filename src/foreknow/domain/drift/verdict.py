"""Decides which changed files a goal explains: first those that match the goal, then those tied to them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from foreknow.base import paths, roles, trees
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.drift import drift_features, parsed_goal
from foreknow.domain.drift.drift_features import DriftFeatures, RepoStats
from foreknow.domain.drift.drift_file import DriftFile
from foreknow.domain.drift.parsed_goal import ParsedGoal
from foreknow.graph.parse.facts import simple_name

MODEL_FILE = os.path.join(os.path.dirname(__file__), "anchor.bin")
LIKELY = 0.28  # from the sweep that `python -m bench.train_anchor --sweep` prints

MarginScorer = Callable[[DriftFeatures], float]  # the probability that a file is on goal, minus `LIKELY`
# Takes the files that are on goal and the others. Gives, for each that is expected, the file that it goes with.
ExpectedFiles = Callable[[Sequence[str], Sequence[str]], Mapping[str, str]]

_MOST_PAIRS = 2000  # in a very large change, only the ties of the surest files are followed
_MOST_STARTS = 4
_GOAL_MATCHES = (
    "goal.covered",
    "goal.identifier",
    "goal.number",
    "kind.prose",
    "kind.test",
    "kind.setup",
    "kind.comments",
)
_START_FEATURES = ("goal.covered", "goal.nearby")
_VISIBLE_TIES = ("tie.history", "tie.import", "tie.name")
_LONGEST_PLAIN_NAME = 7  # such as `request`, which any page may use as a word
_LONGEST_DIRECT_GOAL = 30  # words; a longer goal may name a file in passing
_LONGEST_REMARK = 5  # lines; a longer text holds some word of the goal by chance
_KEYWORDS_OF_AN_EXACT_GOAL = 3  # keywords
_ENOUGH_TEXT_COVERED = 0.35
# The reason given for a file: that of the first of these features that is strong, or else of the strongest.
_GOAL_REASONS = {
    "goal.name": "its name has words of the goal",
    "goal.identifier": "its changed lines use a name from the goal",
    "goal.definition": "a changed definition has words of the goal",
    "goal.lines": "its changed lines have words of the goal",
    "goal.folder": "its folder has words of the goal",
    "goal.number": "its changed lines have a number from the goal",
    "goal.nearby": "the lines around the change have words of the goal",
    **dict.fromkeys(_GOAL_MATCHES[3:], "it is the kind of change that the goal asks for"),
    "goal.text_covered": "its text has words of the goal",
}
_WEAK_TIE = "it may go with {}, though little shows it"
_TIE_REASONS = {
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
    """Whether the goal explains one changed file, and why."""

    path: str
    is_on_goal: bool
    reason: str


def shipped_scorer() -> MarginScorer:
    """The scorer that uses the shipped model, which is loaded on its first call."""
    return lambda features: _forest().probability(features) - LIKELY


def classify_files(
    goal: ParsedGoal, files: Sequence[DriftFile], stats: RepoStats, margin: MarginScorer, expected_files: ExpectedFiles
) -> list[DriftVerdict]:
    """A verdict for each file, in order: whether it is on goal, and why."""
    spared = {file.path for file in files if parsed_goal.names_file(goal.forbidden_paths, file.path)}
    judged = [file for file in files if file.path not in spared]
    reasons = {file.path: reason for file in judged if (reason := reason_if_named(goal, file))}
    features_by_file: dict[DriftFile, DriftFeatures] = {}
    if len(reasons) < len(judged):
        features_by_file.update(zip(judged, drift_features.goal_features(goal, judged, stats), strict=True))
        if reasons or not _misses_goal(goal, highest_features(features_by_file.values())):
            reasons, features_by_file = _follow_ties(goal, features_by_file, reasons, stats, margin)
    for file in judged:
        if file.role == roles.CHANGELOG:
            reasons.setdefault(file.path, "a changelog goes with any change")
    # In a young repository the ranked model expects any file of the first commit, so some tie must show.
    tied = (file.path for file, features in features_by_file.items() if any(map(features.get, _VISIBLE_TIES)))
    if candidates := [path for path in tied if path not in reasons]:
        expected = expected_files(list(reasons), candidates)
        reasons |= {path: f"it is expected with {cause}" for path, cause in expected.items()}
    unexplained = "nothing ties it to the goal" + (", or to a file that is on goal" if reasons else "")
    forbidden = dict.fromkeys(spared, "the goal says to leave it alone")
    return [
        DriftVerdict(path, path in reasons, reasons.get(path) or forbidden.get(path, unexplained))
        for path in (file.path for file in files)
    ]


def reason_if_named(goal: ParsedGoal, file: DriftFile) -> str:
    """The reason why a file is on goal because the goal names it or one of its definitions; else empty."""
    if any(parsed_goal.names_file(goal.files, path) for path in (file.path, file.change.old_path)):
        return "the goal names it"
    is_product = file.role in (roles.SOURCE, roles.HEADER)
    if goal.symbols and (
        symbols := goal.symbols & (file.defined if is_product else set(map(simple_name, file.touched_names)))
    ):
        return f"it defines {min(symbols)}, which the goal names"
    return ""


def reason_if_tied(goal: ParsedGoal, file: DriftFile, other: DriftFile) -> str:
    """The reason why a file follows from one that is on goal, whatever the model says; else empty."""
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
    if file.role == roles.DOC and not other.is_test and _describes(goal, file, other):
        return f"it describes what changed in {other.path}"
    if used := drift_features.used_changes(file, other) & file.words:
        return f"its changed lines use {min(used)}, which changed in {other.path}"
    return ""


def _describes(goal: ParsedGoal, doc: DriftFile, code: DriftFile) -> bool:
    """Whether a document's edit is about a definition that changed in `code`."""
    names = set(map(simple_name, code.touched_names))
    distinct = {name for name in names if len(name) > _LONGEST_PLAIN_NAME}
    is_named = (names & code.altered | distinct) & doc.altered or distinct & doc.nearby
    return bool(
        is_named or (len(doc.lines.added) <= _LONGEST_REMARK and goal.headline & code.touched_stems & doc.stems)
    )


def highest_features(feature_sets: Iterable[DriftFeatures]) -> DriftFeatures:
    """The highest value of each feature. Those that are 0 everywhere are left out."""
    highest: DriftFeatures = {}
    for features in feature_sets:
        highest |= {name: value for name, value in features.items() if value > highest.get(name, 0)}
    return highest


def _follow_ties(
    goal: ParsedGoal,
    features: dict[DriftFile, DriftFeatures],
    reasons: dict[str, str],
    stats: RepoStats,
    margin: MarginScorer,
) -> tuple[dict[str, str], dict[DriftFile, DriftFeatures]]:
    """The reason of each file that is on goal, and each file's features including its ties to those files."""
    margins = {file: 1.0 if file.path in reasons else margin(values) for file, values in features.items()}
    # A changelog describes any change, so it is no place to start from unless the goal is about it.
    ranked = sorted(
        features,
        key=lambda file: (file.role == roles.CHANGELOG and not features[file]["goal.name"], -margins[file]),
    )
    sure = [file for file in ranked if file.path in reasons or (margins[file] >= 0 and _matches_goal(features[file]))]
    ties = cache(lambda file, lead: drift_features.pair_features(file, lead, stats))

    def own_reason(file: DriftFile, otherwise: str) -> str:
        return _best_reason(_GOAL_REASONS, features[file], otherwise)

    def follow(leads: list[DriftFile]) -> tuple[dict[str, str], dict[DriftFile, DriftFeatures]]:
        explained = {file.path: own_reason(file, "the goal is too general to rule it out") for file in leads}
        tied = dict(features)
        for count, lead in enumerate(leads):  # which grows meanwhile
            for file in (file for file in ranked if file.path not in explained and count * len(ranked) <= _MOST_PAIRS):
                if not (reason := reason_if_tied(goal, file, lead)):
                    tied[file] = highest_features([tied[file], ties(file, lead)])
                    if margin(tied[file]) >= 0:
                        template = _best_reason(_TIE_REASONS, ties(file, lead), own_reason(file, _WEAK_TIE))
                        reason = template.format(lead.path)
                if reason:
                    explained[file.path] = reason
                    leads.append(file)
        return explained | reasons, tied

    if ranked[0] in sure or reasons:
        return follow(sure)
    # Of files that the goal does not choose between, the one that explains most of the others.
    equals = [
        file for file in ranked if all(features[file][name] >= features[ranked[0]][name] for name in _START_FEATURES)
    ]
    return max((follow([file, *sure]) for file in equals[:_MOST_STARTS]), key=lambda outcome: len(outcome[0]))


def _matches_goal(features: DriftFeatures) -> bool:
    return any(map(features.get, _GOAL_MATCHES)) or bool(features["goal.upkeep"])


def _misses_goal(goal: ParsedGoal, features: DriftFeatures) -> bool:
    """Whether the goal is specific, and nothing in the whole change matches it."""
    if any(map(paths.suffix, goal.files)) and goal.length <= _LONGEST_DIRECT_GOAL:
        return not features.get("goal.covered")
    # A large file holds some words of any goal, so for an exact goal they must be near the change.
    is_exact = goal.symbols or len(goal.headline) >= _KEYWORDS_OF_AN_EXACT_GOAL
    is_in_text = features.get("goal.text_covered", 0) >= _ENOUGH_TEXT_COVERED and (
        features.get("goal.nearby") or not is_exact
    )
    is_matched = any(map(features.get, _GOAL_MATCHES)) or is_in_text
    return bool(goal.keywords) and goal.is_english and not drift_features.is_upkeep(goal) and not is_matched


def _best_reason(phrases: Mapping[str, str], features: DriftFeatures, otherwise: str) -> str:
    best = max(phrases, key=lambda name: min(features[name], 0.5))
    return phrases[best] if features[best] else otherwise


@cache
def _forest() -> trees.Forest:
    return trees.load(MODEL_FILE, drift_features.FEATURES)
