"""The ranked model: the calibrated probability that each candidate file is missing from a change."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from foreknow.base import roles, trees
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings import unneeded
from foreknow.domain.findings.finding import BLOCK, HINT, UNTRACKED, Finding
from foreknow.domain.ranking import policy
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.features import FEATURES, compute_features
from foreknow.domain.ranking.history_stats import Features, HistoryStats
from foreknow.domain.ranking.policy import COMMIT, INSEPARABLE_PAIR, OLD_VERSION, PATHS, STEADY_PAIR

MODELS_FOLDER = os.path.join(os.path.dirname(__file__), "models")

_GIVE_UP_BELOW = {COMMIT: 0.006, PATHS: 0.04}  # far below anything that is shown
_SHORT_HISTORY = 30  # commits
# In so few commits every file has a large share, and unrelated ones score a few percent.
_NOISY_HISTORY, _NOISE = 50, 0.1


class ScoredFile(NamedTuple):
    """A candidate with its confidence, the changed file that points to it, and the findings and hints that name it."""

    path: str
    confidence: float
    cause: str
    findings: Sequence[Finding] = ()  # surest first

    @property
    def level(self) -> str:
        """The level of its surest finding; empty if it has only hints, or none."""
        return self.findings[0].level if self.findings and self.findings[0].level != HINT else ""


def score_files(
    kind: str,
    history: HistoryStats,
    changed: Sequence[ChangeFeatures],
    findings: Sequence[Finding],
    may_suggest: Callable[[str], bool],
    also: Sequence[str] = (),
) -> list[ScoredFile]:
    """Every candidate, every file with a finding and those in `also`, best first. `kind` is `COMMIT` or `PATHS`."""
    forest, table = _forest(kind), compute_features(history, changed, findings, may_suggest, also)
    naming = findings_by_file(findings)
    noise = _NOISE if kind == COMMIT and len(history.timeline) < _NOISY_HISTORY else 0.0
    scored = {}
    for path, cause, features in table.candidates:
        row = table.shared | features
        confidence = max(forest.probability(row, _GIVE_UP_BELOW[kind]), least_confidence(kind, row))
        is_kept = path in also or confidence < _GIVE_UP_BELOW[kind]
        if not is_kept and (confidence < noise or is_unneeded(path, changed)):
            confidence = 0.0
        scored[path] = ScoredFile(path, round(confidence, 4), cause.path, naming.get(path, ()))
    return with_findings(scored, findings, {file.path for file in changed})


def with_findings(
    by_model: Mapping[str, ScoredFile], findings: Sequence[Finding], in_change: Collection[str]
) -> list[ScoredFile]:
    """The scored files and those with a finding, best first. Each of the latter has its finding's least confidence."""
    scored = dict(by_model)
    for path, its_own in findings_by_file(findings).items():
        # A changed file is not missing. It is listed only if its code may no longer work.
        is_listed = path not in in_change or its_own[0].level == BLOCK or its_own[0].kind == "reference"
        if is_listed and its_own[0].level != HINT and not path.endswith("/"):
            confidence = max(scored[path].confidence if path in scored else 0.0, finding_confidence(its_own[0]))
            scored[path] = ScoredFile(path, confidence, its_own[0].because_of.file, its_own)
    return sorted(scored.values(), key=lambda file: (-file.confidence, file.path))


def worth_naming(scored_files: Sequence[ScoredFile], rule: policy.Policy, top_k: int) -> list[ScoredFile]:
    """The files with a finding, and those of the others that pass the policy without their help."""
    others = [scored for scored in scored_files if not scored.level]
    count = policy.worth_naming([scored.confidence for scored in others], rule, top_k)
    named = {scored.path for scored in others[:count]}
    return [scored for scored in scored_files if scored.level or scored.path in named]


def findings_by_file(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        for path in finding.files:
            by_file.setdefault(path, []).append(finding)
    return by_file


def finding_confidence(finding: Finding) -> float:
    """The least confidence of a file that the finding names."""
    return (policy.UNTRACKED_FILE if finding.rule == UNTRACKED else policy.FINDING).get(finding.level, 0.0)


def is_unneeded(path: str, changed: Sequence[ChangeFeatures]) -> bool:
    """Whether the diff says that the file needs no edit, whatever the habit."""
    return bool(unneeded.reason_against(path, [file.diff for file in changed]))


def least_confidence(kind: str, row: Features) -> float:
    """The least confidence of a candidate, for histories shorter or more regular than the trees were trained on."""
    is_steady = row.get("history.pair_20", 0) >= 0.8 and row.get("history.reverse", 0) > 0.6
    is_inseparable = is_steady and row["history.pair_all"] >= 0.9
    if is_steady and row["name.files"] == 1:
        return INSEPARABLE_PAIR if is_inseparable else STEADY_PAIR[kind]
    if is_inseparable and kind == COMMIT:  # beside other files it is right less often, so it only warns
        return STEADY_PAIR[kind]
    is_young = row["history.commits"] < _SHORT_HISTORY
    has_old_version = row.get("diff.version", 0) >= 1 / 3
    is_a_record = row["name.role"] in (roles.CHANGELOG, roles.LOCK)
    return OLD_VERSION if is_young and has_old_version and not is_a_record else 0.0


def may_be_amending(history: HistoryStats, changed: Sequence[ChangeFeatures], path: str) -> bool:
    """Whether the last commit changed this file together with one that is changed now."""
    timeline = history.timeline
    last = {timeline.paths[file] for file in timeline.files[-1]} if len(timeline) else set()
    return path in last and any(file.old_path in last for file in changed)


@cache
def _forest(kind: str) -> trees.Forest:
    return trees.load(os.path.join(MODELS_FOLDER, f"{kind}.bin"), FEATURES)
