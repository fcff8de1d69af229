"""`forge verify --deep`: checks for what a change may have wrong although its tests pass."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from foreknow.base import roles
from foreknow.base.deadline import NEVER
from foreknow.base.errors import ForeknowError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.finding import BLOCK, LEFTOVER
from foreknow.domain.findings.rules import added_secrets, weakened_tests
from foreknow.graph.traverse.reach import Target
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import check
from foreknow.usecases.commit.check_input import CheckScope
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify.uncommitted_work import UncommittedWork

BLOCK_LEVEL = 0.5

CommitCheck = Callable[[], check.CheckReport | None]


class DeepFinding(NamedTuple):
    """One problem that a deep check found. The field names are JSON keys."""

    detail: str
    file: str
    line: int
    weight: float  # set by hand, and not a measured probability


class DeepCheck(NamedTuple):
    """The outcome of one deep check, which the output calls a lens."""

    name: str
    findings: Sequence[DeepFinding] = ()
    ran: bool = True

    @property
    def weight(self) -> float:
        return max((finding.weight for finding in self.findings), default=0.0)


def combined_weight(checks: Sequence[DeepCheck]) -> float:
    """The noisy-or of the checks' weights. From `BLOCK_LEVEL` up, the change is blocked."""
    return round(1 - math.prod(1 - result.weight for result in checks), 4)


def run_deep_checks(project: Project, work: UncommittedWork) -> tuple[list[DeepCheck], list[Degraded]]:
    """Runs every deep check. One with nothing to look at is left out, and one that fails is listed as not run."""
    results: list[DeepCheck] = []
    degraded: list[Degraded] = []
    redact = Redactor(project.root, project.repo)
    commit_check = cache(lambda: _commit_check(project, work))
    lenses: dict[str, Callable[[], list[DeepFinding] | None]] = {
        "symbols": lambda: _unknown_names(work),
        "impact": lambda: _missing_files(commit_check, degraded),
        "docsdrift": lambda: _places(commit_check(), stale_docs=True),
        "secrets": lambda: _added_secrets(work),
        "speclock": lambda: _weakened_tests(work),
        "design": lambda: _design_faults(project, work, degraded),
    }
    for name, run in lenses.items():
        try:
            findings = run()
        except ForeknowError as error:
            degraded.append(Degraded(error.code, f"the {name} lens could not run: {error}"))
            results.append(DeepCheck(name, ran=False))
            continue
        if findings is not None:
            results.append(
                DeepCheck(name, [finding._replace(detail=redact(finding.detail)[:300]) for finding in findings])
            )
    return results, degraded


def _unknown_names(work: UncommittedWork) -> list[DeepFinding]:
    return [DeepFinding(f"{name} resolves nowhere", file, line, 0.4) for name, file, line in work.unknown]


def _missing_files(commit_check: CommitCheck, degraded: list[Degraded]) -> list[DeepFinding]:
    if not (report := commit_check()):
        return []
    degraded += report.degraded
    findings = _places(report, stale_docs=False)
    named = {place.file for finding in report.findings for place in finding.places}
    for suggestion in report.missing:
        if suggestion.path not in named:
            fact = suggestion.evidence[0] if suggestion.evidence else None
            detail = f"may be missing from this change: {fact.detail if fact else suggestion.because_of}"
            weight = BLOCK_LEVEL if suggestion.path in report.blocking else 0.2
            findings.append(DeepFinding(detail, suggestion.path, (fact.line or 0) if fact else 0, weight))
    return findings


def _places(report: check.CheckReport | None, stale_docs: bool) -> list[DeepFinding]:
    """The places of the commit check's findings: the leftovers in documents, or all the others."""
    return [
        DeepFinding(finding.detail, file, line, BLOCK_LEVEL if finding.level == BLOCK else 0.3 if stale_docs else 0.2)
        for finding in (report.findings if report else ())
        for file, line, _ in finding.places
        if stale_docs == (finding.rule == LEFTOVER and roles.is_doc(file))
    ]


def _commit_check(project: Project, work: UncommittedWork) -> check.CheckReport | None:
    if project.repo is None or not work.changes:
        return None
    scope = CheckScope(base=None if work.base == project.repo.head else work.base, worktree=True)
    return check.check(CheckOptions(project.root, "ranked", HistoryLimits(), {}, 10, None, True), scope, False, NEVER)


def _added_secrets(work: UncommittedWork) -> list[DeepFinding]:
    return [
        DeepFinding(f"a secret is added: {kind}", file, line, 0.2 if may_be_made_up else 0.9)
        for kind, file, line, may_be_made_up in added_secrets.find(list(map(FileDiff, work.changes)))
    ]


def _weakened_tests(work: UncommittedWork) -> list[DeepFinding]:
    # Tests rightly go when the code that they test goes.
    messages = {
        "deleted": ("{} was deleted", 0.2 if _removed_code(work) else BLOCK_LEVEL),
        "skipped": ("tests are skipped by {}", BLOCK_LEVEL),
        "unchecked": ("assertions were removed, and none added", 0.2),
    }
    return [
        DeepFinding(messages[kind][0].format(name), file, line, messages[kind][1])
        for kind, file, line, name in weakened_tests.find(list(map(FileDiff, work.changes)))
    ]


def _design_faults(project: Project, work: UncommittedWork, degraded: list[Degraded]) -> list[DeepFinding] | None:
    from foreknow.usecases.ui import design  # its colour and CSS libraries are slow to load

    report = design.check_changed_design(project, work.base or None)
    if report is None:
        return None
    degraded += report.degraded
    faults = [(fault.detail, fault.path, fault.line) for fault in report.violations]
    faults += [(fault.detail, fault.path, fault.line) for fault in report.problems]
    return [DeepFinding(*fault, 0.2 if report.passed else BLOCK_LEVEL) for fault in faults]


def _removed_code(work: UncommittedWork) -> list[Target]:
    return [target for target in work.gone if not roles.is_test(target.path)]
