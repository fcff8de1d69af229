from tests.domain.verify.runners.driver import RunnerTests, counts_in, failure_names
from tests.support.suites import PYTEST


class TestPytest(RunnerTests):
    sample = PYTEST
    timeout_ms = 1500


def test_a_failure_is_named_from_its_output():
    output = "FAILED tests/test_a.py::test_b - assert 1 == 2\n=== 1 failed, 3 passed in 0.12s ===\n"
    assert (counts_in(output)[0], failure_names(output)) == (3, ["tests/test_a.py::test_b"])
