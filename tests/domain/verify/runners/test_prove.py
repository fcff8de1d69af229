import pytest

from tests.domain.verify.runners.driver import ThroughMakeTests, WholeSuiteTests, counts_in
from tests.support.suites import Sample

_MODULE = "package {0};\nuse constant {{a => 3, b => 2}};\nsub run {{ {1} }}\n1;\n"
_TEST = "use Test::More;\nuse {0};\nis({0}::run(), {1}, '{2}');\ndone_testing;\n"
SAMPLE = Sample(
    ("prove",),
    {"lib/Add.pm": _MODULE.format("Add", "a + b"), "lib/Sub.pm": _MODULE.format("Sub", "a - b")},
    {"t/add.t": _TEST.format("Add", 5, "adds"), "t/sub.t": _TEST.format("Sub", 1, "subtracts")},
    "adds",
    "sleep 600",
    {"t/none.t": "use Test::More skip_all => 'none';\n"},
)


@pytest.mark.slow
class TestProve(WholeSuiteTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "prove -lv t"

    def test_a_new_test_outside_its_folder_rules_out_a_pass(self, project, forge):
        project.write({"xt/b.t": "use Test::More;\nfail('b');\ndone_testing;\n"})
        answer = forge("verify")
        assert (answer["status"], [one["what"] for one in answer["leftOut"]]) == ("INCOMPLETE", ["xt/b.t"]), answer


def test_the_files_of_another_tool_start_no_suite(project):
    project.commit({"t/shell.t": "  $ echo hi\n  hi\n"})
    assert project.forge("verify", "--plan", "--json").json["plan"] == []


def test_verbose_output_is_counted_once():
    assert counts_in("t/a.t ..\nok 1 - a\n1..1\nok\nFiles=1, Tests=1,  0 wallclock secs") == (1, 0, 0)
