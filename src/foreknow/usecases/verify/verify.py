"""`forge verify`: runs the project's own tests and build, and stamps the result with the state of the code."""

import time
from collections.abc import Mapping, Sequence

from foreknow.base.errors import ForeknowError
from foreknow.base.git.state import CodeState, code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.sessions import identity
from foreknow.domain.verify import execution, repeats, runs
from foreknow.domain.verify.execution import SelectedTests, SuiteOutcome
from foreknow.domain.verify.repeats import ErrorRecord
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, NOT_CONFIGURED, PASS, Failure
from foreknow.domain.verify.signature import signature
from foreknow.domain.verify.suite import Suite
from foreknow.graph.files.file_types import language_of
from foreknow.usecases.memory import lessons
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify import baseline, deep_checks, diagnose, suite_runner
from foreknow.usecases.verify.deep_checks import DeepCheck, DeepFinding
from foreknow.usecases.verify.diagnose import FailureDiagnosis
from foreknow.usecases.verify.suite_runner import ProgressCallback, SuiteRunner
from foreknow.usecases.verify.uncommitted_work import UncommittedWork
from foreknow.usecases.verify.verify_plan import VerifyOptions, VerifySelection, select

_OUTPUT_FOLDERS = frozenset({"dist", "build", "out", "lib", "coverage", "htmlcov", "target", "obj", "bin"})
_NO_SUITE = "no tests were found; name a command as verify.command in .forge/forge.config.json"
_LOCKS = ("lock", "go.sum", "-lock.json", "-lock.yaml")


class VerifyResult(NamedTuple):
    """Everything that one `forge verify` found."""

    options: VerifyOptions
    selection: VerifySelection
    status: str  # of the tests and builds
    reason: str
    suites: list[Suite]
    outcomes: list[SuiteOutcome]
    affected: list[str]
    work: UncommittedWork
    state: CodeState  # of the code that the status applies to
    checks: list[DeepCheck]
    diagnosis: FailureDiagnosis | None
    degraded: list[Degraded]

    @property
    def failures(self) -> list[Failure]:
        """The failures without duplicates, since two suites may run one test. New ones come first."""
        distinct = {(failure.name, failure.file): failure for outcome in self.outcomes for failure in outcome.failures}
        return sorted(distinct.values(), key=lambda failure: failure.is_new is False)

    @property
    def is_stamped(self) -> bool:
        return not any(entry.code in ("not-recorded", "edited") for entry in self.degraded)

    @property
    def is_blocked(self) -> bool:
        """Whether the findings of `--deep` are enough to fail the run."""
        return deep_checks.combined_weight(self.checks) >= deep_checks.BLOCK_LEVEL

    @property
    def overall(self) -> str:
        """The status of the tests combined with that of the deep checks."""
        if self.is_blocked:
            return FAIL
        return INCOMPLETE if self.status == PASS and not all(check.ran for check in self.checks) else self.status


