from tests.domain.verify.runners.driver import counts_in


def test_its_totals_are_read():
    assert counts_in("0 runs, 0 assertions, 0 failures, 0 errors, 0 skips") == (0, 0, 0)
    assert counts_in("7 runs, 9 assertions, 1 failures, 1 errors, 2 skips") == (3, 2, 2)
