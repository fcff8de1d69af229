"""The GitHub Action: its script run as a runner would run it, and its example under actionlint."""

import json
import os
import re
import subprocess

import pytest
import yaml

from tests.support.awkward import clone
from tests.support.folders import CHECKOUT
from tests.support.histories import paired, record
from tests.support.projects import SCRIPTS, needed

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
AUTH, TEST = "src/auth.py", "tests/test_auth.py"
TARGET = "odd/$(touch${IFS}ran);'x\""


@pytest.fixture
def checkout(project):
    """A clone of a branch whose first commit lacks its usual partner."""
    paired(project).git("branch", TARGET)
    project.git("switch", "-qc", "side")
    return clone(record(project, [[AUTH], ["README.md"]]))


@pytest.fixture
def act(tmp_path):
    (tmp_path / "foreknow").mkdir()
    (tmp_path / "foreknow/bin").symlink_to(SCRIPTS)

    def run(folder, inputs=None, event=None, **variables):
        given = (
            {name: about["default"] for name, about in ACTION["inputs"].items()} | {"model": "classic"} | (inputs or {})
        )
        events = {"before": "", "merge_group.base_sha": "", "repository.default_branch": "main"} | (event or {})
        context = {f"inputs.{name}": value for name, value in given.items()}
        context |= {f"github.event.{name}": value for name, value in events.items()}
        step = STEPS["check"]
        env = {
            name: re.sub(r"\$\{\{ (\S+) }}", lambda found: context[found[1]], text)
            for name, text in step["env"].items()
        }
        env = os.environ | {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": ""} | variables | env
        command = [needed("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return run


def test_a_pull_request_fails_with_an_annotation_and_a_log(checkout, act):
    done = act(checkout.root, {"sarif-file": "out put/a.sarif"}, GITHUB_BASE_REF=TARGET, SKIP="forgot")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith(f"::error file={TEST},line=1,")
    [result] = json.loads((checkout.root / "out put/a.sarif").read_text())["runs"][0]["results"]
    assert result["level"] == "error"
    assert not (checkout.root / "ran").exists()


def test_the_log_replaces_only_an_earlier_log(checkout, act):
    before = (checkout.root / AUTH).read_bytes()
    for name, status in (("a.sarif", 1), ("a.sarif", 1), (AUTH, 2)):
        assert act(checkout.root, {"sarif-file": name}, GITHUB_BASE_REF=TARGET).returncode == status
    assert (checkout.root / AUTH).read_bytes() == before


@pytest.mark.parametrize("inputs", [{"warn-only": "true"}, {"fail-under": "1.1"}])
def test_inputs_turn_an_error_into_a_warning(checkout, act, inputs):
    done = act(checkout.root.parent, {"path": checkout.root.name, "base": "origin/main", **inputs})
    assert (done.returncode, done.stdout.split()[0]) == (0, "::warning")


def test_each_event_has_its_base(checkout, act):
    previous = checkout.git("rev-parse", "HEAD~")
    events = [{"before": previous}, {"merge_group.base_sha": previous}, {"before": "0" * 40}, {"before": "f" * 40}, {}]
    assert [act(checkout.root, event=event).returncode for event in events] == [0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("inputs", "words"),
    [({"base": "$(touch ran)"}, "$(touch ran)"), ({"warn-only": "yes"}, "true or false"), ({"path": ".."}, "checkout")],
)
def test_a_bad_input_fails_the_step_and_leaves_no_log(checkout, act, inputs, words):
    done = act(checkout.root, {"sarif-file": "a.sarif", **inputs})
    assert done.returncode == 2
    assert words in done.stdout + done.stderr
    assert checkout.git("status", "--porcelain") == ""


def test_the_default_shallow_checkout_fails_and_names_the_cure(project, act):
    paired(project).git("switch", "-qc", "side")
    done = act(clone(project, "--depth", "1").root, GITHUB_BASE_REF="main")
    assert done.returncode == 2
    assert "fetch-depth: 0" in done.stderr


def test_no_value_is_interpolated_into_a_script():
    assert ["${{" in step["run"] for step in STEPS.values() if "run" in step] == [False, False]


@pytest.mark.parametrize(("input_name", "status"), [("sarif-file", 0), ("mistyped", 1)])
def test_the_example_workflow_passes_actionlint(project, input_name, status):
    example = re.search(r"```yaml\n(name: .*?)```", (CHECKOUT / "docs/forgot.md").read_text("utf-8"), re.DOTALL)[1]
    # Used by its path, the action is itself read and checked.
    example = example.replace("OWNER/foreknow@REF", "./").replace("sarif-file:", f"{input_name}:")
    project.write({".github/workflows/forgot.yml": example, "action.yml": (CHECKOUT / "action.yml").read_bytes()})
    done = subprocess.run([needed("actionlint")], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == status, done.stdout


def test_the_projects_own_workflow_passes_actionlint_and_tests_three_systems():
    workflow = CHECKOUT / ".github/workflows/test.yml"
    done = subprocess.run([needed("actionlint"), workflow], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert len(yaml.safe_load(workflow.read_text())["jobs"]["test"]["strategy"]["matrix"]["os"]) == 3


def test_its_python_step_targets_a_node_that_runners_still_have():
    assert int(STEPS["python"]["uses"].removeprefix("actions/setup-python@v")) >= 6
