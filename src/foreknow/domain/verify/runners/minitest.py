"""minitest and test-unit. They run only through a command that the project declares or configures."""

import re
from collections.abc import Iterator

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure
from foreknow.domain.verify.runner import Runner


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    failure = rf"(?m)^(?: +\d+\) )?(?:Failure|Error):\n(.+?)(?: \[(.+):({NUMBER})\])?:\n(.*)"
    for name, file, line, message in re.findall(failure, output):
        yield ReportedFailure(name, file, int(line or 0), message)


RUNNER = Runner(
    languages=("ruby",),
    commands=("rake test", "rails test"),
    test_pattern="def test",
    totals=(rf"^(?P<ran>{NUMBER}) (?:runs|tests), \d+ assertions, .*",),
    list_failures=_list_failures,
)
