"""CTest. It runs only through a command that the project declares or configures."""

import re

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, from_counts
from foreknow.domain.verify.runner import Runner


def _read_output(output: str) -> SuiteResults | None:
    if not (totals := re.search(rf"(?m)^\d+% tests passed, ({NUMBER}) tests? failed out of ({NUMBER})", output)):
        return None
    failures, ran = map(int, totals.groups())
    listed = re.findall(r"(?m)^\t *\d+ - (.+) \((.+)\)", output)
    skipped = sum(why == "Skipped" for _, why in listed)
    failed = (ReportedFailure(name, message=why) for name, why in listed if why not in ("Skipped", "Disabled"))
    return from_counts(ran - failures - skipped, skipped, failures, failed)


RUNNER = Runner(languages=("c",), commands=("ctest",), read_output=_read_output)
