"""Runs one suite and judges it. Whatever is in doubt is not a pass."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.errors import ForeknowError, ProcessError
from foreknow.base.process import group, programs
from foreknow.base.redact import redact
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.results import Failed, Results
from foreknow.domain.verify.runners.table import RUNNERS, any_of
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, PASS, Failure
from foreknow.domain.verify.signature import signature, uncoloured
from foreknow.domain.verify.suite import Command, Suite
from foreknow.domain.verify.tree import Tree, within

INSIDE = "FORGE_VERIFYING"  # the root of the project whose tests are running
_TAIL = 20_000  # characters that are redacted, of which the last `_KEPT` are kept
_KEPT = 4000
_MOST_DESCRIBED = 500
# A hook's git variables would turn the tests' own git commands on the user's repository. The rest tell a runner
# that it is inside another.
_NOT_INHERITED = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"),
    *("MAKEFLAGS", "MAKELEVEL"),
    *(name for runner in RUNNERS for name in runner.nesting_variables),
}
# Any runner's, since a project's command may start any of them.
_NO_TESTS_STATUSES = {runner.no_tests_status for runner in RUNNERS}
_NO_TESTS_MESSAGE = any_of(runner.no_tests_message for runner in RUNNERS).encode()


# Test files, none for all; or test files, each with the definitions in it to run.
Only = Sequence[str] | Mapping[str, Sequence[str]]


class RunOptions(NamedTuple):
    """Where and for how long suites run."""

    scratch: str
    seconds: float | None
    env: Mapping[str, str] = {}  # its PYTHONPATH goes before any other
    secrets: Sequence[str] = ()  # the values in the project's files of secrets, which tests may print
    relocate: Callable[[str], str] = str  # turns the original's paths in a text into those of a copy


class Outcome(NamedTuple):
    suite: Suite
    status: str
    reason: str  # why it is not a pass
    command: str = ""
    is_whole: bool = True
    ran: bool = False
    results: Results | None = None  # None where the exit status is all that is known
    failures: tuple[Failure, ...] = ()
    seconds: float = 0
    output: str = ""  # its end, redacted
    timed_out: bool = False
    asked: Sequence[str] = ()  # the test files
    is_by_case: bool = False  # only some tests of those files ran
    is_empty: bool = False  # it ran well, but no test


def run(suite: Suite, only: Only, bench: RunOptions) -> Outcome:
    scratch = tempfile.mkdtemp(dir=bench.scratch)
    try:
        command = suite.for_cases(scratch, only) if isinstance(only, Mapping) else suite.command(scratch, only)
        ended = _start(suite, command, bench)
    except ForeknowError as error:
        other = suite.instead(str(error))
        return run(other, only, bench) if other else Outcome(suite, INCOMPLETE, redact(str(error), bench.secrets))
    output = uncoloured(ended.output.decode(errors="replace"))
    output = output.replace("\r\n", "\n")
    results = transcripts.read_any(output) if suite.reads_any_output else suite.read(scratch, output)
    output = suite.readable(output)
    blame = _blames_machine(suite, ended, results, output)
    if blame and (other := suite.instead(output)):
        return run(other, only, bench)
    tail = redact(_rooted(output[-_TAIL:], suite.tree), bench.secrets)[-_KEPT:].strip()
    status, reason, is_empty = _judge(suite, ended, results, blame, bench)
    failed = list(results.failed if results else ())
    if status == FAIL and not failed:
        failed = [Failed(suite.label, message=_complaint(tail) or reason)]
    described = (_failure(suite, one, at < _MOST_DESCRIBED, bench.secrets) for at, one in enumerate(failed))
    failures = tuple(dict.fromkeys(described))
    shown = redact(command.shown or shlex.join(command.argv), bench.secrets)
    reason = redact(_rooted(reason, suite.tree), bench.secrets)[:300]
    return Outcome(
        suite,
        status,
        reason,
        shown,
        command.is_whole,
        not blame,
        results,
        failures,
        ended.seconds,
        tail,
        ended.timed_out,
        list(only),
        isinstance(only, Mapping),
        is_empty,
    )


def overall(outcomes: Sequence[Outcome]) -> tuple[str, str]:
    """The status of several suites, and the reason for it."""
    tested = any(one.status == PASS and not one.suite.is_build for one in outcomes)
    # Beside suites that pass, a package that has no tests is no gap in the run.
    counting = [
        one for one in outcomes if not (tested and one.is_empty and not (one.suite.expects_tests and one.is_whole))
    ]
    for status in (FAIL, INCOMPLETE):
        if reasons := [f"{one.suite.label}: {one.reason}" for one in counting if one.status == status]:
            return status, "; ".join(reasons[:3]) + (f"; and {len(reasons) - 3} more" if reasons[3:] else "")
    return (PASS, "") if tested else (INCOMPLETE, "no test ran")


def _start(suite: Suite, command: Command, bench: RunOptions) -> group.Ended:
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    env = {name: bench.relocate(value) for name, value in (env | _declared_over(command.env, suite.env)).items()}
    place = suite.place if command.folder is None else os.path.normpath(os.path.join(suite.tree.root, command.folder))
    env |= {"PWD": place, INSIDE: suite.tree.home}
    first = [path for path in (bench.env.get("PYTHONPATH"), env.get("PYTHONPATH")) if path]
    env |= {**bench.env, **({"PYTHONPATH": os.pathsep.join(first)} if first else {})}
    if not os.path.isdir(place):
        raise ProcessError(f"{suite.folder} is not a folder")
    name, *arguments = map(bench.relocate, command.argv)
    program = programs.find(os.path.join(place, name) if os.path.dirname(name) else name, path=env.get("PATH"))
    if not program:
        raise ProcessError(f"{_rooted(name, suite.tree)} is not installed, or not on PATH")
    return group.run([program, *arguments], place, env, bench.seconds)


def _declared_over(own: Mapping[str, str], declared: Mapping[str, str]) -> dict[str, str]:
    """The project's variables win. Its search paths go before ours, with ours in place of the inherited one."""
    env = {**own, **declared}
    if "PYTHONPATH" in own and "PYTHONPATH" in declared:
        env["PYTHONPATH"] = os.pathsep.join([declared["PYTHONPATH"], own["PYTHONPATH"]])
    if "PATH" in own and "PATH" in declared:
        env["PATH"] = declared["PATH"].replace(os.environ.get("PATH") or own["PATH"], own["PATH"], 1)
    return env


