from tests.domain.verify.runners.driver import counts_in


def test_its_totals_are_read():
    assert counts_in("OK (4 tests, 6 assertions)") == (4, 0, 0)
    assert counts_in("OK, but some tests were skipped!\nTests: 2, Assertions: 0, Skipped: 2.") == (0, 2, 0)
    assert counts_in("FAILURES!\nTests: 5, Assertions: 3, Errors: 1, Failures: 2, Incomplete: 1.") == (1, 1, 3)
