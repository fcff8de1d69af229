import json

import pytest

from foreknow.domain.verify.results import ReportedFailure, SuiteResults
from foreknow.domain.verify.runners import dotnet
from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in, fake_program
from tests.support.suites import Sample

# The test frameworks come only from NuGet. The sample is its own adapter, built on the SDK's libraries.
_PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
<AssemblyName>Calc.TestAdapter</AssemblyName><IsTestProject>true</IsTestProject>
<GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
</PropertyGroup><ItemGroup>
<Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"/>
<Reference Include="$(MSBuildExtensionsPath)testhost.dll"/>
</ItemGroup></Project>
"""
_ADAPTER = """using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri("executor://calc"), ExtensionUri("executor://calc")]
public class Adapter : ITestDiscoverer, ITestExecutor {
    public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
    public void Cancel() {}
    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => null);
        foreach (var type in GetType().Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))) {
            var test = new TestCase($"{type.FullName}.Works", new Uri("executor://calc"), sources.First());
            if (filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
            var result = new TestResult(test) { Outcome = TestOutcome.Passed };
            try {
                type.GetMethod("Works").Invoke(null, null);
            } catch (Exception error) {
                result.Outcome = TestOutcome.Failed;
                result.ErrorMessage = error.InnerException.Message;
                result.ErrorStackTrace = error.InnerException.StackTrace;
            }
            handle.RecordResult(result);
        }
    }
}
"""
_CLASS = "namespace Calc;\n\npublic class {0} {{\n    public static int Of(int a, int b) => {1};\n}}\n"
_TEST = """namespace Calc;

public class {0}Tests {{
    public static void Works() {{
        if ({0}.Of(3, 2) != {1}) throw new Exception("wrong result");
    }}
}}
"""
SAMPLE = Sample(
    ("dotnet",),
    {f"src/{name}.cs": _CLASS.format(name, body) for name, body in (("Add", "a + b"), ("Sub", "a - b"))}
    | {"Calc.csproj": _PROJECT, "Adapter.cs": _ADAPTER, ".gitignore": "bin\nobj\n"}
    | {"nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>"},
    {f"tests/{name}Tests.cs": _TEST.format(name, result) for name, result in (("Add", 5), ("Sub", 1))},
    "Calc.AddTests.Works",
    "Task.Delay(-1).ContinueWith(_ => 1).Result",
)
ON_PLATFORM = {"global.json": json.dumps({"test": {"runner": "Microsoft.Testing.Platform"}})}
THROUGH_BRIDGE = {"Directory.Build.props": "<TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport>"}
# Microsoft.Testing.Platform without the extension for TRX.
WITHOUT_TRX = """case "$*" in *--report-trx*) echo "Test run completed with non-success exit code: 5"; exit 5;; esac
cat <<END
failed Calc.AddTests.Works (12ms)
  from $PWD/bin/Calc.dll (net10.0|x64)
  wrong result
    at Calc.AddTests.Works() in $PWD/tests/AddTests.cs:5

Test run summary: Failed!
  total: 2
  failed: 1
  succeeded: 1
  skipped: 0
END
exit 2
"""

TRX = """<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testName="Calc.SubTests.Works" outcome="Passed"/>
<UnitTestResult testName="Calc.Later" outcome="NotExecuted"/>
<UnitTestResult testName="Calc.AddTests.Works" outcome="Failed"><Output><ErrorInfo>
<Message>Expected: 5</Message><StackTrace>   at Calc.AddTests.Works() in /src/AddTests.cs:line 9</StackTrace>
</ErrorInfo></Output></UnitTestResult></Results></TestRun>"""


@pytest.mark.slow
class TestVsTest(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "dotnet test"

    def prepare(self, project, cache):
        quiet = ("DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE")
        return dict.fromkeys(quiet, "1") | {"DOTNET_CLI_HOME": str(cache), "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0"}

    def test_the_other_platform_s_command_is_accepted_as_far_as_the_project(self, project, forge):
        project.commit(ON_PLATFORM)
        tests = forge("verify")["tests"]
        assert tests["status"] == "FAIL" and "using VSTest test runner" in tests["output"], tests


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "dotnet test Calc.csproj"),
        (ON_PLATFORM, "dotnet test --project Calc.csproj"),
        (ON_PLATFORM | {"Calc.slnx": ""}, "dotnet test --solution Calc.slnx"),
        (THROUGH_BRIDGE, "dotnet test Calc.csproj -p:TestingPlatformShowTestsFailure=true --"),
    ],
)
def test_each_platform_gets_its_own_options(project, files, command):
    project.commit(SAMPLE.files | files)
    assert [step["command"] for step in project.forge("verify", "--plan", "--json").json["plan"]] == [command]


def test_a_refused_option_is_dropped_and_the_output_is_read(project, tmp_path):
    project.commit(SAMPLE.files | ON_PLATFORM)
    tests = project.forge("verify", "--json", env=fake_program(tmp_path, "dotnet", WITHOUT_TRX)).json["tests"]
    [failure] = tests["failures"]
    assert (tests["status"], tests["counts"]["passed"]) == ("FAIL", 1)
    assert [failure[key] for key in ("name", "file", "line")] == [SAMPLE.failing, "tests/AddTests.cs", 5]


def test_a_trx_report_with_a_byte_order_mark(tmp_path):
    (tmp_path / "a.trx").write_text(TRX, "utf-8-sig")
    failed = ReportedFailure("Calc.AddTests.Works", "/src/AddTests.cs", 9, "Expected: 5")
    assert dotnet.read_trx([tmp_path / "a.trx"]) == SuiteResults(1, 1, (failed,))


def test_its_totals_are_read():
    assert counts_in("Passed!  - Failed:     0, Passed:     5, Skipped:     1, Total:     6") == (5, 1, 0)
