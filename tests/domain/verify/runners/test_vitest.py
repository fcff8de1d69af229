import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests
from tests.domain.verify.runners.javascript import InstalledPackage, ScriptTests, sample_for

IMPORT = "import {{ it }} from 'vitest';\n"


@pytest.mark.slow
class TestVitest(InstalledPackage, ScriptTests, ThroughMakeTests):
    sample = sample_for(("vitest",), "vitest", IMPORT)
    recipe = "npm test"


@pytest.mark.slow
class TestYarn(InstalledPackage, RunnerTests):
    sample = sample_for(("yarn", "vitest"), "vitest run", IMPORT, "yarn.lock")