def verify(
    project: Project, options: VerifyOptions, tell: ProgressCallback = suite_runner.ignore_progress
) -> VerifyResult:
    """Runs the suites that the options select, logs the run, and returns the result."""
    selection = select(project, options)
    state, work, suites, assigned = selection.state, selection.work, selection.suites, selection.assigned
    affected = [test for tests in assigned.values() for test in tests]
    degraded = list(work.degraded)
    outcomes: list[SuiteOutcome] = []
    if not selection.has_tests:
        status, reason = NOT_CONFIGURED, _NO_SUITE
    elif options.affected and not assigned:
        why = "no test is known to reach the change" if work.changes else "no change was found"
        status, reason = INCOMPLETE, f"{why}, so nothing ran; `forge verify` runs every test"
    else:
        with suite_runner.open_runner(project, suites, selection.settings, tell) as runner:
            if options.affected:
                outcomes = _run_affected(runner, selection, options.baseline)
                affected = [test for test in affected if _has_run(test, outcomes)]
            else:
                outcomes, state = _run_all(project, runner, selection.first(), state)
            state, edited, unstamped = _check_for_edits(state, code_state(project.root, project.repo))
            if options.baseline:
                outcomes, gaps = baseline.compare(project, runner, state.files, work.base, outcomes)
                degraded += gaps
        status, reason = execution.overall_status(outcomes)
        suites = [
            next((outcome.suite for outcome in outcomes if outcome.suite.replaces is suite), suite) for suite in suites
        ]
        suites = [suite for suite in suites if not _was_run_inside(suite, outcomes)]
        gap = next((omitted for omitted in selection.left_out if omitted.rules_out_pass and not options.affected), None)
        if edited and status == PASS:
            status, reason = INCOMPLETE, f"{edited} changed while the tests ran, so they did not test this code"
        elif gap and status == PASS:
            status, reason = INCOMPLETE, f"what ran passes, but {gap.what} did not run"
        degraded += unstamped + _uncounted_notes(outcomes)
    degraded += _untested_notes(work, selection.suites, outcomes)
    result = VerifyResult(
        options, selection, status, reason, suites, outcomes, affected, work, state, [], None, degraded
    )
    return _record(project, _with_deep_checks(project, result, selection.is_analysed) if options.deep else result)


def _run_affected(runner: SuiteRunner, selection: VerifySelection, needs_all: bool) -> list[SuiteOutcome]:
    """Runs the affected tests of each suite, the closest first.

    A failure among those ends the suite's run, unless `needs_all`: a baseline may show that failure to be an old one.
    """
    outcomes: list[SuiteOutcome] = []
    for suite, tests in selection.assigned.items():
        if suite.standby_for and not any(outcome.suite is suite.standby_for for outcome in outcomes):
            outcomes.append(runner.run(suite.standby_for, tests))
        if _was_run_inside(suite, outcomes) or any(outcome.suite in (suite, suite.parent) for outcome in outcomes):
            continue
        first = runner.run(suite, closest) if not needs_all and (closest := selection.closest(suite)) else None
        is_settled = first and (first.timed_out or first.is_whole or (first.results and first.results.failed))
        outcomes.append(first if first and is_settled else runner.run(suite, tests))
    return outcomes


def _has_run(test: str, outcomes: Sequence[SuiteOutcome]) -> bool:
    return any(test in outcome.asked or (outcome.is_whole and outcome.suite.collects(test)) for outcome in outcomes)


def _run_all(
    project: Project, runner: SuiteRunner, assigned: Mapping[Suite, SelectedTests], state: CodeState
) -> tuple[list[SuiteOutcome], CodeState]:
    """Runs the affected tests, the builds, then each whole suite. Also returns the code state after the builds."""
    builds = [suite for suite in runner.suites if suite.is_build]
    first = {
        suite: runner.run(suite, tests)
        for suite, tests in assigned.items()
        if not (builds and suite.is_whole_for(list(tests)))
    }
    outcomes = [runner.run(suite) for suite in builds]
    if builds:
        state = code_state(project.root, project.repo)
    for suite in sorted(dict.fromkeys([*assigned, *runner.suites]), key=lambda suite: suite.standby_for is not None):
        early = first.get(suite)
        if early and (early.is_whole or early.timed_out):
            outcomes.append(early)
        elif not suite.is_build and not _was_run_inside(suite, outcomes):
            outcomes.append(_merge_outcomes(early, runner.run(suite), was_rebuilt=bool(builds)))
    return outcomes, state


def _was_run_inside(suite: Suite, outcomes: Sequence[SuiteOutcome]) -> bool:
    """Whether the suite's `standby_for` command has turned out to start the suite's runner."""
    declared = (outcome.results for outcome in outcomes if outcome.suite is suite.standby_for)
    return any(results and not results.languages.isdisjoint(suite.languages) for results in declared)


