"""Declares and computes the drift model's features: what a changed file shares with the goal, and with another."""

from collections.abc import Callable, Iterable, Sequence
from math import log

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.drift.drift_file import DriftFile
from foreknow.domain.drift.parsed_goal import ParsedGoal
from foreknow.domain.task import vocabulary as words
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms

DriftFeatures = dict[str, float]  # each from 0 to 1

_BY_SOURCE = {
    "goal": """name name_rare folder definition defines lines altered identifier number text text_covered nearby covered
        vague share upkeep of_best""",
    "kind": "prose test setup comments sweep upkeep",
    "own": "goal_length comments removed large test doc setup other new rival crowd",
    "tie": """words altered overlap edit lines history history_back history_count share altered_share rarest name named
        folder import calls called test doc same_kind new nearby names_it near_folder subject""",
}
# Every feature of the drift model. After a change here, anchor.bin must be retrained.
FEATURES = tuple(f"{source}.{name}" for source, names in _BY_SOURCE.items() for name in names.split())

MOST_FILES_WITH_A_WORD = 60  # a word that more files contain is common
_LEAST_RARITY = 0.12
_WEIGHT_IN_BODY = 0.6  # of a keyword that is not in the goal's first line
_MOST_SHARED = 25
_SETUP_WORDS = words.ABOUT_SETUP | {"update", "version", "action", "actions", "prepare", "require", "support", "drop"}
_SWEEP_WORDS = frozenset(
    """typo typos spelling lint format formatting style whitespace cleanup clean unused refactor all everywhere
    warnings warning comments comment simplify rename consistent remove replace use migrate""".split()  # noqa: SIM905
)
_UPKEEP_STEMS = frozenset(
    map(
        terms.stem,
        """typo spelling lint linter format formatter style whitespace cleanup clean tidy unused warning chore revert
        merge upgrade bump deps dependency dependencies review modernize compile compiler build ci release wip
        misc minor nit""".split(),  # noqa: SIM905
    )
)


class RepoStats(NamedTuple):
    """Word counts and history of the whole repository."""

    files_containing: Callable[[str], Sequence[str] | None]  # of a word; None for a common one
    touches: Callable[[str], Sequence[int]]  # the past commits that changed a file, oldest first
    files: int

    def rarity(self, word: str) -> float:
        """1 for a word that at most two files contain, falling to `_LEAST_RARITY` for a common one."""
        files = self.files_containing(word.lower())
        most = min(MOST_FILES_WITH_A_WORD, max(8, self.files / 3))
        return _LEAST_RARITY if files is None else max(_LEAST_RARITY, 1 - log(max(len(files) - 1, 1)) / log(most))


def goal_features(goal: ParsedGoal, files: Sequence[DriftFile], stats: RepoStats) -> list[DriftFeatures]:
    """For each file, the features that compare it with the goal and describe its own edit."""
    weights = {
        stem: stats.rarity(word) * (1 if stem in goal.headline else _WEIGHT_IN_BODY)
        for stem, word in goal.keywords.items()
    }
    by_file = [_goal_features(goal, weights, file, stats) for file in files]
    best = max((features["goal.covered"] for features in by_file), default=0)
    for features in by_file:
        features["goal.of_best"] = features["goal.covered"] / best if best else 0
        features["own.rival"] = best
        features["own.crowd"] = min(1, log(max(len(files) / 3, 1)) / 2)
    return by_file


def _goal_features(goal: ParsedGoal, weights: dict[str, float], file: DriftFile, stats: RepoStats) -> DriftFeatures:
    def strength(stems: Iterable[str]) -> float:
        return _combined(weights[stem] for stem in weights.keys() & stems)

    file_stems = file.stems | file.name_stems | file.folder_stems | file.touched_stems
    in_text = [stem for stem in weights if len(stem) > 2 and stem in file.text]
    altered = [stem for word in file.altered for stem in terms.stems(word)]
    named_identifiers = [
        word for word in file.words if word.lower() in goal.words and line_changes.looks_like_a_name(word)
    ]
    is_prose, is_setup = file.role == roles.DOC, file.role in (roles.CONFIG, roles.MANIFEST, roles.LOCK)
    size = len(file.lines.added) + len(file.lines.removed)
    return {
        "goal.name": len(file.name_stems & weights.keys()) / max(len(file.name_stems), 1),
        "goal.name_rare": strength(file.name_stems),
        "goal.folder": float(not file.folder_stems.isdisjoint(weights)),
        "goal.definition": strength(file.touched_stems),
        "goal.defines": float(any(name.lower() in goal.keywords.values() for name in file.defined)),
        "goal.lines": strength(file.stems),
        "goal.altered": strength(altered),
        "goal.identifier": _combined(map(stats.rarity, named_identifiers)),
        "goal.number": float(
            any(number in line for number in sorted(goal.numbers)[:9] for line in file.lines.added[:40])
        ),
        "goal.text": strength(in_text),
        "goal.text_covered": sum(weights[stem] for stem in in_text) / (sum(weights.values()) or 1),
        "goal.nearby": strength(file.nearby_stems),
        "goal.covered": sum(weights[stem] for stem in weights if stem in file_stems) / (sum(weights.values()) or 1),
        "kind.prose": float(is_prose and not goal.words.isdisjoint(words.ABOUT_PROSE)),
        "kind.test": float(file.is_test and not goal.words.isdisjoint(words.ABOUT_TESTS)),
        "kind.setup": float(is_setup and not goal.words.isdisjoint(_SETUP_WORDS)),
        "kind.comments": float(
            _changes_only_comments(file) and not goal.words.isdisjoint(words.ABOUT_PROSE | {"comment"})
        ),
        "kind.sweep": float(size <= 12 and not goal.words.isdisjoint(_SWEEP_WORDS)),
        "goal.vague": 1 / (1 + len(weights)),
        "goal.share": len(file.stems & weights.keys()) / (len(file.stems) + 2),
        "own.goal_length": min(1, goal.length / 100),
        "own.comments": float(_changes_only_comments(file)),
        "own.removed": len(file.lines.removed) / (size + 1),
        "goal.upkeep": float(is_upkeep(goal)),
        "kind.upkeep": float(is_upkeep(goal) and size <= 20),
        "own.large": min(1, log(max(size / 10, 1)) / 4),
        "own.test": float(file.is_test),
        "own.doc": float(is_prose),
        "own.setup": float(is_setup),
        "own.other": float(file.role in (roles.OTHER, roles.FIXTURE, roles.EXAMPLE)),
        "own.new": float(file.change.status == "A"),
    }


