"""Declares the ranked model's features, picks the candidate files for a change, and computes their features.

The trainer and the commit check both call this, so they cannot disagree.
"""

from collections.abc import Callable, Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings import zones
from foreknow.domain.findings.finding import Finding
from foreknow.domain.ranking import finding_features
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.cross_file_features import CrossFileFeatures
from foreknow.domain.ranking.history_stats import Features, HistoryStats, SimilarCommits

_FROM_HISTORY = 12
_CANDIDATES = 26
# The weights of the rough score that picks candidates.
_LEAD_WEIGHTS = {
    "name.same": 1.5,
    "name.alike": 0.5,
    "diff.added": 0.4,
    "diff.kept": 0.4,
    "diff.removed": 0.4,
    "diff.nearby": 0.15,
    "diff.names_file": 0.3,
    "diff.vanished": 1.0,
    "diff.echo": 1.5,
    "diff.completes": 2.0,
    "diff.sweep_echo": 1.5,
    "diff.sweep_gone": 1.0,
    "diff.sweep_near": 0.5,
    "diff.pieces": 0.3,
    "graph.names_its_symbols": 0.15,
    "graph.dependent": 0.5,
    "graph.dependency_names": 0.01,
    "graph.touched_uses": 0.03,
    "graph.line_uses": 0.1,
    "graph.defines_word": 0.7,
    "graph.uses_touched": 0.7,
    "graph.uses_reheaded": 1.5,
    "graph.uses_dropped": 3.0,
    "graph.imports_gone": 1.0,
    "found.level": 0.7,
}
# Each of these is also given as a share of the best candidate's, and of the best candidate's of the same role.
_COMPARED = (
    "history.vote",
    "history.pair",
    "history.rate",
    "diff.words",
    "diff.names_it",
    "diff.unexplained",
    "diff.pieces",
    "graph.names_its_symbols",
    "graph.dependent_names",
    "graph.dependency_names",
    "graph.defines_word",
    "graph.line_uses",
    "graph.uses_touched",
    "name.alike",
    "all.lead",
)

# The features of one changed file. They are summed over each group of files, and given for a candidate's cause.
_OF_A_CHANGED_FILE = """
    added removed comments hunks words_in words_out defines defines_public control imports assertions cases tickets
    notices versions strings in_functions likeness growth reheaded dropped unknown new_shared new_unshared new_unused
    rewords inserts keys
"""
_BY_SOURCE = {
    "all": "lead loosest tightest tie tie_over_rival tie_over_any",
    "diff": """
        added kept removed vanished vanished_name version nearby pieces names_file names_it exclusive words echo
        echo_share completes unexplained cause_new sweep_echo sweep_echo_sum sweep_gone sweep_gone_sum sweep_removed
        sweep_removed_sum sweep_near sweep_near_sum status_A status_D status_M status_R status_T status_U
        source_unknown_members test_unknown_members other_unknown_members
    """,
    "graph": """
        dependent dependent_names dependency_names touched_uses line_uses defines_word names_its_symbols names_touched
        uses_touched uses_reheaded uses_dropped imports_gone sweep_users
    """,
    "history": """
        commits mass enough identical supersets alone_least alone_most support_least same_roles same_roles_own
        single_files single_files_own author vote vote_shared vote_sole vote_odds containing birth total idle rate_20
        rate rate_own idle_own in_folder in_roles in_roles_100 of_role lately lately_400 in_folder_shared
        in_roles_shared in_roles_own lonely role_vote role_habit role_habit_own role_habit_100 role_size role_pair pair
        pair_mean pair_files pair_count pair_of pair_5 pair_20 pair_all pair_shared pair_of_role pair_own pair_idle
        pair_age reverse reverse_all
    """,
    "name": """
        files alike same only role cause_role zone cause_zone role_staged same_extension same_folder same_basename apart
    """,
}
# Every feature of the commit model and the paths model. After a change here, both must be retrained.
FEATURES = (
    *(f"{source}.{name}" for source, names in _BY_SOURCE.items() for name in names.split()),
    *(f"diff.{group}_{name}" for group in ("source", "test", "other", "cause") for name in _OF_A_CHANGED_FILE.split()),
    *(f"name.{role}_files" for role in roles.ROLES),
    *(f"{name}_of_{rival}" for name in _COMPARED for rival in ("best", "peers")),
    *finding_features.FEATURES,
)


class Candidate(NamedTuple):
    """A file that may be missing from the change."""

    path: str
    cause: ChangeFeatures  # the changed file that points here most strongly
    features: Features


class FeatureTable(NamedTuple):
    """The model's input. A candidate's full row is `shared | candidate.features`."""

    shared: Features  # of the change as a whole
    candidates: list[Candidate]