def _merge_outcomes(early: SuiteOutcome | None, whole: SuiteOutcome, was_rebuilt: bool) -> SuiteOutcome:
    """Merges the early run of the affected tests into the whole run. An early failure is never lost to a later pass."""
    if early is None or was_rebuilt or not (early.results and early.results.failed) or whole.status == FAIL:
        return whole
    if whole.status != PASS:
        return whole._replace(status=early.status, reason=f"{early.reason}; {whole.reason}", failures=early.failures)
    reason = f"{early.reason} among the affected tests, then passed in the whole suite: flaky, or dependent on order"
    return whole._replace(status=INCOMPLETE, reason=reason, failures=early.failures)


def _check_for_edits(before: CodeState, after: CodeState) -> tuple[CodeState, str, list[Degraded]]:
    """Returns the state to stamp, a source file that was edited during the run, and notes on a stamp that is void."""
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


def _untested_notes(work: UncommittedWork, suites: Sequence[Suite], outcomes: Sequence[SuiteOutcome]) -> list[Degraded]:
    empty = [outcome.suite for outcome in outcomes if outcome.is_empty and outcome.is_whole]
    suites = [suite for suite in suites if not suite.is_build and suite not in empty]
    code = [change.path for change in work.changes if language_of(change.path) and change.status != "D"]
    outside = [path for path in code if not any(suite.covers(path) for suite in suites)]
    detail = f"no suite covers {', '.join(outside[:3])}{', ...' if outside[3:] else ''}"
    return [Degraded("untested", detail)] if outside and suites else []


def _uncounted_notes(outcomes: Sequence[SuiteOutcome]) -> list[Degraded]:
    return [
        Degraded("uncounted", f"{outcome.suite.label} reports no counts, so its exit status is all the evidence")
        for outcome in outcomes
        if outcome.status == PASS and outcome.results is None and not outcome.suite.is_build
    ]


def _with_deep_checks(project: Project, result: VerifyResult, is_analysed: bool) -> VerifyResult:
    failing = [
        DeepFinding(f"{failure.name} fails", failure.file, failure.line, 1.0)
        for failure in result.failures
        if result.status == FAIL
    ]
    checks, gaps = deep_checks.run_deep_checks(project, result.work)
    all_checks = [
        DeepCheck("tests", failing, result.status in (PASS, FAIL)),
        *(check._replace(ran=check.ran and is_analysed) for check in checks),
    ]
    return result._replace(checks=all_checks, degraded=list(dict.fromkeys(result.degraded + gaps)))


def _record(project: Project, result: VerifyResult) -> VerifyResult:
    """Logs the run, counts its failures and learns from it. The status stands even if it cannot be stored."""
    state, failures, stamp = diagnose.state_of(project), result.failures, result.state
    is_partial = result.options.affected
    first = failures[0].signature if failures else ""
    run = runs.VerifyRun(
        time.time(), result.status, is_partial, stamp.head, stamp.digest, stamp.changed, tuple(failures), first
    )
    errors = [
        ErrorRecord(
            failure.signature,
            failure.message.partition("\n")[0],
            failure.file,
            failure.name,
            signature(failure.message),
        )
        for failure in failures
        if failure.is_new is not False
    ]
    errors += [
        ErrorRecord(signature(outcome.reason, outcome.suite.label), outcome.reason, "", outcome.suite.label)
        for outcome in result.outcomes
        if outcome.timed_out
    ]
    try:
        runs.log_run(state, run._replace(session=identity.from_environment()))
        if result.status == PASS:
            mended = [
                repeat.error.signature for repeat in repeats.unresolved(state) if repeat.error.file in result.affected
            ]
            repeats.clear(state, mended if is_partial else None)
        diagnosis = diagnose.count_errors(project, errors) if errors else None
    except ForeknowError as error:
        return result._replace(degraded=[*result.degraded, Degraded("not-recorded", str(error))])
    in_full = [test for outcome in result.outcomes if not outcome.is_by_case for test in outcome.asked]
    unlearnt = lessons.after_verify(project, run, in_full) if result.outcomes else []
    return result._replace(diagnosis=diagnosis, degraded=result.degraded + unlearnt)
