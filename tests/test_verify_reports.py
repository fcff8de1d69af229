"""Reports of the runners that no test here can start."""

from foreknow.verify import reports, transcripts
from foreknow.verify.results import Failed, Results

TRX = """<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testName="Calc.SubTests.Works" outcome="Passed"/>
<UnitTestResult testName="Calc.Later" outcome="NotExecuted"/>
<UnitTestResult testName="Calc.AddTests.Works" outcome="Failed"><Output><ErrorInfo>
<Message>Expected: 5</Message><StackTrace>   at Calc.AddTests.Works() in /src/AddTests.cs:line 9</StackTrace>
</ErrorInfo></Output></UnitTestResult></Results></TestRun>"""


def test_a_trx_report_with_a_byte_order_mark(tmp_path):
    (tmp_path / "a.trx").write_text(TRX, "utf-8-sig")
    failed = Failed("Calc.AddTests.Works", "/src/AddTests.cs", 9, "Expected: 5")
    assert reports.trx([tmp_path / "a.trx"]) == Results(1, 1, (failed,))


def test_a_report_that_was_cut_short_is_no_report(tmp_path):
    (tmp_path / "a.xml").write_text('<testsuite><testcase name="a"/><testcase na')
    assert reports.junit([tmp_path / "a.xml"]) is None


def test_summaries_in_the_output_of_a_script():
    ctest = "50% tests passed, 1 tests failed out of 2\n\nThe following tests FAILED:\n\t  2 - adds (Failed)\n"
    rspec = "3 examples, 1 failure, 1 pending\n\nrspec ./spec/add_spec.rb:4 # Add adds\n"
    pytest = "FAILED tests/test_a.py::test_b - assert 1 == 2\n=== 1 failed, 3 passed in 0.12s ===\n"
    go = "--- FAIL: TestAdd (0.00s)\n    add_test.go:7: got 1\nFAIL\tcalc/add\t0.1s\nok  \tcalc/sub\t0.1s\n"
    read = [transcripts.recognised(output) for output in (ctest, rspec, pytest, go)]
    assert [(one.passed, *(failed.name for failed in one.failed)) for one in read] == [
        (1, "adds"),
        (1, "Add adds"),
        (3, "tests/test_a.py::test_b"),
        (1, "TestAdd"),
    ]
    assert transcripts.recognised("ok, all 3 done\n") is None
