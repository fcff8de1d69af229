"""`dotnet test`, on each solution, and on each test project that is under none.

It has two platforms, VSTest and Microsoft.Testing.Platform, with different options. `global.json` chooses the second,
and before .NET 10 a project's property did, through a bridge that takes the options after `--`.
"""

import copy
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.etree import ElementTree

from foreknow.base import paths
from foreknow.base.documents import as_dict, parse_json
from foreknow.domain.verify.formats.junit import parse_xml
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts, sum_results
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.tree import Tree, nearest, outermost, upwards, within

_VSTEST, _PLATFORM, _BRIDGE = "VSTest", "Microsoft.Testing.Platform", "bridge"
_USES_BRIDGE = re.compile(r'(?i)<TestingPlatformDotnetTestSupport[^>]*>\s*true|Sdk="MSTest\.Sdk|Include="TUnit"')
_NO_SDK = r"error NU1(?:301|101|100)|error NETSDK1045|No \.NET SDKs were found|compatible \.NET SDK was not found"
# The report comes from an extension, and each framework has its own filter. Status 5 stands for an unknown option.
_OPTION_REFUSED = r"Unknown option '--|[Ee]xit code: 5\b"
_STACK_FRAME = r" in (.+?):(?:line )?(\d{1,9})\s*$"
_SUMMARY = (
    rf"(?m)^Test run summary: .*\n(?:.*\n){{0,40}}? +total: \d+\n +failed: ({NUMBER})\n +succeeded: ({NUMBER})\n"
    rf" +skipped: ({NUMBER})"
)
_VSTEST_FAILURE = (
    r"(?m)^  Failed (.+?)(?: \[[^]\n]*\])?\n  Error Message:\n((?:(?!  (?:Failed|Passed|Skipped) ) .*\n|\w.*\n)*)"
)


class Dotnet(Suite):
    runner = "dotnet test"
    languages = ("csharp",)
    why = "a solution or a test project, with no declared command"
    may_be_in_test_folder = True
    cannot_start = f"{_NO_SDK}|{_OPTION_REFUSED}"

    def __init__(self, tree: Tree, target: str) -> None:
        super().__init__(tree, paths.folder(target))
        self.target = as_argument(paths.basename(target))
        self._platform = _platform_of(tree, self.folder)
        self._takes_options = True

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        classes = sorted(set(map(paths.stem, only))) if self._takes_options else []
        chosen = ["--filter", "|".join(f"FullyQualifiedName~{name}" for name in classes)] * bool(classes)
        if self._platform == _VSTEST:
            start, report = [self.target, *chosen], ["--logger", "trx", "--results-directory", scratch]
        else:
            kind = "--solution" if self.target.endswith((".sln", ".slnx")) else "--project"
            through_bridge = [self.target, "-p:TestingPlatformShowTestsFailure=true", "--"]
            start = [*(through_bridge if self._platform == _BRIDGE else [kind, self.target]), *chosen]
            # Status 8 is that of a project in which the filter matches nothing.
            report = ["--report-trx", "--results-directory", scratch, *["--ignore-exit-code", "8"] * bool(classes)]
        argv = ["dotnet", "test", *start, *report * self._takes_options]
        # A build server that outlives the run would be killed with its group anyway.
        env = {"DOTNET_CLI_UI_LANGUAGE": "en", "MSBUILDDISABLENODEREUSE": "1"}
        return SuiteCommand(argv, env, not classes, " ".join(["dotnet", "test", *start]))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        reports = (os.path.join(scratch, name) for name in sorted(os.listdir(scratch)) if name.endswith(".trx"))
        return read_trx(reports) or RUNNER.read(output)

    def fallback(self, output: str) -> Suite | None:
        """If an option is refused, all tests run without any, and their results are read from the output."""
        if self._platform == _VSTEST or not self._takes_options or re.search(_NO_SDK, output):
            return super().fallback(output)
        plain = copy.copy(self)
        plain._takes_options, plain.replaces = False, self
        return plain


