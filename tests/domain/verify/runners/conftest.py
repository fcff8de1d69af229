import pytest

pytest.register_assert_rewrite("tests.domain.verify.runners.driver")