def is_upkeep(goal: ParsedGoal) -> bool:
    """Whether the goal is maintenance, such as linting or upgrading, which may touch any file."""
    return not goal.stems.isdisjoint(_UPKEEP_STEMS)


def pair_features(file: DriftFile, other: DriftFile, stats: RepoStats) -> DriftFeatures:
    """The features that tie `file` to `other`, which is on goal."""
    shared = sorted(file.words & other.words, key=lambda word: (-len(word), word))[:_MOST_SHARED]
    near = sorted(file.nearby & other.altered | other.nearby & file.altered, key=lambda word: (-len(word), word))[:10]
    both_altered = file.altered & other.altered
    lines, their_lines = ({*first.lines.added, *first.lines.removed} for first in (file, other))
    same_lines = sum(len(line) > 10 for line in lines & their_lines)
    # A file's first commit is often the import of a whole project.
    commits, their_commits = (stats.touches(first.change.old_path)[1:][-100:] for first in (file, other))
    together = len(set(commits).intersection(their_commits)) if other.role != roles.CHANGELOG else 0
    subject, their_subject = set(roles.subject_of(file.path)), set(roles.subject_of(other.path))
    is_code = other.role in (roles.SOURCE, roles.HEADER)
    return {
        "tie.words": _combined(0.7 * stats.rarity(word) for word in shared),
        "tie.altered": _combined(stats.rarity(word) for word in shared if word in both_altered),
        "tie.overlap": len(file.stems & other.stems) / (min(len(file.stems), len(other.stems)) + 3),
        "tie.edit": len(both_altered) / (min(len(file.altered), len(other.altered)) + 1),
        "tie.lines": same_lines / (same_lines + 1),
        "tie.history": together / (len(commits) + 2),
        "tie.history_back": together / (len(their_commits) + 2),
        "tie.history_count": together / (together + 5),
        "tie.share": len(file.stems & other.stems) / (len(file.stems) + 2),
        "tie.altered_share": len(both_altered) / (len(file.altered) + 1),
        "tie.rarest": max(map(stats.rarity, shared), default=0),
        "tie.name": len(subject & their_subject) / max(len(subject | their_subject), 1),
        "tie.named": float(any(_mentions(first, second) for first, second in ((file, other), (other, file)))),
        "tie.folder": float(paths.folder(file.path) == paths.folder(other.path)),
        "tie.import": float(
            any(use.target == second.path for first, second in ((file, other), (other, file)) for use in first.uses)
        ),
        "tie.calls": float(bool(used_changes(file, other))),
        "tie.called": float(bool(used_changes(other, file) & other.words)),
        "tie.test": float((file.is_test and is_code) or (other.is_test and file.role == roles.SOURCE)),
        "tie.doc": float(file.role == roles.DOC and is_code),
        "tie.same_kind": float(file.role == other.role != roles.SOURCE and not file.is_test),
        "tie.new": float(file.change.status != "M" and other.change.status != "M"),
        "tie.nearby": _combined(0.7 * stats.rarity(word) for word in near),
        "tie.names_it": float(
            len(name := paths.basename(file.path)) > 5 and any(name in line for line in other.lines.added)
        ),
        "tie.near_folder": float(
            paths.shared_depth(file.path, other.path) >= max(1, other.path.count("/")) < file.path.count("/")
        ),
        "tie.subject": len(file.stems & other.touched_stems) / (len(other.touched_stems) + 1),
    }


def used_changes(user: DriftFile, used: DriftFile) -> set[str]:
    """The names of the changed definitions of `used` that `user` refers to."""
    return {simple_name(use.name) for use in user.uses if use.target == used.path and use.name in used.touched_names}


def _mentions(file: DriftFile, other: DriftFile) -> bool:
    return bool(other.name_stems) and other.name_stems <= file.stems


def _changes_only_comments(file: DriftFile) -> bool:
    return all(is_comment(line, file.path) for line in file.lines.added + file.lines.removed)


def _combined(strengths: Iterable[float]) -> float:
    """Combines strengths by noisy-or, so that several weak matches count nearly as one strong one."""
    chance_of_none = 1.0
    for strength in sorted(strengths):
        chance_of_none *= 1 - 0.8 * strength
    return 1 - chance_of_none
