"""`dotnet test`, on each solution, and on each test project that is under none."""

import os
import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from foreknow.base import paths
from foreknow.domain.verify.formats.junit import parse_xml
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, sum_results
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.tree import Tree, nearest, outermost


class Dotnet(Suite):
    runner = "dotnet test"
    languages = ("csharp",)
    why = "a solution or a test project, with no declared command"
    may_be_in_test_folder = True
    cannot_start = (
        r"error NU1(?:301|101|100)|error NETSDK1045|No \.NET SDKs were found|compatible \.NET SDK was not found"
    )

    def __init__(self, tree: Tree, target: str) -> None:
        super().__init__(tree, paths.folder(target))
        self.target = as_argument(paths.basename(target))

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        classes = sorted(set(map(paths.stem, only)))
        chosen = ["--filter", "|".join(f"FullyQualifiedName~{name}" for name in classes)] * bool(only)
        start = ["dotnet", "test", self.target, *chosen]
        report = ["--logger", "trx", "--results-directory", scratch]
        return SuiteCommand([*start, *report], {"DOTNET_CLI_UI_LANGUAGE": "en"}, not only, " ".join(start))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return read_trx(os.path.join(scratch, name) for name in sorted(os.listdir(scratch)) if name.endswith(".trx"))


def _find_suites(tree: Tree) -> list[Suite]:
    solutions = {paths.folder(path): path for path in reversed(tree.files) if path.endswith((".sln", ".slnx"))}
    projects = [path for path in tree.files if path.endswith((".csproj", ".fsproj"))]
    loose = [path for path in projects if nearest(path, list(solutions)) is None and _has_tests(tree.text(path))]
    return [Dotnet(tree, path) for path in [*(solutions[folder] for folder in outermost(sorted(solutions))), *loose]]


def _has_tests(project: str) -> bool:
    return any(mark in project for mark in ("Microsoft.NET.Test.Sdk", "IsTestProject", "MSTest", "xunit", "NUnit"))


def read_trx(files: Iterable[str]) -> SuiteResults | None:
    """Returns the sum of Visual Studio's TRX reports, or None if none can be parsed."""
    return sum_results(_trx_results(root) for path in files if (root := parse_xml(path)) is not None)


def _trx_results(root: ElementTree.Element) -> SuiteResults:
    outcomes, failed = [], []
    for result in root.iterfind(".//{*}UnitTestResult"):
        outcomes.append(outcome := result.get("outcome"))
        if outcome in ("Failed", "Error", "Timeout", "Aborted"):
            places = re.findall(r" in (.+):line (\d+)", result.findtext(".//{*}StackTrace", ""))
            file, line = places[-1] if places else ("", 0)
            failed.append(
                ReportedFailure(
                    result.get("testName", ""), file, int(line), error_head(result.findtext(".//{*}Message", ""))
                )
            )
    passed = outcomes.count("Passed")
    return SuiteResults(passed, len(outcomes) - passed - len(failed), tuple(failed))


RUNNER = Runner(
    languages=Dotnet.languages,
    commands=("dotnet test",),
    find_suites=_find_suites,
    test_pattern=r"\[(?:Fact|Theory|Test|TestMethod)\b",
    totals=(rf"^\w+! +- Failed: +\d+, Passed: +(?P<passed>{NUMBER}), Skipped: +\d+",),
)
