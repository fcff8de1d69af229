import os
import random
import subprocess
import sys

import pytest

from foreknow.domain.verify import cover
from foreknow.render.briefing import imagine as render
from foreknow.usecases.briefing.imagine import imagine
from foreknow.usecases.shared.project import open_project
from tests.support import schemas
from tests.support.suites import UNITTEST


def imagined(project, task, run=False):
    return schemas.check("forge", ["imagine"], render.as_json(imagine(open_project(str(project.root)), task, run)))


def caller(name):
    return f"from calc.add import add\n\n\ndef {name}(a):\n    return add(a, a)\n"


def test_the_set_is_minimal_and_what_no_test_covers_is_named(project):
    uses = "from calc.{0} import {0}\n\n\ndef test_{0}():\n    assert {0}(1)\n\n\n".format
    files = {f"calc/{name}.py": caller(name) for name in ("twice", "double", "lonely")}
    files |= {"tests/test_twice.py": uses("twice"), "tests/test_both.py": uses("twice") + uses("double")}
    project.commit(UNITTEST.files | files)
    answer = imagined(project, "make `add` in calc/add.py round its result")
    breaks = [one["file"] for one in answer["predictedBreaks"]]
    assert breaks == ["calc/add.py", "calc/double.py", "calc/lonely.py", "calc/twice.py"]
    assert (answer["tests"], answer["uncovered"]) == (["tests/test_add.py", "tests/test_both.py"], ["calc/lonely.py"])
    assert "dryRun" not in answer


@pytest.mark.parametrize("seed", range(20))
def test_a_cover_misses_nothing_and_has_no_spare_test(seed):
    chance = random.Random(seed)
    covered_by = {item: chance.sample("abcdefgh", chance.randrange(4)) for item in range(12)}

    def covered(tests):
        return {item for item, own in covered_by.items() if set(own) & set(tests)}

    chosen = cover.smallest_cover(covered_by, [])
    assert covered(chosen) == covered("abcdefgh")
    assert all(covered(set(chosen) - {test}) < covered(chosen) for test in chosen)


FINDER = """import importlib.util, sys
class Finder:
    def find_spec(self, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "calc" else None
sys.meta_path.append(Finder())
"""


@pytest.mark.parametrize("install", ["path", "finder"])
def test_the_run_imports_the_copy_and_leaves_the_original_alone(project, install):
    files = {path.replace("calc/", "odd/place/calc/"): text for path, text in UNITTEST.files.items()}
    check = "import calc, os, subprocess\nassert calc.__file__.startswith(os.getcwd()), calc.__file__\n"
    check += "from calc import fresh, generated, stubs\n"
    check += "open('written', 'w').close()\nsubprocess.check_call(['git', 'add', '-A'])\n"
    project.commit(
        files | {"tests/test_add.py": check + files["tests/test_add.py"], ".gitignore": ".venv\ngenerated.py\nstubs/\n"}
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    (packages / "finder.py").write_text(FINDER.format(str(project.root / "odd/place/calc/__init__.py")))
    (packages / "calc.pth").write_text(str(project.root / "odd/place") if install == "path" else "import finder")
    project.stage({"odd/place/calc/add.py": "def add(a, b):\n    return a * b\n"})
    project.write({"odd/place/calc/add.py": "def add(a, b):\n    return a - b\n"})
    project.write(
        {"odd/place/calc/fresh.py": "", "odd/place/calc/generated.py": "", "odd/place/calc/stubs/__init__.py": ""}
    )

    def snapshot():
        return (
            (project.root / ".git/index").read_bytes(),
            sorted(project.root.glob("[!.]*/**/*")),
            os.listdir(project.root),
        )

    before = snapshot()
    run = imagined(project, "change `add`", run=True)["dryRun"]
    assert [failure["message"] for failure in run["failures"]] == ["AssertionError: -1 != 5"], run
    assert (run["ok"], run["passed"], run["failed"]) == (False, 0, 1)
    assert snapshot() == before
    assert not os.path.exists(run["worktree"])


def test_an_unknown_target_is_not_called_safe(project):
    project.commit(UNITTEST.files | {"calc/twice.py": caller("add_twice")})
    done = project.forge("imagine", "Rewrite add_twise() to be faster", "--run", "--allow-dirty", "--json")
    assert (done.status, done.json["found"], done.json["near"], done.json["dryRun"]["ok"]) == (
        2,
        False,
        ["add_twice"],
        False,
    )
    done = project.forge("imagine", "Rewrite add_twice() to be faster", "--run")
    assert done.status == 1
    assert "dry run: INCOMPLETE: no test is known" in done.out


def test_a_definition_that_the_change_has_removed_is_still_a_target(project):
    project.commit(
        UNITTEST.files
        | {"calc/twice.py": caller("add_twice"), "tests/test_twice.py": "from calc.twice import add_twice\n"}
    )
    answer = imagined(project.write({"calc/twice.py": caller("doubled")}), "Remove add_twice()")
    assert (answer["targets"], answer["tests"]) == (["add_twice"], ["tests/test_twice.py"])
