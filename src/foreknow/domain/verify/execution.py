"""Runs one suite and decides its status. A run that is in any doubt is never a pass."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence

from foreknow.base.errors import ForeknowError, ProcessError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import group, programs
from foreknow.base.redact import redact
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.failures import error_lines, strip_root, to_failure
from foreknow.domain.verify.results import ReportedFailure, SuiteResults
from foreknow.domain.verify.runners.table import RUNNERS, any_of
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, PASS, Failure
from foreknow.domain.verify.signature import uncoloured
from foreknow.domain.verify.suite import Suite, SuiteCommand

INSIDE = "FORGE_VERIFYING"  # set for the tests to the project's root, so that they cannot start `verify` again
_TAIL = 20_000  # characters that are redacted, of which the last `_KEPT` are kept
_KEPT = 4000
_MAX_MESSAGES = 500
# A git hook's variables would point the tests' own git commands at the user's repository. The others make a tool
# behave as if it ran inside itself.
_NOT_INHERITED = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"),
    *("MAKEFLAGS", "MAKELEVEL"),
    *(name for runner in RUNNERS for name in runner.nesting_variables),
}
# Any runner's, since a project's command may start any of them.
_NO_TESTS_STATUSES = {runner.no_tests_status for runner in RUNNERS}
_NO_TESTS_MESSAGE = any_of(runner.no_tests_message for runner in RUNNERS).encode()


# What to run: a list of test files (empty for all), or a mapping from test files to the definitions in them.
SelectedTests = Sequence[str] | Mapping[str, Sequence[str]]


class RunOptions(NamedTuple):
    """Where and for how long suites run."""

    scratch: str
    seconds: float | None
    env: Mapping[str, str] = {}  # its PYTHONPATH goes before any other
    secrets: Sequence[str] = ()  # the values in the project's files of secrets, which tests may print
    relocate: Callable[[str], str] = str  # turns the original's paths in a text into those of a copy
    trusts_exit_status: bool = False  # output that cannot be read does not rule out a pass


class SuiteOutcome(NamedTuple):
    """The status and the details of one run of one suite."""

    suite: Suite
    status: str
    reason: str  # why it is not a pass
    command: str = ""
    is_whole: bool = True
    ran: bool = False
    results: SuiteResults | None = None  # None where the exit status is all that is known
    failures: tuple[Failure, ...] = ()
    seconds: float = 0
    output: str = ""  # the last lines, redacted
    timed_out: bool = False
    asked: Sequence[str] = ()  # the test files that were selected
    is_by_case: bool = False  # only some tests of those files ran
    is_empty: bool = False  # it ran without error, but found no test


class _StepFailed(Exception):
    """A step of a suite's set-up has failed. Its arguments are the command and its result."""


def run(suite: Suite, only: SelectedTests, options: RunOptions) -> SuiteOutcome:
    """Runs a suite, or the selected tests of it. If it cannot start, its fallback runs instead."""
    scratch = tempfile.mkdtemp(dir=options.scratch)
    try:
        command, ended = _run_steps(suite, only, scratch, options)
    except ForeknowError as error:
        fallback = suite.fallback(str(error))
        return (
            run(fallback, only, options)
            if fallback
            else SuiteOutcome(suite, INCOMPLETE, redact(str(error), options.secrets))
        )
    output = _text_of(ended)
    results = transcripts.read_any(output) if suite.reads_any_output else suite.read_results(scratch, output)
    output = suite.readable_output(output)
    setup_error = _setup_error(suite, ended, results, output)
    if setup_error and (fallback := suite.fallback(output)):
        return run(fallback, only, options)
    tail = redact(strip_root(output[-_TAIL:], suite.tree), options.secrets)[-_KEPT:].strip()
    status, reason, is_empty = _decide_status(suite, ended, results, setup_error, options)
    if status == PASS and results is None and (doubt := _why_uncounted_is_no_pass(suite, output, options)):
        status, reason = INCOMPLETE, doubt
    failed = list(results.failed if results else ())
    if status == FAIL and not failed:
        failed = [ReportedFailure(suite.label, message=error_lines(tail) or reason)]
    described = (
        to_failure(suite, failure, index < _MAX_MESSAGES, options.secrets) for index, failure in enumerate(failed)
    )
    failures = tuple(dict.fromkeys(described))
    shown = redact(command.shown or shlex.join(command.argv), options.secrets)
    reason = redact(strip_root(reason, suite.tree), options.secrets)[:300]
    return SuiteOutcome(
        suite,
        status,
        reason,
        shown,
        command.is_whole,
        not setup_error,
        results,
        failures,
        ended.seconds,
        tail,
        ended.timed_out,
        list(only),
        isinstance(only, Mapping),
        is_empty,
    )


def overall_status(outcomes: Sequence[SuiteOutcome]) -> tuple[str, str]:
    """Returns the combined status of several suites, and the reason for it."""
    tested = any(outcome.status == PASS and not outcome.suite.is_build for outcome in outcomes)
    # If another suite passes, a package that has no tests does not make the run incomplete.
    relevant = [
        outcome
        for outcome in outcomes
        if not (tested and outcome.is_empty and not (outcome.suite.expects_tests and outcome.is_whole))
    ]
    for status in (FAIL, INCOMPLETE):
        if reasons := [f"{outcome.suite.label}: {outcome.reason}" for outcome in relevant if outcome.status == status]:
            return status, "; ".join(reasons[:3]) + (f"; and {len(reasons) - 3} more" if reasons[3:] else "")
    return (PASS, "") if tested else (INCOMPLETE, "no test ran")


