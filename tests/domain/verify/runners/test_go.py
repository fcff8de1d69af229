import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in, failure_names
from tests.support.suites import Sample

_GO = 'package {0}\n\nimport "testing"\n\nfunc Test{1}(t *testing.T) {{\n\tif got := {1}(3, 2); got != {2} {{\n'
_GO += '\t\tt.Errorf("got %d", got)\n\t}}\n}}\n'
SAMPLE = Sample(
    ("go",),
    {
        "add/add.go": "package add\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
        "sub/sub.go": "package sub\n\nfunc Sub(a, b int) int {\n\treturn a - b\n}\n",
        "go.mod": "module calc\n\ngo 1.19\n",
    },
    {"add/add_test.go": _GO.format("add", "Add", 5), "sub/sub_test.go": _GO.format("sub", "Sub", 1)},
    "TestAdd",
    "func() int { for {} }()",
)


@pytest.mark.slow
class TestGo(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "go test ./..."

    def prepare(self, project, cache):
        return {"GOCACHE": str(cache / "go"), "GOTOOLCHAIN": "local"}


@pytest.mark.slow
class TestWithFlags(ThroughMakeTests):
    sample = SAMPLE
    recipe = "go test -v -cover -tags x ./..."
    prepare = TestGo.prepare


def test_its_totals_are_read():
    assert counts_in("DONE 9 tests, 2 skipped, 1 failure in 0.2s") == (6, 2, 1)
    assert counts_in("--- SKIP: TestA (0.00s)\nPASS\nok  \tcalc\t0.1s") == (0, 1, 0)


def test_a_failure_is_named_from_its_output():
    output = "--- FAIL: TestAdd (0.00s)\n    add_test.go:7: got 1\nFAIL\tcalc/add\t0.1s\nok  \tcalc/sub\t0.1s\n"
    assert (counts_in(output)[0], failure_names(output)) == (1, ["TestAdd"])
