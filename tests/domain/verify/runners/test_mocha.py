import pytest

from tests.domain.verify.runners.javascript import InstalledPackage, ScriptTests, sample_for


@pytest.mark.slow
class TestMocha(InstalledPackage, ScriptTests):
    sample = sample_for(("mocha",), "mocha --reporter spec test/", "", is_module=False)
