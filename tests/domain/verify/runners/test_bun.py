import pytest

from tests.domain.verify.runners.driver import RunnerTests
from tests.domain.verify.runners.javascript import sample_for


@pytest.mark.slow
class TestBun(RunnerTests):
    sample = sample_for(("bun",), "bun test", "import {{ it }} from 'bun:test';\n", "bun.lock")
