from tests.domain.verify.runners.driver import counts_in


def test_its_totals_are_read():
    assert counts_in("4 tests, 0 failures, 4 excluded") == (0, 4, 0)
    assert counts_in("3 specs, 1 failure, 1 pending spec") == (1, 1, 1)
    assert counts_in("2 scenarios (2 undefined)") == (0, 2, 0)
    assert counts_in("# TOTAL: 3\n# PASS:  0\n# SKIP:  3\n# XFAIL: 0\n# FAIL:  0\n# ERROR: 0") == (0, 3, 0)
    assert counts_in("[  PASSED  ] 0 tests.") == (0, 0, 0)
