"""Mocha, which runs through a package.json script or another command of the project."""

import re

from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.results import Failed, Results, counted, gist
from foreknow.domain.verify.runner import Runner, ScriptSupport
from foreknow.domain.verify.toolchains import javascript


def _read_output(output: str) -> Results | None:
    sums = re.findall(r"(?m)^  (\d+ passing \(.*\n(?:  \d+ pending\n)?(?:  \d+ failing)?)", output)
    if not sums:
        return Results() if re.search(r"(?m)^Error: No test files found", output) else None
    failed = []
    details = output.partition(" failing\n")[2]
    for titles, error in re.findall(r"(?m)^  \d+\) ((?:.+\n)*?.+):\n((?:(?!  \d+\) ).*\n)*)", details):
        places = re.findall(r"at Context\.\S+ \((?:file://)?(.+):(\d+):\d+\)", error) or [("", "0")]
        name = " > ".join(title.strip() for title in titles.splitlines())
        failed.append(Failed(name, places[0][0], int(places[0][1]), gist(error.partition("+ expected")[0], 3)))
    return counted(sum_counts("passing", sums), sum_counts("pending", sums), sum_counts("failing", sums), failed)


RUNNER = Runner(
    languages=("javascript",),
    commands=("mocha",),
    test_pattern=javascript.TEST_PATTERN,
    read_output=_read_output,
    no_tests_message="No test files found",
    in_script=ScriptSupport(lambda program, _: program == "mocha", command_words=1),
)
