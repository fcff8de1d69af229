"""RSpec. It runs only through a command that the project declares or configures."""

import re
from collections.abc import Iterator

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure
from foreknow.domain.verify.runner import Runner


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    for file, line, name in re.findall(rf"(?m)^rspec (.+):({NUMBER}) # (.*)", output):
        yield ReportedFailure(name, file, int(line))


RUNNER = Runner(
    languages=("ruby",),
    commands=("rspec", "rake spec"),
    test_pattern=r"(?:RSpec\.)?describe[ (]",
    totals=(rf"^(?P<ran>{NUMBER}) examples?, \d+ failures?.*",),
    list_failures=_list_failures,
    always_reports=("rspec",),
)
