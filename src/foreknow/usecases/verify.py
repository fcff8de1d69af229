"""`forge verify`: runs the project's own tests and build, and stamps the result with the state of the code."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow.errors import ForeknowError, GitError, UsageError
from foreknow.git.state import CodeState, code_state
from foreknow.graph.languages import language_of
from foreknow.records import Degraded
from foreknow.sessions import identity
from foreknow.usecases import baseline, diagnose, lenses, lessons, question, testing, worked
from foreknow.usecases.diagnose import Diagnosis
from foreknow.usecases.lenses import Finding, Lens
from foreknow.usecases.project import Project
from foreknow.usecases.testing import Runner, Tell
from foreknow.usecases.worked import Work
from foreknow.verify import discovery, execution, repeats, runs, settings
from foreknow.verify.execution import Only, Outcome
from foreknow.verify.repeats import Error
from foreknow.verify.runs import FAIL, INCOMPLETE, NOT_CONFIGURED, PASS, Failure
from foreknow.verify.signature import signature
from foreknow.verify.suite import Suite, Tree

_OUTPUT_FOLDERS = frozenset({"dist", "build", "out", "lib", "coverage", "htmlcov", "target", "obj", "bin"})
_FEW = 4  # test files
_NO_SUITE = "no tests were found; name a command as verify.command in .forge/forge.config.json"
_LOCKS = ("lock", "go.sum", "-lock.json", "-lock.yaml")


class Options(NamedTuple):
    affected: bool = False
    baseline: bool = False
    deep: bool = False
    base: str | None = None


class Verdict(NamedTuple):
    options: Options
    status: str  # of the tests and builds
    reason: str
    suites: list[Suite]
    outcomes: list[Outcome]
    affected: list[str]
    work: Work
    state: CodeState  # that the status is true of
    lenses: list[Lens]
    diagnosis: Diagnosis | None
    degraded: list[Degraded]

    @property
    def failures(self) -> list[Failure]:
        """New ones first. Two suites may run one test."""
        found = {(failure.name, failure.file): failure for one in self.outcomes for failure in one.failures}
        return sorted(found.values(), key=lambda failure: failure.is_new is False)

    @property
    def is_blocked(self) -> bool:
        return lenses.pooled(self.lenses) >= lenses.BLOCK_LEVEL

    @property
    def overall(self) -> str:
        if self.is_blocked:
            return FAIL
        return INCOMPLETE if self.status == PASS and not all(lens.ran for lens in self.lenses) else self.status


def verify(project: Project, options: Options, tell: Tell = testing.quietly) -> Verdict:
    rules = settings.load(project.settings.files)
    state = code_state(project.root, project.repo)
    work, is_analysed = _work(project, state, options)
    suites = discovery.suites(Tree(project.root, state.files), rules)
    assigned = discovery.assign(suites, work.tests)
    affected = [test for tests in assigned.values() for test in tests]
    degraded = list(work.degraded)
    outcomes: list[Outcome] = []
    if all(suite.is_build for suite in suites):
        status, reason = NOT_CONFIGURED, _NO_SUITE
    elif options.affected and not assigned:
        why = "no test is known to reach the change" if work.changes else "no change was found"
        status, reason = INCOMPLETE, f"{why}, so nothing ran; `forge verify` runs every test"
    else:
        with testing.runner(project, suites, rules, tell) as runner:
            if options.affected:
                outcomes = [_run_affected(runner, *pair, work, options.baseline) for pair in assigned.items()]
                affected = [test for outcome in outcomes for test in outcome.asked]
            else:
                first = {suite: _closest(tests, work) or tests for suite, tests in assigned.items()}
                outcomes, state = _run_all(project, runner, first if rules.affected_first else {}, state)
            state, edited, unstamped = _settled(state, code_state(project.root, project.repo))
            if options.baseline:
                outcomes, gaps = baseline.compare(project, runner, state.files, work.base, outcomes)
                degraded += gaps
        status, reason = execution.overall(outcomes)
        suites = [next((one.suite for one in outcomes if one.suite.replaces is suite), suite) for suite in suites]
        if edited and status == PASS:
            status, reason = INCOMPLETE, f"{edited} changed while the tests ran, so they did not test this code"
        degraded += unstamped + _uncounted(outcomes)
    degraded += _untested(work, suites, outcomes)
    verdict = Verdict(options, status, reason, suites, outcomes, affected, work, state, [], None, degraded)
    return _recorded(project, _looked_at(project, verdict, is_analysed) if options.deep else verdict)


def _work(project: Project, state: CodeState, options: Options) -> tuple[Work, bool]:
    if options.base is not None and project.repo is None:
        raise UsageError("--base needs a git repository")
    base = question.merge_base(project.repo, options.base) if project.repo and options.base is not None else state.head
    work = Work(base)
    try:
        work = worked.lines_of(project, state, base)
        return worked.with_graph(project, work), project.repo is not None
    except (ForeknowError, RecursionError) as error:  # the tests can run without the graph
        why = f"the change could not be analysed: {error}"
        return work._replace(degraded=[Degraded(GitError.code, why)]), False


def _closest(tests: list[str], work: Work) -> dict[str, Sequence[str]]:
    """Where a change reaches many tests, those nearest to it. Among a few, a second start costs more than it saves."""
    return {test: work.closest[test] for test in tests if test in work.closest} if len(tests) > _FEW else {}


def _run_affected(runner: Runner, suite: Suite, tests: list[str], work: Work, needs_all: bool) -> Outcome:
    """A failure among the closest tests settles it, unless that may be an old one."""
    if not needs_all and (closest := _closest(tests, work)):
        outcome = runner.run(suite, closest)
        if outcome.timed_out or outcome.is_whole or (outcome.results and outcome.results.failed):
            return outcome
    return runner.run(suite, tests)


def _run_all(
    project: Project, runner: Runner, assigned: Mapping[Suite, Only], state: CodeState
) -> tuple[list[Outcome], CodeState]:
    """The affected tests, then the builds, then each whole suite. Gives the state that the whole suites ran on."""
    builds = [suite for suite in runner.suites if suite.is_build]
    first = {
        suite: runner.run(suite, tests)
        for suite, tests in assigned.items()
        if not (builds and suite.command(runner.bench.scratch, list(tests)).is_whole)
    }
    outcomes = [runner.run(suite) for suite in builds]
    if builds:
        state = code_state(project.root, project.repo)
    for suite in dict.fromkeys([*assigned, *runner.suites]):
        early = first.get(suite)
        if early and (early.is_whole or early.timed_out):
            outcomes.append(early)
        elif not suite.is_build:
            outcomes.append(_joined(early, runner.run(suite), was_rebuilt=bool(builds)))
    return outcomes, state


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


def _looked_at(project: Project, verdict: Verdict, is_analysed: bool) -> Verdict:
    failing = [
        Finding(f"{one.name} fails", one.file, one.line, 1.0) for one in verdict.failures if verdict.status == FAIL
    ]
    found, gaps = lenses.look(project, verdict.work)
    every = [
        Lens("tests", failing, verdict.status in (PASS, FAIL)),
        *(one._replace(ran=one.ran and is_analysed) for one in found),
    ]
    return verdict._replace(lenses=every, degraded=list(dict.fromkeys(verdict.degraded + gaps)))


def _recorded(project: Project, verdict: Verdict) -> Verdict:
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
