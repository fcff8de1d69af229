"""Mocha, which runs through a package.json script or another command of the project."""

import re

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^  (\d+ passing \(.*\n(?:  \d+ pending\n)?(?:  \d+ failing)?)", output)
    if not summaries:
        return SuiteResults() if re.search(r"(?m)^Error: No test files found", output) else None
    failed = []
    details = output.partition(" failing\n")[2]
    for titles, error in re.findall(r"(?m)^  \d+\) ((?:.+\n)*?.+):\n((?:(?!  \d+\) ).*\n)*)", details):
        places = re.findall(r"at Context\.\S+ \((?:file://)?(.+):(\d+):\d+\)", error) or [("", "0")]
        name = " > ".join(title.strip() for title in titles.splitlines())
        failed.append(
            ReportedFailure(name, places[0][0], int(places[0][1]), error_head(error.partition("+ expected")[0], 3))
        )
    return from_counts(
        sum_counts("passing", summaries), sum_counts("pending", summaries), sum_counts("failing", summaries), failed
    )


RUNNER = Runner(
    languages=("javascript",),
    commands=("mocha",),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="No test files found",
    in_script=ScriptSupport(lambda program, _: program == "mocha", command_words=1),
)
