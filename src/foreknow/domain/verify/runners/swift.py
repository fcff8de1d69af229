"""`swift test`, on each package that has a test target. It reads the output of XCTest and of Swift Testing.

The xUnit report is of no use: XCTest writes one only when it runs in parallel, and then calls skipped tests passed.
"""

import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts, sum_results
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, nearest

# macOS prints `-[Module.Class test]`, and other systems `Class.test`.
_CASE = r"(?:-\[(?:\w+\.)?)?(\w+)[. ](\w+)\]?"
_XCTEST_TOTALS = (
    r"(?m)^Test Suite '(?:All|Selected) tests' \w+ at .*\n"
    rf"\s*Executed ({NUMBER}) tests?, with (?:({NUMBER}) tests? skipped)?"
)
_TITLE = r"""(".*?"|\S+\(.*?\))"""
_TYPES = (
    r"(?m)^\s*(?:@\w+(?:\(.*?\))?\s+)*(?:(?:final|public|private|internal)\s+)*(?:class|struct|actor|extension)\s+(\w+)"
)


class SwiftTest(Suite):
    runner = "swift test"
    languages = ("swift",)
    why = "Package.swift has a test target, and there is no declared command"
    cannot_start = r"Failed to clone repository|is using Swift tools version|no such module '(?:UIKit|XCTest|Testing)'"

    def __init__(self, tree: Tree, folder: str) -> None:
        super().__init__(tree, folder)
        self._packages = tree.folders_with("Package.swift")

    def contains(self, path: str) -> bool:
        return nearest(path, self._packages) == self.folder

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        # XCTest matches a filter with a test's class. Swift Testing also matches it with the file's name.
        types = {name for test in only for name in re.findall(_TYPES, self.tree.text(test))}
        files = {re.sub(r"\W", ".", paths.basename(test)) for test in only}
        chosen = ["--filter", "|".join(sorted(rf"\b{name}\b" for name in types | files))] * bool(only)
        return SuiteCommand(["swift", "test", *chosen], {}, not only)

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return _read_output(output)


def _read_output(output: str) -> SuiteResults | None:
    results = sum_results([_read_xctest(output), _read_swift_testing(output)])
    return results or (SuiteResults() if re.search("No matching test cases|error: no tests found", output) else None)


def _read_xctest(output: str) -> SuiteResults | None:
    errors: dict[tuple[str, str], ReportedFailure] = {}
    for file, line, owner, test, message in re.findall(rf"(?m)^(.+):({NUMBER}): error: {_CASE} : (.*)", output):
        errors.setdefault((owner, test), ReportedFailure(f"{owner}.{test}", file, int(line), error_head(message)))
    cases = re.findall(rf"(?m)^Test Case '{_CASE}' failed", output)
    failed = [errors.get(case) or ReportedFailure(".".join(case)) for case in cases]
    totals = re.findall(_XCTEST_TOTALS, output)
    ran, skipped = (sum(int(total[index] or 0) for total in totals) for index in (0, 1))
    # The closing line counts failed assertions, and not tests.
    failures = len(failed) or len(re.findall(r"(?m)^Test Suite '(?:All|Selected) tests' failed", output))
    return from_counts(max(0, ran - skipped - failures), skipped, failures, failed) if totals or failed else None


def _read_swift_testing(output: str) -> SuiteResults | None:
    if not (totals := re.findall(rf"Test run with ({NUMBER}) tests?\b.* (passed|failed) after", output)):
        return None
    issues: dict[str, ReportedFailure] = {}
    for name, file, line, message in re.findall(
        rf"Test {_TITLE} recorded an issue.*? at (\S+):({NUMBER}):\d+: (.*)", output
    ):
        issues.setdefault(name, ReportedFailure(name.strip('"'), file, int(line), error_head(message)))
    names = re.findall(rf"Test {_TITLE} (?:with \d+ test cases? )?failed after", output)
    failed = [issues.get(name) or ReportedFailure(name.strip('"')) for name in names]
    failures = len(failed) or sum(verdict == "failed" for _, verdict in totals)
    skipped = len(re.findall(rf"Test {_TITLE} skipped", output))
    return from_counts(max(0, sum(int(ran) for ran, _ in totals) - failures - skipped), skipped, failures, failed)


def _find_suites(tree: Tree) -> list[Suite]:
    packages = tree.folders_with("Package.swift")
    return [SwiftTest(tree, folder) for folder in packages if ".testTarget" in tree.text(folder, "Package.swift")]


RUNNER = Runner(
    languages=SwiftTest.languages,
    commands=("swift test",),
    find_suites=_find_suites,
    test_pattern=r"func test|@Test\b",
    read_output=_read_output,
    no_tests_message="error: no tests found",
)