def _blames_machine(suite: Suite, ended: group.Ended, results: Results | None, output: str) -> str:
    """The line which says that the tests could not start for want of a tool or a download."""
    if suite.whole and results and (missing := suite.lacks_library(results)):
        return f"{missing}, which {suite.whole.runner} may install"
    if not ended.status or ended.timed_out or (results and results.failed):
        return ""
    lines = output[-_TAIL:].strip().split("\n")
    found = [line.strip() for line in lines if suite.cannot_start and re.search(suite.cannot_start, line)]
    return found[0] if found else lines[-1] or "a program is missing" if ended.status in (126, 127, 9009) else ""


def _judge(
    suite: Suite, ended: group.Ended, results: Results | None, blame: str, bench: RunOptions
) -> tuple[str, str, bool]:
    failures = len(results.failed) + results.unnamed if results else 0
    failing = f"{failures} failed"
    if ended.timed_out:
        late = f"timed out after {bench.seconds:g} s (FORGE_VERIFY_TIMEOUT_MS sets the limit)"
        return INCOMPLETE, late, False
    if blame:
        return INCOMPLETE, f"could not run: {blame}", False
    is_empty = results is not None and not results.passed and not failures
    if ended.status and not (is_empty and _exited_for_no_tests(ended)):
        died = f"killed by signal {-ended.status}" if ended.status < 0 else f"exit status {ended.status}"
        return FAIL, failing if failures else died, False
    if failures:
        return INCOMPLETE, f"{suite.flaw or 'it hides failure'}: exit status 0, yet {failing}", False
    if suite.flaw:
        return INCOMPLETE, suite.flaw, not suite.expects_tests and suite.flaw.endswith("no tests")
    if results and is_empty:
        return INCOMPLETE, "every test was skipped" if results.skipped else "no tests were collected", True
    if results is None and suite.must_report and not suite.is_build:
        return INCOMPLETE, "exit status 0, but no results were reported", False
    return PASS, "", False


def _exited_for_no_tests(ended: group.Ended) -> bool:
    """Whether a non-zero exit status only means that the runner found no tests."""
    if ended.status == 1:
        return re.search(_NO_TESTS_MESSAGE, ended.output[-_TAIL:]) is not None
    return ended.status in _NO_TESTS_STATUSES


def _complaint(output: str) -> str:
    """The lines that most probably say what went wrong."""
    lines = [
        line.strip() for line in output.split("\n") if line.strip() and not re.match(r"npm (?:error|ERR!)|> ", line)
    ]
    errors = [line for line in lines if re.search(r"(?i)error\b|\bfail|^E ", line) and not line.startswith("make")]
    return "\n".join(errors[:3] or lines[-3:])


def _failure(suite: Suite, failed: Failed, is_described: bool, secrets: Sequence[str]) -> Failure:
    file = _located(suite, failed.file)
    # pytest's ids start with the file, as seen from wherever it ran.
    is_id = file and failed.name.partition("::")[0] == failed.file
    name = file + failed.name.removeprefix(failed.file) if is_id else failed.name
    name = redact(_rooted(name, suite.tree), secrets)[:300] or file or suite.label
    message = redact(_rooted(uncoloured(failed.message), suite.tree), secrets)[:500] if is_described else ""
    return Failure(name, file, failed.line, message, signature(message, name, file))


def _located(suite: Suite, file: str) -> str:
    """From the root. Empty for a file that is not the project's."""
    path = (
        paths.relative(suite.tree.root, file.removeprefix("file://"), suite.place)
        if file and "\0" not in file
        else None
    )
    if path and suite.tree.has(path):
        return path
    # A declared command may have run the tests in a folder below its own.
    inner = [one for one in suite.tree.named(paths.basename(file)) if within(one, suite.folder)]
    found = [one for one in inner if one.endswith(f"/{paths.join(file)}")]
    return found[0] if len(found) == 1 else ""


def _rooted(text: str, tree: Tree) -> str:
    for root in (tree.root, tree.home):
        text = text.replace(f"file://{root}/", "").replace(os.path.join(root, ""), "")
    return text
