"""Jest, which runs through a package.json script or another command of the project."""

import re
from collections.abc import Sequence

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts, line_in
from foreknow.domain.verify.runner import Runner, ScriptRun, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^Tests: +(.*\d total)$", output)
    if not summaries:
        return SuiteResults() if re.search(r"(?m)^No tests found", output) else None
    failed = {}
    for file, body in re.findall(
        r"(?ms)^ ?FAIL +([^\n]+?)(?: \([\d.]+ s\))?\n(.*?)(?=^ ?(?:PASS|FAIL) |^Tests:)", output
    ):
        for title, error in re.findall(r"(?m)^  ● (?!Console$)(.+)\n((?:    .*\n|\n)*)", body):
            name = "" if title == "Test suite failed to run" else title.replace(" \u203a ", " > ")
            failed[file, name] = ReportedFailure(name, file, line_in(error, file), error_head(error, 3))
    return from_counts(
        sum_counts("passed", summaries),
        sum_counts("skipped|todo", summaries),
        sum_counts("failed", summaries),
        failed.values(),
    )


def _is_started_by(program: str, arguments: Sequence[str]) -> bool:
    return program == "jest" or (program in ("node", "tsx") and any("bin/jest" in word for word in arguments))


def _extra_arguments(run: ScriptRun) -> tuple[list[str], list[str]]:
    if "--outputFile" in run.line:
        return [], run.files
    flags = [f"{flag}=false" for flag in ("--watch", "--watchAll") if flag in run.words]
    flags += ["--json", f"--outputFile={run.report}", *["--coverage=false"] * bool(run.files)]
    return flags, [re.sub(r"[^\w/.-]", ".", file) for file in run.files]  # Jest takes regular expressions


RUNNER = Runner(
    languages=("javascript",),
    commands=("jest",),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="No tests? found|at least one test",
    in_script=ScriptSupport(_is_started_by, extra_arguments=_extra_arguments),
)
