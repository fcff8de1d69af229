from tests.domain.verify.runners.driver import counts_in


def test_its_totals_are_read():
    output = "Test Suite 'All tests' passed at 12:00.\n\t Executed 2 tests, with 2 tests skipped and 0 failures"
    assert counts_in(output) == (0, 2, 0)