def _run_steps(
    suite: Suite, only: SelectedTests, scratch: str, options: RunOptions
) -> tuple[SuiteCommand, group.CommandResult]:
    """Runs the set-up and then the tests. Returns the last command that ran, with the time of them all."""
    seconds = 0.0

    def run_step(step: SuiteCommand) -> str:
        nonlocal seconds
        result = _run_process(suite, step, options)
        if result.status or result.timed_out:
            raise _StepFailed(step, result)
        seconds += result.seconds
        return _text_of(result)

    try:
        suite.set_up(scratch, list(only), run_step)
        command = suite.command_for_cases(scratch, only) if isinstance(only, Mapping) else suite.command(scratch, only)
        ended = _run_process(suite, command, options)
    except _StepFailed as failed:
        command, ended = failed.args
    return command, ended._replace(seconds=seconds + ended.seconds)


def _text_of(ended: group.CommandResult) -> str:
    return uncoloured(ended.output.decode(errors="replace")).replace("\r\n", "\n")


def _run_process(suite: Suite, command: SuiteCommand, options: RunOptions) -> group.CommandResult:
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    env = {name: options.relocate(value) for name, value in (env | _merge_env(command.env, suite.env)).items()}
    directory = (
        suite.directory if command.folder is None else os.path.normpath(os.path.join(suite.tree.root, command.folder))
    )
    env |= {"PWD": directory, INSIDE: suite.tree.original_root}
    python_paths = [path for path in (options.env.get("PYTHONPATH"), env.get("PYTHONPATH")) if path]
    env |= {**options.env, **({"PYTHONPATH": os.pathsep.join(python_paths)} if python_paths else {})}
    if not os.path.isdir(directory):
        raise ProcessError(f"{suite.folder} is not a folder")
    name, *arguments = map(options.relocate, command.argv)
    program = programs.find(os.path.join(directory, name) if os.path.dirname(name) else name, path=env.get("PATH"))
    if not program:
        raise ProcessError(f"{strip_root(name, suite.tree)} is not installed, or not on PATH")
    return group.run([program, *arguments], directory, env, options.seconds)


def _merge_env(ours: Mapping[str, str], declared: Mapping[str, str]) -> dict[str, str]:
    """Returns our variables overridden by the project's declared ones. Search paths are joined, the project's first."""
    env = {**ours, **declared}
    if "PYTHONPATH" in ours and "PYTHONPATH" in declared:
        env["PYTHONPATH"] = os.pathsep.join([declared["PYTHONPATH"], ours["PYTHONPATH"]])
    if "PATH" in ours and "PATH" in declared:
        env["PATH"] = declared["PATH"].replace(os.environ.get("PATH") or ours["PATH"], ours["PATH"], 1)
    return env


def _setup_error(suite: Suite, ended: group.CommandResult, results: SuiteResults | None, output: str) -> str:
    """Returns the line which shows that a missing tool or download kept the tests from starting, or an empty string."""
    if ended.status and (missing := suite.missing_library(results, output)):
        return missing
    if not ended.status or ended.timed_out or (results and results.failed):
        return ""
    lines = output[-_TAIL:].strip().split("\n")
    matching = [line.strip() for line in lines if suite.cannot_start and re.search(suite.cannot_start, line)]
    return matching[0] if matching else lines[-1] or "a program is missing" if ended.status in (126, 127, 9009) else ""


def _decide_status(
    suite: Suite, ended: group.CommandResult, results: SuiteResults | None, setup_error: str, options: RunOptions
) -> tuple[str, str, bool]:
    """Returns the status, the reason if it is not a pass, and whether the suite merely has no tests."""
    failures = len(results.failed) + results.unnamed if results else 0
    failing = f"{failures} failed"
    if ended.timed_out:
        reason = f"timed out after {options.seconds:g} s (FORGE_VERIFY_TIMEOUT_MS sets the limit)"
        return INCOMPLETE, reason, False
    if setup_error:
        return INCOMPLETE, f"could not run: {setup_error}", False
    is_empty = results is not None and not results.passed and not failures
    if ended.status and not (is_empty and _exited_for_no_tests(ended)):
        exit_reason = f"killed by signal {-ended.status}" if ended.status < 0 else f"exit status {ended.status}"
        return FAIL, failing if failures else exit_reason, False
    if failures:
        return INCOMPLETE, f"{suite.flaw or 'it hides failure'}: exit status 0, yet {failing}", False
    if suite.flaw:
        return INCOMPLETE, suite.flaw, not suite.expects_tests and suite.flaw.endswith("no tests")
    if results and is_empty:
        return INCOMPLETE, "every test was skipped" if results.skipped else "no tests were collected", True
    return PASS, "", False


def _why_uncounted_is_no_pass(suite: Suite, output: str, options: RunOptions) -> str:
    """Output in an unknown form may say that nothing ran, or that something failed. Silence says neither."""
    if suite.is_build:
        return ""
    if suite.must_report:
        return "exit status 0, but no results were reported"
    if options.trusts_exit_status or suite.is_silent(output):
        return ""
    return "exit status 0, but its output has no known test results; set verify.report, or verify.trustExitStatus"


def _exited_for_no_tests(ended: group.CommandResult) -> bool:
    """Whether a non-zero exit status only means that the runner found no tests."""
    if ended.status == 1:
        return re.search(_NO_TESTS_MESSAGE, ended.output[-_TAIL:]) is not None
    return ended.status in _NO_TESTS_STATUSES
