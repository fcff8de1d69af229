"""RSpec, on each gem or application that has `spec/**/*_spec.rb`."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from foreknow.base import textfile
from foreknow.base.documents import as_dict, parse_json
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.toolchains import ruby
from foreknow.domain.verify.toolchains.ruby import RubySuite
from foreknow.domain.verify.tree import Tree

_REPORT = "rspec.json"
_LOAD_ERROR = r"An error occurred while loading (.+)\.(?: - Did you mean.*)?\n((?:(?!An error occurred|# ).*\n)*)"


class RSpec(RubySuite):
    runner = "rspec"
    why = "files in spec/, with no declared command"
    commands = ("rspec", "rake spec")

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        files = [as_argument(self.relative_path(test)) for test in only]
        report = ["--format", "progress", "--format", "json", "--out", os.path.join(scratch, _REPORT)]
        return self.launch(["rspec", *report, *files], not only, ["rspec", *files])

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        if not os.path.isfile(path := os.path.join(scratch, _REPORT)):
            return None
        with open(path, "rb") as file:
            report = parse_json(textfile.decode(file.read()) or "")
        if not isinstance(listed := report.get("examples"), list):
            return None
        examples = [as_dict(example) for example in listed]
        statuses = [example.get("status") for example in examples]
        failed = [_failure(example) for example in examples if example.get("status") == "failed"]
        return SuiteResults(statuses.count("passed"), statuses.count("pending"), (*failed, *_load_errors(output)))


def _failure(example: dict[str, Any]) -> ReportedFailure:
    # A shared example's `file_path` is where it is defined. Its id names the file that runs it.
    file = str(example.get("id") or example.get("file_path")).partition("[")[0]
    line = example.get("line_number") if file == example.get("file_path") else 0
    message = error_head(str(as_dict(example.get("exception")).get("message", "")))
    return ReportedFailure(str(example.get("full_description")), file, line if isinstance(line, int) else 0, message)


def _load_errors(output: str) -> Iterator[ReportedFailure]:
    for file, error in re.findall(_LOAD_ERROR, output):
        yield ReportedFailure(file.removeprefix("./"), file, message=error_head(error.partition("\n\n")[2]))


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    for file, line, name in re.findall(rf"(?m)^rspec '?(.+?)(?::({NUMBER})|\[[\d:]+\])'? # (.*)", output):
        details = re.search(rf"(?m)^ +\d+\) {re.escape(name)}\n((?:(?! +# ).*\n)*)", output)
        yield ReportedFailure(name, file, int(line or 0), error_head(details[1] if details else ""))
    yield from _load_errors(output)


def _find_suites(tree: Tree) -> list[Suite]:
    return [RSpec(tree, folder, tests) for folder, tests in ruby.tests_by_package(tree, for_rspec=True).items()]


RUNNER = Runner(
    languages=RSpec.languages,
    commands=RSpec.commands,
    find_suites=_find_suites,
    test_pattern=r"(?:RSpec\.)?describe[ (]",
    totals=(rf"^(?P<ran>{NUMBER}) examples?, \d+ failures?.*",),
    list_failures=_list_failures,
    always_reports=("rspec",),
    missing_message=ruby.MISSING_GEM,
)
