"""Perl's `prove`, on each folder that has `t/*.t` files."""

import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree

_USES_TEST_MODULE = r"use Test2?::(?:More|Most|Simple|V0)"
_TOTAL = rf"(?m)^Files=\d+, Tests=({NUMBER}),"
_FAILED_FILE = rf"(?m)^(\S.*?) +\(Wstat: .* Failed: ({NUMBER})\)\n((?:  .*\n)*)"
# Test::More's diagnostic. That of a subtest's own assertion is indented, and is not counted.
_FAILED_TEST = rf"(?m)^#   Failed test(?: '(.*)'\n#  )? at (.+) line ({NUMBER})\.\n((?:#  .*\n)*)"


class Prove(Suite):
    runner = "prove"
    languages = ("perl",)
    suffixes = (".pm", ".pl", ".t")
    why = "t/*.t files, with no declared command"

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        # Only --verbose shows skipped tests.
        return SuiteCommand(["prove", "--lib", "--recurse", "--verbose", "--merge", "t"])

    def collects(self, test: str) -> bool:
        return self.contains(test) and self.relative_path(test).startswith("t/") and test.endswith(".t")

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return _read_output(output)


def _find_suites(tree: Tree) -> list[Suite]:
    folders = {paths.folder(path) for path in tree.files if path.endswith(".t") and _is_perl_test(tree, path)}
    return [Prove(tree, paths.folder(folder)) for folder in sorted(folders) if paths.basename(folder) == "t"]


def _is_perl_test(tree: Tree, path: str) -> bool:
    """Whether a file uses a Perl test module. Other tools, such as cram, also name their tests `*.t`."""
    return re.search(_USES_TEST_MODULE, tree.text(path)) is not None


def _read_output(output: str) -> SuiteResults | None:
    if not (totals := re.findall(_TOTAL, output)):
        return None
    named = [
        ReportedFailure(name or f"{file}:{line}", file, int(line), error_head(details.replace("#  ", "")))
        for name, file, line, details in re.findall(_FAILED_TEST, output)
    ]
    files = re.findall(_FAILED_FILE, output)
    failed = sum(int(count) for _, count, _ in files)
    died = [
        ReportedFailure(file, file, message=error_head(why))
        for file, count, why in files
        if count == "0" and re.search("Non-zero|Parse errors", why)
    ]
    skipped = len(re.findall(r"(?mi)^(?:not )?ok \d+.*# (?:skip|todo)", output))
    passed = max(0, sum(map(int, totals)) - failed - skipped)
    return from_counts(passed, skipped, failed + len(died), [*named, *died])


RUNNER = Runner(
    languages=Prove.languages,
    commands=("prove",),
    find_suites=_find_suites,
    test_pattern=_USES_TEST_MODULE,
    suffixes=Prove.suffixes,
    test_suffixes=(".t",),
    read_output=_read_output,
    counts_tap=True,
    always_reports=("prove",),
)
