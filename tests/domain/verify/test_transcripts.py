"""Reports and output that belong to no single runner."""

import pytest

from foreknow.domain.verify import transcripts
from foreknow.domain.verify.formats import junit


def test_a_report_that_was_cut_short_is_no_report(tmp_path):
    (tmp_path / "a.xml").write_text('<testsuite><testcase name="a"/><testcase na')
    assert junit.read_reports([tmp_path / "a.xml"]) is None


def test_output_without_totals_has_no_results():
    assert transcripts.read_any("ok, all 3 done\n") is None


@pytest.mark.parametrize(
    ("output", "passed", "skipped", "failed"),
    [
        ("No tests executed!", 0, 0, 0),
        ("[INFO] No tests to run.\n[INFO] BUILD SUCCESS", 0, 0, 0),
        ("No test is available in a.dll.", 0, 0, 0),
        ("Ran 0 test cases in 2 ms", 0, 0, 0),
        ("0 passed, 0 failed, 3 skipped", 0, 3, 0),
        ("make: 'test' is up to date.", 0, 0, 0),
        ("a: no tests\nb: 12 passed", 12, 0, 0),
        ("ok | 3 passed | 0 failed | 1 ignored (4ms)", 3, 1, 0),
        ("  2 tests passed\n  1 test failed", 2, 0, 1),
        ("All tests passed (9 assertions in 4 test cases)", 4, 0, 0),
        ("[doctest] test cases: 5 | 3 passed | 1 failed | 1 skipped", 3, 1, 1),
        ("6 Tests 0 Failures 2 Ignored", 4, 2, 0),
        ("Ok:   3   \nExpected Fail:   1   \nFail:   0   \nSkipped:   2   ", 3, 2, 0),
        ("Chrome 120: Executed 7 of 7 SUCCESS (0.1 secs / 0.05 secs)", 7, 0, 0),
        ("00:01 +8: All tests passed!", 8, 0, 0),
    ],
)
def test_the_counts_of_runners_without_a_module(output, passed, skipped, failed):
    results = transcripts.read_any(f"{output}\n")
    assert (results.passed, results.skipped, len(results.failed) + results.unnamed) == (passed, skipped, failed)


@pytest.mark.parametrize("output", ["0 tests failed", "no tests were skipped", "10 tests"])
def test_words_that_do_not_say_that_no_test_ran(output):
    assert transcripts.read_any(f"{output}\n") is None


def test_the_mixed_output_of_a_workspace_is_read_by_package():
    lines = ["a test:   2 passing (3ms)", "@shop/b:test:   1 passing (1ms)", "a test:   1 pending"]
    results = transcripts.read_any(transcripts.without_prefixes("\n".join(lines)))
    assert (results.passed, results.skipped) == (3, 1)


def test_two_runners_of_one_language_name_only_their_own_failures():
    minitest = "2 runs, 2 assertions, 1 failures, 0 errors, 0 skips\n"
    rspec = "3 examples, 1 failure\n\nrspec ./spec/add_spec.rb:4 # Add adds\n"
    results = transcripts.read_any(minitest + rspec)
    assert ([failed.name for failed in results.failed], results.unnamed) == (["Add adds"], 1)


def test_a_line_of_totals_is_counted_once():
    output = "[  PASSED  ] 2 tests.\n[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 3\n"
    assert transcripts.read_any(output).skipped == 3
