from tests.domain.verify.runners.driver import counts_in, failure_names


def test_a_failure_is_named_from_its_output():
    output = "50% tests passed, 1 tests failed out of 2\n\nThe following tests FAILED:\n\t  2 - adds (Failed)\n"
    assert (counts_in(output)[0], failure_names(output)) == (1, ["adds"])


def test_its_totals_are_read():
    output = "100% tests passed, 0 tests failed out of 2\n\nThese did not run:\n\t  1 - a (Skipped)"
    assert counts_in(output) == (1, 1, 0)
