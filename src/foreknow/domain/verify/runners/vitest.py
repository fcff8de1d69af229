"""Vitest, which runs through a package.json script or another command of the project."""

import re

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, from_counts
from foreknow.domain.verify.runner import Runner, ScriptRun, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^ +Tests {2}(.*)$", output)
    if not summaries:
        return SuiteResults() if re.search(r"(?m)^No test files found", output) else None
    named = re.findall(r"(?m)^ FAIL {2}(?:\|\S+\| )?(\S+)(?: > (.*)| \[.*)\n(?=(?: FAIL .*\n)*(.*))", output)
    failed = (ReportedFailure(title, file, 0, error) for file, title, error in named)
    return from_counts(
        sum_counts("passed", summaries), sum_counts("skipped|todo", summaries), sum_counts("failed", summaries), failed
    )


def _extra_arguments(run: ScriptRun) -> tuple[list[str], list[str]]:
    if "--outputFile" in run.line:
        return [], run.files
    flags = ["--reporter=default", "--reporter=json", f"--outputFile.json={run.report}"]
    return flags + ["--coverage.enabled=false"] * bool(run.files and "--coverage" not in run.line), run.files


RUNNER = Runner(
    languages=("javascript",),
    commands=("vitest",),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="No tests? (?:files?|suite) found",
    once_arguments=("run", "--run"),
    in_script=ScriptSupport(lambda program, _: program == "vitest", "--run", _extra_arguments),
)
