import os
import subprocess
import sys

import pytest

from tests.domain.verify.runners.driver import counts_in
from tests.support.projects import needed
from tests.support.suites import UNITTEST, WITH_PYTEST


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_project_runs_in_the_environment_of_its_package_manager(project, tool):
    manifest = "[project]\nname = 'calc'\nversion = '1'\nrequires-python = '>=3.11'\n"
    where = f"import sys\nassert sys.prefix not in (sys.base_prefix, {sys.prefix!r}), sys.prefix\n"
    project.write(UNITTEST.files | {"pyproject.toml": manifest, "calc/__init__.py": where, ".gitignore": ".venv\n"})
    env = {"UV_OFFLINE": "1", "UV_PYTHON": sys.executable, "PATH": WITH_PYTEST["PATH"]}
    subprocess.run([needed(tool), "lock"], cwd=project.root, env=os.environ | env, check=True)
    project.commit()
    answer = project.forge("verify", "--json", env=env).json
    assert answer["status"] == "PASS", answer
    answer = project.write(UNITTEST.with_add()).forge("verify", "--baseline", "--json", env=env).json
    assert answer["baseline"]["new"] == [UNITTEST.failing], answer


def test_its_totals_are_read():
    assert counts_in("Ran 5 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)") == (2, 1, 2)
