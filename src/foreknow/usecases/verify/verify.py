"""`forge verify`: runs the project's own tests and build, and stamps the result with the state of the code."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow.base.errors import ForeknowError
from foreknow.base.git.state import CodeState, code_state
from foreknow.base.records import Degraded
from foreknow.domain.sessions import identity
from foreknow.domain.verify import execution, repeats, runs
from foreknow.domain.verify.execution import Only, Outcome
from foreknow.domain.verify.repeats import Error
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, NOT_CONFIGURED, PASS, Failure
from foreknow.domain.verify.signature import signature
from foreknow.domain.verify.suite import Suite
from foreknow.graph.files.file_types import language_of
from foreknow.usecases.memory import lessons
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify import baseline, deep_checks, diagnose, suite_runner
from foreknow.usecases.verify.deep_checks import DeepCheck, Finding
from foreknow.usecases.verify.diagnose import Diagnosis
from foreknow.usecases.verify.suite_runner import Runner, Tell
from foreknow.usecases.verify.uncommitted_work import Work
from foreknow.usecases.verify.verify_plan import Options, Selection, select

_OUTPUT_FOLDERS = frozenset({"dist", "build", "out", "lib", "coverage", "htmlcov", "target", "obj", "bin"})
_NO_SUITE = "no tests were found; name a command as verify.command in .forge/forge.config.json"
_LOCKS = ("lock", "go.sum", "-lock.json", "-lock.yaml")


class VerifyResult(NamedTuple):
    options: Options
    selection: Selection
    status: str  # of the tests and builds
    reason: str
    suites: list[Suite]
    outcomes: list[Outcome]
    affected: list[str]
    work: Work
    state: CodeState  # that the status is true of
    lenses: list[DeepCheck]
    diagnosis: Diagnosis | None
    degraded: list[Degraded]

    @property
    def failures(self) -> list[Failure]:
        """New ones first. Two suites may run one test."""
        found = {(failure.name, failure.file): failure for one in self.outcomes for failure in one.failures}
        return sorted(found.values(), key=lambda failure: failure.is_new is False)

    @property
    def is_stamped(self) -> bool:
        return not any(entry.code in ("not-recorded", "edited") for entry in self.degraded)

    @property
    def is_blocked(self) -> bool:
        return deep_checks.pooled(self.lenses) >= deep_checks.BLOCK_LEVEL

    @property
    def overall(self) -> str:
        if self.is_blocked:
            return FAIL
        return INCOMPLETE if self.status == PASS and not all(lens.ran for lens in self.lenses) else self.status


def verify(project: Project, options: Options, tell: Tell = suite_runner.quietly) -> VerifyResult:
    selection = select(project, options)
    state, work, suites, assigned = selection.state, selection.work, selection.suites, selection.assigned
    affected = [test for tests in assigned.values() for test in tests]
    degraded = list(work.degraded)
    outcomes: list[Outcome] = []
    if not selection.has_tests:
        status, reason = NOT_CONFIGURED, _NO_SUITE
    elif options.affected and not assigned:
        why = "no test is known to reach the change" if work.changes else "no change was found"
        status, reason = INCOMPLETE, f"{why}, so nothing ran; `forge verify` runs every test"
    else:
        with suite_runner.runner(project, suites, selection.settings, tell) as runner:
            if options.affected:
                outcomes = _run_affected(runner, selection, options.baseline)
                affected = [test for test in affected if _has_run(test, outcomes)]
            else:
                outcomes, state = _run_all(project, runner, selection.first(), state)
            state, edited, unstamped = _settled(state, code_state(project.root, project.repo))
            if options.baseline:
                outcomes, gaps = baseline.compare(project, runner, state.files, work.base, outcomes)
                degraded += gaps
        status, reason = execution.overall(outcomes)
        suites = [next((one.suite for one in outcomes if one.suite.replaces is suite), suite) for suite in suites]
        suites = [suite for suite in suites if not _was_run_inside(suite, outcomes)]
        gap = next((one for one in selection.left_out if one.rules_out_pass and not options.affected), None)
        if edited and status == PASS:
            status, reason = INCOMPLETE, f"{edited} changed while the tests ran, so they did not test this code"
        elif gap and status == PASS:
            status, reason = INCOMPLETE, f"what ran passes, but {gap.what} did not run"
        degraded += unstamped + _uncounted(outcomes)
    degraded += _untested(work, selection.suites, outcomes)
    verdict = VerifyResult(
        options, selection, status, reason, suites, outcomes, affected, work, state, [], None, degraded
    )
    return _recorded(project, _looked_at(project, verdict, selection.is_analysed) if options.deep else verdict)


def _run_affected(runner: Runner, selection: Selection, needs_all: bool) -> list[Outcome]:
    """A failure among the closest tests settles a suite, unless `needs_all`, since that failure may be an old one."""
    outcomes: list[Outcome] = []
    for suite, tests in selection.assigned.items():
        if suite.standby_for and not any(one.suite is suite.standby_for for one in outcomes):
            outcomes.append(runner.run(suite.standby_for, tests))
        if _was_run_inside(suite, outcomes) or any(one.suite in (suite, suite.whole) for one in outcomes):
            continue
        first = runner.run(suite, closest) if not needs_all and (closest := selection.closest(suite)) else None
        is_settled = first and (first.timed_out or first.is_whole or (first.results and first.results.failed))
        outcomes.append(first if first and is_settled else runner.run(suite, tests))
    return outcomes


def _has_run(test: str, outcomes: Sequence[Outcome]) -> bool:
    return any(test in one.asked or (one.is_whole and one.suite.collects(test)) for one in outcomes)


def _run_all(
    project: Project, runner: Runner, assigned: Mapping[Suite, Only], state: CodeState
) -> tuple[list[Outcome], CodeState]:
    """The affected tests, then the builds, then each whole suite. Gives the state that the whole suites ran on."""
    builds = [suite for suite in runner.suites if suite.is_build]
    first = {
        suite: runner.run(suite, tests)
        for suite, tests in assigned.items()
        if not (builds and suite.is_whole_for(list(tests)))
    }
    outcomes = [runner.run(suite) for suite in builds]
    if builds:
        state = code_state(project.root, project.repo)
    for suite in sorted(dict.fromkeys([*assigned, *runner.suites]), key=lambda one: one.standby_for is not None):
        early = first.get(suite)
        if early and (early.is_whole or early.timed_out):
            outcomes.append(early)
        elif not suite.is_build and not _was_run_inside(suite, outcomes):
            outcomes.append(_joined(early, runner.run(suite), was_rebuilt=bool(builds)))
    return outcomes, state


def _was_run_inside(suite: Suite, outcomes: Sequence[Outcome]) -> bool:
    """Whether the declared command for which a suite stands by has started the suite's runner."""
    declared = (one.results for one in outcomes if one.suite is suite.standby_for)
    return any(results and not results.languages.isdisjoint(suite.languages) for results in declared)


