"""Reports of the runners that no test here can start."""

import pytest

from foreknow.domain.verify import reports, transcripts
from foreknow.domain.verify.results import Failed, Results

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


@pytest.mark.parametrize(
    ("output", "passed", "skipped", "failed"),
    [
        ("0 runs, 0 assertions, 0 failures, 0 errors, 0 skips", 0, 0, 0),
        ("7 runs, 9 assertions, 1 failures, 1 errors, 2 skips", 3, 2, 2),
        ("OK (4 tests, 6 assertions)", 4, 0, 0),
        ("OK, but some tests were skipped!\nTests: 2, Assertions: 0, Skipped: 2.", 0, 2, 0),
        ("FAILURES!\nTests: 5, Assertions: 3, Errors: 1, Failures: 2, Incomplete: 1.", 1, 1, 3),
        ("[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 3", 0, 3, 0),
        ("Passed!  - Failed:     0, Passed:     5, Skipped:     1, Total:     6", 5, 1, 0),
        ("4 tests, 0 failures, 4 excluded", 0, 4, 0),
        ("3 specs, 1 failure, 1 pending spec", 1, 1, 1),
        ("2 scenarios (2 undefined)", 0, 2, 0),
        ("DONE 9 tests, 2 skipped, 1 failure in 0.2s", 6, 2, 1),
        ("     Summary [   0.004s] 3 tests run: 2 passed, 1 failed, 4 skipped", 2, 4, 1),
        ("Test Suite 'All tests' passed at 12:00.\n\t Executed 2 tests, with 2 tests skipped and 0 failures", 0, 2, 0),
        ("# TOTAL: 3\n# PASS:  0\n# SKIP:  3\n# XFAIL: 0\n# FAIL:  0\n# ERROR: 0", 0, 3, 0),
        ("[  PASSED  ] 0 tests.", 0, 0, 0),
        ("100% tests passed, 0 tests failed out of 2\n\nThese did not run:\n\t  1 - a (Skipped)", 1, 1, 0),
        ("--- SKIP: TestA (0.00s)\nPASS\nok  \tcalc\t0.1s", 0, 1, 0),
        ("No tests executed!", 0, 0, 0),
        ("[INFO] No tests to run.\n[INFO] BUILD SUCCESS", 0, 0, 0),
        ("No test is available in a.dll.", 0, 0, 0),
        ("Ran 0 test cases in 2 ms", 0, 0, 0),
        ("0 passed, 0 failed, 3 skipped", 0, 3, 0),
        ("make: 'test' is up to date.", 0, 0, 0),
    ],
)
def test_the_totals_of_other_runners(output, passed, skipped, failed):
    results = transcripts.recognised(f"{output}\n")
    assert (results.passed, results.skipped, len(results.failed) + results.unnamed) == (passed, skipped, failed)


@pytest.mark.parametrize("output", ["0 tests failed", "no tests were skipped", "a: no tests\nb: 12 passed", "10 tests"])
def test_words_that_do_not_say_that_no_test_ran(output):
    assert transcripts.recognised(f"{output}\n") is None


def test_the_mixed_output_of_a_workspace_is_read_by_package():
    lines = ["a test:   2 passing (3ms)", "@shop/b:test:   1 passing (1ms)", "a test:   1 pending"]
    results = transcripts.recognised(transcripts.without_prefixes("\n".join(lines)))
    assert (results.passed, results.skipped) == (3, 1)
