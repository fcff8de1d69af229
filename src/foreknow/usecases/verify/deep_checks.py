"""`forge verify --deep`: what a change may have wrong although its tests pass."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from foreknow.base import roles
from foreknow.base.deadline import NEVER
from foreknow.base.errors import ForeknowError
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.rules import added_secrets, stale_docs, weakened_tests
from foreknow.graph.traverse.reach import Target
from foreknow.history.timeline import Limits
from foreknow.usecases.commit import check
from foreknow.usecases.commit.check_input import Scope
from foreknow.usecases.commit.check_options import CheckOptions
from foreknow.usecases.impact.mentions import mentions
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify.uncommitted_work import Work

BLOCK_LEVEL = 0.5
_NAMES_AT_ONCE = 12  # as many as one search for mentions takes


class Finding(NamedTuple):
    detail: str
    file: str
    line: int
    weight: float  # a rule, and not a measured probability


class DeepCheck(NamedTuple):
    name: str
    findings: Sequence[Finding] = ()
    ran: bool = True

    @property
    def weight(self) -> float:
        return max((finding.weight for finding in self.findings), default=0.0)


def pooled(lenses: Sequence[DeepCheck]) -> float:
    return round(1 - math.prod(1 - lens.weight for lens in lenses), 4)


def look(project: Project, work: Work) -> tuple[list[DeepCheck], list[Degraded]]:
    """A lens that has nothing to look at is left out. One that fails is there, as not run."""
    lenses: list[DeepCheck] = []
    degraded: list[Degraded] = []
    redact = Redactor(project.root, project.repo)
    for name, lens in _LENSES.items():
        try:
            findings = lens(project, work, degraded)
        except ForeknowError as error:
            degraded.append(Degraded(error.code, f"the {name} lens could not run: {error}"))
            lenses.append(DeepCheck(name, ran=False))
            continue
        if findings is not None:
            lenses.append(DeepCheck(name, [one._replace(detail=redact(one.detail)[:300]) for one in findings]))
    return lenses, degraded


def _symbols(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding]:
    return [Finding(f"{name} resolves nowhere", file, line, 0.4) for name, file, line in work.unknown]


def _companions(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding]:
    if project.repo is None or not work.changes:
        return []
    scope = Scope(base=None if work.base == project.repo.head else work.base, worktree=True)
    report = check.check(CheckOptions(project.root, "ranked", Limits(), {}, 5, None, True), scope, False, NEVER)
    degraded += report.degraded
    return [
        Finding(
            f"may be missing from this change: {one.evidence[0].detail if one.evidence else one.because_of}",
            one.path,
            (one.evidence[0].line or 0) if one.evidence else 0,
            BLOCK_LEVEL if one.path in report.blocking else 0.2,
        )
        for one in report.missing
    ]


@reruns_on_cache_fault
def _stale_docs(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding]:
    if not work.gone:
        return []
    with project.open_graph() as graph:
        removed = stale_docs.without_moved(graph, _removed_code(work))
        stale, gaps = [], []
        for start in range(0, len(removed), _NAMES_AT_ONCE):
            mentioned, unsearched = mentions(project.root, graph, removed[start : start + _NAMES_AT_ONCE])
            stale += stale_docs.find(graph, mentioned)
            gaps += unsearched
    degraded += gaps
    return [Finding(f"still names {one.name}, which was removed", one.path, one.line, 0.3) for one in stale]


def _secrets(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding]:
    return [
        Finding(f"a secret is added: {kind}", file, line, 0.2 if may_be_made_up else 0.9)
        for kind, file, line, may_be_made_up in added_secrets.find(list(map(FileDiff, work.changes)))
    ]


def _weakened_tests(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding]:
    # Tests rightly go when the code that they test goes.
    told = {
        "deleted": ("{} was deleted", 0.2 if _removed_code(work) else BLOCK_LEVEL),
        "skipped": ("tests are skipped by {}", BLOCK_LEVEL),
        "unchecked": ("assertions were removed, and none added", 0.2),
    }
    return [
        Finding(told[kind][0].format(name), file, line, told[kind][1])
        for kind, file, line, name in weakened_tests.find(list(map(FileDiff, work.changes)))
    ]


def _design(project: Project, work: Work, degraded: list[Degraded]) -> list[Finding] | None:
    from foreknow.usecases.ui import design

    judged = design.lens(project, work.base or None)
    if judged is None:
        return None
    degraded += judged.degraded
    faults = [(one.detail, one.path, one.line) for one in judged.violations]
    faults += [(one.detail, one.path, one.line) for one in judged.problems]
    return [Finding(*fault, 0.2 if judged.passed else BLOCK_LEVEL) for fault in faults]


def _removed_code(work: Work) -> list[Target]:
    return [target for target in work.gone if not roles.is_test(target.path)]


_LENSES: dict[str, Callable[[Project, Work, list[Degraded]], list[Finding] | None]] = {
    "symbols": _symbols,
    "impact": _companions,
    "docsdrift": _stale_docs,
    "secrets": _secrets,
    "speclock": _weakened_tests,
    "design": _design,
}