def _joined(early: Outcome | None, whole: Outcome, was_rebuilt: bool) -> Outcome:
    """A failure that was seen stays seen."""
    if early is None or was_rebuilt or not (early.results and early.results.failed) or whole.status == FAIL:
        return whole
    if whole.status != PASS:
        return whole._replace(status=early.status, reason=f"{early.reason}; {whole.reason}", failures=early.failures)
    reason = f"{early.reason} among the affected tests, then passed in the whole suite: flaky, or dependent on order"
    return whole._replace(status=INCOMPLETE, reason=reason, failures=early.failures)


def _settled(before: CodeState, after: CodeState) -> tuple[CodeState, str, list[Degraded]]:
    """The state to stamp, a source file that was edited during the run, and why the stamp is void already."""
    if before.digest == after.digest:
        return after, "", []
    differing = [path for path, _ in sorted(before.entries.items() ^ after.entries.items())]
    loose = {*before.untracked, *after.untracked} if after.git else set(differing)
    # What tests and builds write is not an edit.
    edits = [
        path
        for path in differing
        if not path.endswith(_LOCKS)
        and (path not in loose or (language_of(path) and _OUTPUT_FOLDERS.isdisjoint(path.split("/"))))
    ]
    if not edits:
        return after, "", []
    if source := next((path for path in edits if language_of(path)), ""):
        return before, source, []
    return before, "", [Degraded("edited", f"{edits[0]} changed while the tests ran, so the stamp is already void")]


def _untested(work: Work, suites: Sequence[Suite], outcomes: Sequence[Outcome]) -> list[Degraded]:
    empty = [one.suite for one in outcomes if one.is_empty and one.is_whole]
    suites = [suite for suite in suites if not suite.is_build and suite not in empty]
    code = [change.path for change in work.changes if language_of(change.path) and change.status != "D"]
    outside = [path for path in code if not any(suite.covers(path) for suite in suites)]
    detail = f"no suite covers {', '.join(outside[:3])}{', ...' if outside[3:] else ''}"
    return [Degraded("untested", detail)] if outside and suites else []


def _uncounted(outcomes: Sequence[Outcome]) -> list[Degraded]:
    return [
        Degraded("uncounted", f"{one.suite.label} reports no counts, so its exit status is all the evidence")
        for one in outcomes
        if one.status == PASS and one.results is None and not one.suite.is_build
    ]


def _looked_at(project: Project, verdict: VerifyResult, is_analysed: bool) -> VerifyResult:
    failing = [
        Finding(f"{one.name} fails", one.file, one.line, 1.0) for one in verdict.failures if verdict.status == FAIL
    ]
    found, gaps = deep_checks.look(project, verdict.work)
    every = [
        DeepCheck("tests", failing, verdict.status in (PASS, FAIL)),
        *(one._replace(ran=one.ran and is_analysed) for one in found),
    ]
    return verdict._replace(lenses=every, degraded=list(dict.fromkeys(verdict.degraded + gaps)))


def _recorded(project: Project, verdict: VerifyResult) -> VerifyResult:
    """The tests' verdict stands even where it cannot be stored."""
    state, failures, stamp = diagnose.state_of(project), verdict.failures, verdict.state
    is_partial = verdict.options.affected
    first = failures[0].signature if failures else ""
    run = runs.Run(
        time.time(), verdict.status, is_partial, stamp.head, stamp.digest, stamp.changed, tuple(failures), first
    )
    errors = [
        Error(one.signature, one.message.partition("\n")[0], one.file, one.name, signature(one.message))
        for one in failures
        if one.is_new is not False
    ]
    errors += [
        Error(signature(one.reason, one.suite.label), one.reason, "", one.suite.label)
        for one in verdict.outcomes
        if one.timed_out
    ]
    try:
        runs.record(state, run._replace(session=identity.from_environment()))
        if verdict.status == PASS:
            mended = [one.error.signature for one in repeats.standing(state) if one.error.file in verdict.affected]
            repeats.clear(state, mended if is_partial else None)
        diagnosis = diagnose.count(project, errors) if errors else None
    except ForeknowError as error:
        return verdict._replace(degraded=[*verdict.degraded, Degraded("not-recorded", str(error))])
    in_full = [test for one in verdict.outcomes if not one.is_by_case for test in one.asked]
    unlearnt = lessons.after_verify(project, run, in_full) if verdict.outcomes else []
    return verdict._replace(diagnosis=diagnosis, degraded=verdict.degraded + unlearnt)
