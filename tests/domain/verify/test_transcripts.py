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
    ],
)
def test_common_words_for_a_run_without_tests(output, passed, skipped, failed):
    results = transcripts.read_any(f"{output}\n")
    assert (results.passed, results.skipped, len(results.failed) + results.unnamed) == (passed, skipped, failed)


@pytest.mark.parametrize("output", ["0 tests failed", "no tests were skipped", "a: no tests\nb: 12 passed", "10 tests"])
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