def compute_features(
    history: HistoryStats,
    changed: Sequence[ChangeFeatures],
    findings: Sequence[Finding],
    may_suggest: Callable[[str], bool],
    also: Sequence[str] = (),
) -> FeatureTable:
    """The likeliest candidates with their features, and the files in `also` however unlikely.

    `may_suggest` says whether a file exists and is not ignored.
    """
    changes = [file.context.change for file in changed]
    added = [change.path for change in changes if change.status == "A"]
    similar = SimilarCommits(history, [change.old_path for change in changes], added)
    cross_file = CrossFileFeatures(changed)
    for path, features in finding_features.by_candidate(findings).items():
        cross_file.by_candidate.setdefault(path, {}).update(features)
    by_history = similar.rough_scores()
    lead = by_history | {
        path: by_history.get(path, 0) + _lead(features) for path, features in cross_file.by_candidate.items()
    }
    chosen: dict[str, None] = {}
    for scores, count in ((by_history, _FROM_HISTORY), (lead, _CANDIDATES)):
        for _, path in sorted((-score, path) for path, score in scores.items()):
            if len(chosen) == count:
                break
            if path not in cross_file.in_change and may_suggest(path):
                chosen[path] = None
    ties = _Ties(history, cross_file)
    candidates = []
    for path in chosen | dict.fromkeys(also):
        cause = ties.cause_of(path)
        features = cross_file.by_candidate.get(path, {}) | similar.candidate_features(path) | ties.about(path, cause)
        features["diff.words"] = sum(features.get(f"diff.{words}", 0) for words in ("added", "kept", "removed"))
        features["all.lead"] = lead.get(path, 0)
        candidates.append(Candidate(path, cause, features))
    _add_comparisons(candidates)
    shared = similar.change_features() | cross_file.change_features() | finding_features.of_the_change(findings)
    return FeatureTable(shared | ties.overall(), candidates)


def _lead(features: Features) -> float:
    """A rough score from 0 to 1, which only has to bring the right file among the candidates."""
    return (
        min(sum(_LEAD_WEIGHTS[name] * min(amount, 3) for name, amount in features.items() if name in _LEAD_WEIGHTS), 3)
        / 3
    )


class _Ties:
    """Compares a changed file's tie to a candidate with its ties to the other changed files."""

    def __init__(self, history: HistoryStats, cross_file: CrossFileFeatures) -> None:
        self._history = history
        self._cross_file = cross_file
        self._changed = changed = cross_file.changed
        self._ties_to_changed = {
            file: [(self._tie(file, other.old_path), other.role) for other in changed[:20] if other is not file]
            for file in changed
        }
        self._of_cause: dict[ChangeFeatures, Features] = {}

    def cause_of(self, path: str) -> ChangeFeatures:
        return max(self._changed, key=lambda file: self._tie(file, path))

    def overall(self) -> Features:
        best = [max((tie for tie, _ in ties), default=-1) for ties in self._ties_to_changed.values()]
        return {"all.loosest": min(best), "all.tightest": max(best)}

    def about(self, path: str, cause: ChangeFeatures) -> Features:
        changed = self._changed
        role, subject = roles.role_of(path), roles.subject_of(path)
        folder, name = paths.folder(path), paths.basename(path)
        named = max(sum(piece in file.word_pieces for piece in subject) for file in changed)
        tie = self._tie(cause, path)
        rival = max((other for other, its_role in self._ties_to_changed[cause] if its_role == role), default=0)
        if cause not in self._of_cause:
            shape = cause.shape | self._cross_file.shared_words(cause) | {"new": cause.context.change.status == "A"}
            self._of_cause[cause] = {f"diff.cause_{key}": amount for key, amount in shape.items()}
        return self._of_cause[cause] | {
            "name.role": role,
            "name.cause_role": cause.role,
            "name.zone": zones.zone_of(path),
            "name.cause_zone": zones.zone_of(cause.path),
            "name.role_staged": sum(file.role == role for file in changed),
            "name.same_extension": paths.suffix(path) == paths.suffix(cause.path),
            "name.same_folder": sum(paths.folder(file.path) == folder for file in changed),
            "name.same_basename": sum(paths.basename(file.path) == name for file in changed),
            "name.apart": path.count("/") + cause.path.count("/") - 2 * paths.shared_depth(path, cause.path),
            "diff.names_it": named / max(len(subject), 1),
            "all.tie": tie,
            "all.tie_over_rival": tie - rival,
            "all.tie_over_any": tie - max((other for other, _ in self._ties_to_changed[cause]), default=0),
        }

    def _tie(self, file: ChangeFeatures, path: str) -> float:
        """A rough score, from history and from the diff, of how strongly a changed file points to a path."""
        record = self._history.file_history(file.old_path)
        features = file.by_candidate.get(path)
        return record.weighted.get(self._history.timeline.file_ids.get(path, -1), 0) + (
            _lead(features) if features else 0
        )


def _add_comparisons(candidates: list[Candidate]) -> None:
    """Adds each `_COMPARED` feature as a share of the best candidate's, and of the best of the same role."""
    for name in _COMPARED:
        best: dict[float, float] = {}
        for _, _, features in candidates:
            role = features["name.role"]
            best[role] = max(best.get(role, 0), features.get(name, 0))
        top = max(best.values(), default=0)
        for _, _, features in candidates:
            if amount := features.get(name, 0):
                features[f"{name}_of_best"] = amount / top
                features[f"{name}_of_peers"] = amount / best[features["name.role"]]
