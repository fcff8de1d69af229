"""Vitest, which runs through a package.json script or another command of the project."""

import re

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import Failed, Results, counted
from foreknow.domain.verify.runner import Runner, ScriptRun, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> Results | None:
    sums = re.findall(r"(?m)^ +Tests {2}(.*)$", output)
    if not sums:
        return Results() if re.search(r"(?m)^No test files found", output) else None
    named = re.findall(r"(?m)^ FAIL {2}(?:\|\S+\| )?(\S+)(?: > (.*)| \[.*)\n(?=(?: FAIL .*\n)*(.*))", output)
    failed = (Failed(title, file, 0, error) for file, title, error in named)
    return counted(sum_counts("passed", sums), sum_counts("skipped|todo", sums), sum_counts("failed", sums), failed)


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
