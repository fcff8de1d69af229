"""PHPUnit, and the runners built on it. They run only through a command that the project declares or configures."""

import re
from collections.abc import Iterator

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure
from foreknow.domain.verify.runner import Runner


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    for name, message in re.findall(r"(?m)^\d+\) (\S+::.*)\n(.*)", output):
        yield ReportedFailure(name, message=message)


RUNNER = Runner(
    languages=("php",),
    commands=("phpunit", "pest", "artisan test"),
    test_pattern="(?:public )?function test",
    totals=(rf"^OK \((?P<ran>{NUMBER}) tests?, .*", rf"^Tests: (?P<ran>{NUMBER}), Assertions: .*"),
    list_failures=_list_failures,
    always_reports=("phpunit",),
)
