"""Bun's built-in runner, `bun test`."""

import re

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, from_counts
from foreknow.domain.verify.runner import Runner, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^( \d+ pass\n(?: \d+ [a-z]+\n)+)", output)
    if not summaries:
        return None
    failed: dict[str, ReportedFailure] = {}
    file = error = ""
    for heading, message, title in re.findall(
        r"(?m)^(?:(\S+\.\w+):|(?:error: |(?=\w*Error: ))(.*)|\(fail\) (.*?)(?: \[[\d.]+m?s\])?)$", output
    ):
        file, error = heading or file, message or error
        if title:
            failed.setdefault(title, ReportedFailure(title, file, 0, error))
    return from_counts(
        sum_counts("pass", summaries),
        sum_counts("skip|todo", summaries),
        sum_counts("fail", summaries),
        failed.values(),
    )


RUNNER = Runner(
    languages=("javascript",),
    commands=("bun test",),
    find_suites=lambda tree: javascript.find_scriptless(tree, "bun", "bun test"),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="No tests found",
    in_script=ScriptSupport(lambda program, arguments: program == "bun" and "test" in arguments[:1], command_words=2),
)
