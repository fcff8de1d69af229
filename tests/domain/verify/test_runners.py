"""Every runner, for real, through a pass, a failure, no tests and a time-out."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.projects import needed
from tests.support.suites import PYTEST, SAMPLES, UNITTEST, WITH_PYTEST, prepare

slow = [pytest.param(sample, id=name, marks=pytest.mark.slow) for name, sample in SAMPLES.items()]
each_runner = pytest.mark.parametrize("sample", [pytest.param(PYTEST, id="pytest"), *slow])


@pytest.fixture
def forge(project, sample, tmp_path_factory):
    env = prepare(project, sample, tmp_path_factory.getbasetemp())

    def run(*args, **more):
        done = project.forge(*args, "--json", env=env | more)
        assert done.status == (0 if done.json.get("dryRun", done.json)["ok"] else 1), done
        return done.json

    return run


@each_runner
def test_a_break_is_named_by_the_affected_test_alone_and_its_mend_passes(project, sample, forge):
    project.write(sample.with_add())
    broken = forge("verify", "--affected", "--baseline")
    assert (broken["status"], broken["partial"]) == ("FAIL", True), broken
    assert broken["tests"]["counts"] == {"passed": 0, "failed": 1, "skipped": 0}
    [failure] = broken["tests"]["failures"]
    assert (failure["name"], failure["file"], failure["new"]) == (sample.failing, next(iter(sample.tests)), True)
    assert failure["message"]
    project.write(sample.with_add("b + a"))
    mended = forge("verify")
    assert (mended["status"], mended["partial"], mended["tests"]["counts"]["passed"]) == ("PASS", False, 2), mended
    assert mended["degraded"] == []


@each_runner
def test_imagine_sees_an_uncommitted_break(project, sample, forge):
    source, test = next(iter(sample.sources)), next(iter(sample.tests))
    project.write(sample.with_add())
    run = forge("imagine", f"change {source}", "--run")["dryRun"]
    assert ([failure["name"] for failure in run["failures"]], run["perFile"]) == ([sample.failing], {test: "fail"}), run


@each_runner
def test_no_tests_is_no_pass(project, sample, forge):
    project.commit(dict.fromkeys(sample.tests) | ({"test/.keep": ""} if "package.json" in sample.sources else {}))
    answer = forge("verify")
    assert answer["status"] == "INCOMPLETE", answer
    assert "no tests" in answer["tests"]["reason"]


@each_runner
def test_a_time_out_is_no_pass(project, sample, forge):
    project.write(sample.with_add(sample.hang))
    answer = forge("verify", FORGE_VERIFY_TIMEOUT_MS="1500" if sample is PYTEST else "4000")
    assert answer["status"] == "INCOMPLETE", answer
    assert "timed out" in answer["tests"]["reason"]


@pytest.mark.parametrize("sample", slow)
def test_code_that_does_not_compile_fails(project, sample, forge):
    project.write(sample.with_add("a +"))
    answer = forge("verify", "--affected")
    assert answer["status"] == "FAIL", answer
    assert answer["tests"]["failures"][0]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("sample", [SAMPLES[name] for name in ("node", "vitest", "jest", "mocha")])
def test_a_runner_behind_another_script_is_read_from_its_output(project, sample, forge):
    manifest = json.loads(sample.sources["package.json"])
    manifest["scripts"] = {"test": "npm run unit", "unit": manifest["scripts"]["test"]}
    project.write(sample.with_add() | {"package.json": json.dumps(manifest)})
    tests = forge("verify")["tests"]
    assert [(one["name"], one["file"]) for one in tests["failures"]] == [("adds", "test/add.test.js")], tests
    assert tests["counts"] == {"passed": 1, "failed": 1, "skipped": 0}


@pytest.mark.slow
@pytest.mark.parametrize("sample", [SAMPLES["node"]])
def test_a_workspace_is_tested_by_package_and_its_copy_links_to_itself(project, sample, forge):
    def package(name, **scripts):
        return json.dumps({"name": name, "type": "module", "main": "index.js", "scripts": scripts})

    test = "import { it } from 'node:test';\nimport { one } from '@shop/core';\n"
    test += "it('web', () => { if (one() != 1) throw 1; });\n"
    project.commit(
        dict.fromkeys(sample.tests)
        | {
            "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}),
            "packages/core/package.json": package("@shop/core", test="node --test"),
            "packages/core/index.js": "export function one() {\n  return 1;\n}\n",
            "packages/web/package.json": package("@shop/web", test="node --test", build="mkdir -p dist"),
            "packages/web/web.test.js": test,
        }
    )
    (project.root / "node_modules/@shop").mkdir(parents=True)
    (project.root / "node_modules/@shop/core").symlink_to("../../packages/core")
    whole = forge("verify")
    assert whole["status"] == "PASS", whole
    assert "npm run build (packages/web)" in whole["tests"]["executed"]
    project.write({"packages/core/index.js": "export function one() {\n  return 2;\n}\n"})
    assert forge("verify", "--affected", "--baseline")["baseline"]["new"] == ["web"]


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