def _platform_of(tree: Tree, folder: str) -> str:
    settings = next((tree.text(up, "global.json") for up in upwards(folder) if tree.has(up, "global.json")), "")
    if str(as_dict(parse_json(settings).get("test")).get("runner")).lower() == _PLATFORM.lower():
        return _PLATFORM
    inner = [path for path in tree.files if path.endswith(("proj", ".props", ".targets")) and within(path, folder)]
    texts = [*map(tree.text, inner), *(tree.text(up, "Directory.Build.props") for up in upwards(folder))]
    return _BRIDGE if any(_USES_BRIDGE.search(text) and "<UseVSTest>true" not in text for text in texts) else _VSTEST


def _find_suites(tree: Tree) -> list[Suite]:
    solutions = {paths.folder(path): path for path in reversed(tree.files) if path.endswith((".sln", ".slnx"))}
    projects = [path for path in tree.files if path.endswith((".csproj", ".fsproj"))]
    loose = [path for path in projects if nearest(path, list(solutions)) is None and _has_tests(tree.text(path))]
    return [Dotnet(tree, path) for path in [*(solutions[folder] for folder in outermost(sorted(solutions))), *loose]]


def _has_tests(project: str) -> bool:
    return any(
        mark in project for mark in ("Microsoft.NET.Test.Sdk", "IsTestProject", "MSTest", "xunit", "NUnit", "TUnit")
    )


def read_trx(files: Iterable[str]) -> SuiteResults | None:
    """Returns the sum of Visual Studio's TRX reports, or None if none can be parsed."""
    return sum_results(_trx_results(root) for path in files if (root := parse_xml(path)) is not None)


def _trx_results(root: ElementTree.Element) -> SuiteResults:
    outcomes, failed = [], []
    for result in root.iterfind(".//{*}UnitTestResult"):
        outcomes.append(outcome := result.get("outcome"))
        if outcome in ("Failed", "Error", "Timeout", "Aborted"):
            message, trace = (result.findtext(f".//{{*}}{tag}", "") for tag in ("Message", "StackTrace"))
            failed.append(_failure(result.get("testName", ""), message, trace))
    passed = outcomes.count("Passed")
    return SuiteResults(passed, len(outcomes) - passed - len(failed), tuple(failed))


def _failure(name: str, message: str, trace: str) -> ReportedFailure:
    # The last frame with a file is the test's own, unless a framework was built with its sources' paths (`/_/`).
    places = [place for place in re.findall(_STACK_FRAME, trace, re.MULTILINE) if not place[0].startswith("/_/")]
    file, line = places[-1] if places else ("", 0)
    return ReportedFailure(name, file, int(line), error_head(message))


def _list_vstest_failures(output: str) -> Iterator[ReportedFailure]:
    for name, details in re.findall(_VSTEST_FAILURE, output):
        yield _failure(name, details.partition("Stack Trace:")[0], details)


def _read_platform_output(output: str) -> SuiteResults | None:
    if not (totals := re.findall(_SUMMARY, output)):
        return None
    failures, passed, skipped = (sum(int(total[index]) for total in totals) for index in range(3))
    named = re.findall(r"(?m)^failed (.+) \([\dhms ]+\)\n(?:  from .*\n)?((?: .*\n)*)", output)
    return from_counts(passed, skipped, failures, (_failure(name, details, details) for name, details in named))


RUNNER = Runner(
    languages=Dotnet.languages,
    commands=("dotnet test",),
    find_suites=_find_suites,
    test_pattern=r"\[(?:Fact|Theory|Test|TestMethod)\b",
    totals=(rf"^ *\w+! +- Failed: +\d+, Passed: +(?P<passed>{NUMBER}), Skipped: +\d+",),
    list_failures=_list_vstest_failures,
    read_output=_read_platform_output,
    no_tests_status=8,
)
