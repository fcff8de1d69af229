import pytest

from tests.domain.verify.runners.driver import ThroughMakeTests
from tests.domain.verify.runners.javascript import InstalledPackage, ScriptTests, sample_for


@pytest.mark.slow
class TestJest(InstalledPackage, ScriptTests, ThroughMakeTests):
    sample = sample_for(("jest",), "jest", "", is_module=False)
    recipe = "npx jest"
