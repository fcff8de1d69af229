"""What a run consists of and what it leaves out, as read from the project's files."""

import json
import random
import sys

import pytest

from foreknow.domain.verify import discovery
from foreknow.domain.verify.declared.calls import FORMATS, calls
from foreknow.domain.verify.settings import VerifySettings
from foreknow.domain.verify.tree import Tree
from tests.support.projects import Project
from tests.support.suites import PYTEST, configured

TEST = "def test_it():\n    pass\n"
JS_TEST = "it('works', () => {});\n"
OURS = "py{}{}".format(*sys.version_info)


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """Plans with every task runner on PATH but those that are `missing`."""

    def plan(files, changed=(), missing=(), **settings):
        (programs := tmp_path / "bin").mkdir(exist_ok=True)
        for name in {"make", "just", "task", "tox", "nox", "npm"} - {*missing}:
            (programs / name).touch(0o755)
        monkeypatch.setenv("PATH", str(programs))
        root = Project(tmp_path / "tree").write(files).root
        listed = sorted(path for path in files if not path.startswith(("node_modules/", "dist/ignored")))
        return discovery.plan(Tree(str(root), listed), VerifySettings(**settings), changed)

    return plan


def package(scripts, **more):
    return json.dumps({"scripts": scripts, **more})


def labels(plan):
    return [suite.label for suite in plan.suites]


def shown(suite, *only):
    return suite.command("", only).shown


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("Makefile", "test:\n\tMODE=test pytest -m fast tests\n", "make test"),
        (
            "Makefile",
            "PY ?= python3\nexport MODE := test\ntest: unit\nunit:\n\t@$(PY) -m pytest -m fast\n",
            "make test",
        ),
        (
            "Makefile",
            "test: export MODE = test\ntest:\n\t$(MAKE) a\na:\n\tpytest \\\n\t  -m fast $(ARGS)\n",
            "make test",
        ),
        ("Makefile", "check:\n\truff check .\n\texport MODE=test && coverage run -m pytest -m fast\n", "make check"),
        ("Makefile", "tests:\n\t./run.sh\n", "make tests"),
        (
            "justfile",
            "export MODE := 'test'\nonly := 'fast'\ntest *more:\n  pytest -m {{only}} {{more}}\n",
            "just test",
        ),
        ("Taskfile.yml", "tasks:\n  test:\n    env: {MODE: test}\n    cmds: [pytest -m fast]\n", "task test"),
        ("package.json", package({"test": "cross-env MODE=test pytest -m fast"}), "npm test"),
        ("tox.ini", "[testenv]\nsetenv =\n  MODE = test\n  other: A = b\ncommands = pytest {posargs:-m fast}\n", "tox"),
        ("tox.toml", "[env_run_base]\nset_env = {MODE = 'test'}\ncommands = [['pytest', '-m', 'fast']]\n", "tox"),
        (
            "noxfile.py",
            "@nox.session\ndef t(s):\n  s.run('pytest', '-m', 'fast', *s.posargs, env={'MODE': 'test'})\n",
            "nox",
        ),
    ],
)
def test_the_declared_command_runs_and_lends_its_options_to_single_files(planned, name, text, label, save):
    script = '#!/bin/sh\nset -e\nexport MODE=test\npytest -m fast "$@"\n'
    plan = planned({name: save(text), "run.sh": save(script), "tests/test_a.py": TEST, "tests/test_b.py": TEST})
    assert labels(plan) == [label]
    [(part, tests)] = discovery.assign_tests(plan.suites, ["tests/test_a.py"]).items()
    assert dict(part.env) == {"MODE": "test"}
    assert shown(part, *tests).endswith("pytest -m fast tests/test_a.py")


@pytest.mark.parametrize(
    "recipe",
    [
        "test: db\n\tpytest\ndb:\n\tcreatedb shop\n",
        "test:\n\t. ./.env.test && pytest\n",
        "test:\n\tdocker compose run web pytest\n",
        "test:\n\tURL=$(shell cat url) pytest\n",
        "ifdef CI\nexport A = 1\nendif\ntest:\n\tpytest\n",
        "test:\n\tfor db in a b; do DB=$$db pytest || exit 1; done\n",
    ],
)
def test_single_files_do_not_run_without_a_set_up_that_cannot_be_repeated(planned, recipe):
    plan = planned({"Makefile": recipe, ".env.test": "A=1\n", "test_a.py": TEST})
    assert (
        labels(plan) == [suite.label for suite in discovery.assign_tests(plan.suites, ["test_a.py"])] == ["make test"]
    )


MIXED = {"api/go.mod": "", "api/a.go": "", "web/package.json": package({"test": "jest"}), "test_a.py": TEST}


@pytest.mark.parametrize(
    ("makefile", "expected"),
    [
        ("test:\n\tpytest\n", ["make test", "npm test (web)", "go test (api)"]),
        ("test:\n\tcd api && go test ./...\n\tnpm --prefix web test\n", ["make test", "pytest"]),
        ("test:\n\t(cd api && go test ./...) && (cd web && npx jest)\n", ["make test", "pytest"]),
        ("test:\n\t@echo later\n", ["pytest", "npm test (web)", "go test (api)"]),
        ("check:\n\tmypy .\n", ["pytest", "npm test (web)", "go test (api)"]),
        ("test:\n\tforge verify\n", ["pytest", "npm test (web)", "go test (api)"]),
    ],
)
def test_only_what_the_declared_command_does_not_run_is_guessed(planned, makefile, expected):
    assert labels(planned({"Makefile": makefile} | MIXED)) == expected


def test_a_make_target_and_the_script_that_calls_it_run_once(planned):
    files = {"Makefile": "test:\n\tjest\n", "package.json": package({"test": "tsc && make test"})}
    assert labels(planned(files)) == ["npm test"]


@pytest.mark.parametrize(
    ("listed", "chosen"),
    [
        (f"py27,{OURS},lint,release,slow", f"{OURS},slow"),
        ("py{26,27}-django{4,5}", "py-django4,py-django5"),
        ("lint", "py"),
    ],
)
def test_tox_runs_its_test_environments_on_one_python(planned, listed, chosen):
    own = "[testenv:lint]\ncommands = ruff check\n[testenv:release]\ncommands = ./publish\n"
    own += "[testenv:slow]\ncommands = pytest slow\n"
    [suite] = planned({"tox.ini": f"[tox]\nenvlist = {listed}\n[testenv]\ncommands = pytest\n{own}"}).suites
    assert shown(suite) == f"tox -e {chosen}"


def test_a_missing_tool_is_stood_in_for_only_if_no_step_is_lost(planned):
    files = {"tox.ini": "[testenv]\nsetenv = A = 1\ncommands = pytest tests\n", "tests/test_a.py": TEST}
    [suite] = planned(files, missing=["tox"]).suites
    assert (suite.label, dict(suite.env), shown(suite).split()[-1]) == ("pytest", {"A": "1"}, "tests")
    [suite] = planned(files | {"tox.ini": files["tox.ini"] + "  ./smoke\n"}, missing=["tox"]).suites
    assert (suite.label, suite.is_installed) == ("tox", False)


@pytest.mark.parametrize(
    "workspace",
    [
        {"package.json": '{"workspaces": ["*"]}', "examples/package.json": package({"test": "jest"})},
        {"pnpm-workspace.yaml": "packages:\n  - examples\n", "examples/package.json": package({"test": "jest"})},
        {"go.work": "use (\n\t./examples\n)\n", "examples/go.mod": "", "examples/a.go": ""},
        {
            "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']",
            "examples/pyproject.toml": "",
            "examples/test_a.py": "",
        },
    ],
)
def test_a_member_of_a_workspace_runs_whatever_its_name(planned, workspace):
    plan = planned(workspace | {"core/Cargo.toml": ""})
    assert ([suite.folder for suite in plan.suites], plan.left_out) == (["examples", "core"], [])


def test_an_example_is_named_and_runs_once_it_changes(planned):
    files = {"test_a.py": TEST, "examples/go.mod": "", "examples/a.go": "", "scripts/go.mod": "", "scripts/a.go": ""}
    plan = planned(files)
    assert labels(plan) == ["pytest", "go test (scripts)"]
    assert [(one.what, one.rules_out_pass) for one in plan.left_out] == [("go test (examples)", False)]
    assert "go test (examples)" in labels(planned(files, changed=["examples/a.go"]))


def test_a_filter_leaves_the_other_packages_to_run_by_themselves(planned):
    members = {f"{name}/package.json": package({"test": "jest"}, name=name) for name in "ab"}
    assert labels(planned({"package.json": package({"test": "pnpm --filter a test"})} | members)) == [
        "npm test",
        "npm test (b)",
    ]


def test_tests_that_nothing_runs_rule_out_a_pass_unless_the_project_says_so(planned):
    files = {"package.json": package({"test": "jest"}), "spec/ATest.java": "class ATest {\n@Test void a() {}\n}\n"}
    assert [(one.what, one.rules_out_pass) for one in planned(files).left_out] == [("spec/ATest.java", True)]
    assert planned(files, exclude=("spec",)).left_out == []
    assert [one.rules_out_pass for one in planned(files | {"Makefile": "test:\n\tjest\n"}).left_out] == [False]


@pytest.mark.parametrize("recipe", ["pytest unit", "pytest --ignore slow"])
def test_a_changed_test_that_the_declared_command_passes_over_rules_out_a_pass(planned, recipe):
    files = {"Makefile": f"test:\n\t{recipe}\n", "unit/test_a.py": TEST, "slow/test_b.py": TEST}
    assert planned(files, changed=["unit/test_a.py"]).left_out == []
    [gap] = planned(files, changed=["slow/test_b.py"]).left_out
    assert (gap.what, gap.rules_out_pass) == ("slow/test_b.py", True)


@pytest.mark.parametrize(
    ("scripts", "runs"),
    [
        ({"build": "tsc -p . && vite build"}, True),
        ({"build": "run-s build:*", "build:a": "rimraf dist", "build:b": "NODE_ENV=production npx webpack"}, True),
        ({"build": "yarn tsc --noEmit", "prebuild": "eslint ."}, True),
        ({"build": "prisma migrate deploy && next build"}, False),
        ({"build": "tsc", "postbuild": "aws s3 sync dist s3://shop"}, False),
        ({"build": "npm run a", "a": "tsc && node seed.js"}, False),
        ({"build": "eslint --fix . && tsc"}, False),
        ({"build": "rm -rf data && tsc"}, False),
        ({"build": "tsc --outDir ../served"}, False),
        ({"build": "tsc --outDir src"}, False),
        ({"build": "echo 1 > src/a.js"}, False),
        ({"build": "tsc $(./deploy)"}, False),
    ],
)
def test_a_build_runs_only_if_it_does_no_more_than_compile(planned, scripts, runs):
    files = {"package.json": package({"test": "jest"} | scripts), "src/a.js": ""}
    plan = planned(files)
    assert (labels(plan), [one.what for one in plan.left_out]) == (
        (["npm run build", "npm test"], []) if runs else (["npm test"], ["npm run build"])
    )
    assert labels(planned(files, build="npm run build")) == ["npm run build", "npm test"]


@pytest.mark.parametrize(
    ("rules", "runs"),
    [
        ("build: app\napp: a.o\n\t$(CC) -o $@ $^\n%.o: %.c\n\t$(CC) -c $<\n", True),
        ("build: a.o\n%.o: %.c\n\t./upload $<\n", False),
        ("build: migrate\n\tcc a.c\nmigrate:\n\tpsql -f up.sql\n", False),
        ("build:\n\tdocker build --push .\n", False),
        ("build:\n\tcc -o /usr/local/bin/app a.c\n", False),
    ],
)
def test_so_does_that_of_a_makefile(planned, rules, runs):
    assert ("make build" in labels(planned({"Makefile": f"{rules}test:\n\t./app\n", "a.c": ""}))) == runs


def test_a_build_does_not_replace_output_that_is_committed(planned):
    files = {"package.json": package({"test": "jest", "build": "vite build"}), "static/a.js": ""}
    plan = planned(files | {"vite.config.js": "export default {build: {outDir: 'static'}}"})
    assert "rewrite files in static" in plan.left_out[0].why


def test_a_skipped_build_rules_out_a_pass_if_the_tests_import_its_output(planned):
    files = {"package.json": package({"test": "jest", "build": "node make.js"}), "dist/ignored.js": ""}
    assert not planned(files | {"test/a.test.js": "require('../a.js')"}).left_out[0].rules_out_pass
    assert planned(files | {"test/a.test.js": "require('../dist/ignored.js')"}).left_out[0].rules_out_pass


@pytest.mark.parametrize(
    ("makefile", "flaw"),
    [
        ("test: unit\nunit:\n\t-pytest\n", "the unit target hides failure with a leading `-`"),
        ("test:\n\tsh run.sh\n", "run.sh hides failure with `; echo done`"),
        ("test: clean\n\tpytest\n\t-docker stop test-db\nclean:\n\t-./tidy\n", ""),
        ("test:\n\tnode tests/server.js &\n\tpytest\n", ""),
    ],
)
def test_a_failure_may_be_hidden_in_any_step_that_leads_to_the_tests(planned, makefile, flaw):
    [suite] = planned({"Makefile": makefile, "run.sh": "createdb test\npytest\necho done\n", "test_a.py": TEST}).suites
    assert suite.flaw == flaw


def test_the_plan_says_what_would_run_and_runs_nothing(project):
    project.commit(PYTEST.files | {"Makefile": "NOW := $(shell touch ran)\ntest:\n\t+touch ran\n\tpytest\n"})
    done = project.forge("verify", "--plan")
    assert (done.status, done.out) == (0, "would run:\n  make test\n      in .: the `test` target of Makefile\n")
    [step] = project.write(PYTEST.with_add()).forge("verify", "--plan", "--affected", "--json").json["plan"]
    assert step["command"].endswith("pytest tests/test_add.py")
    project.write(configured(command="touch ran && pytest || true", folder="calc"))
    [step] = project.forge("verify", "--plan", "--json").json["plan"]
    assert (step["folder"], step["problem"]) == ("calc", "the command hides failure with `|| true`")
    assert not [*project.root.rglob("ran"), *project.root.rglob("runs.jsonl")]


def test_no_text_makes_a_reader_fail_or_loop(tmp_path):
    marks = "test test: test:: : = := += $( ) ${ } $$ { {{ }} ' \" \\ # % | ; && - @ * [ ] , ( .. $(A) A $@ \0"
    words = "make just task tox npm run cd sh -c -C pytest include define endef ifeq export"
    lines = ["\n", "\n\t", "\n  ", "\nA = $(A)$(A)"]
    lines += ["\ntest:\n\t", "\n[testenv]\ncommands = ", "\ntasks:\n  test: "]
    pieces = [*marks.split(), *words.split(), *lines]
    chance, read = random.Random(15), 0
    for tool, module in FORMATS.items():
        name = "package.json" if tool == "npm" else module.FILES[0]
        for _ in range(300):
            text = " ".join(chance.choices(pieces, k=chance.randint(1, 40)))
            starts = {"npm": package({"test": text}), "nox": f"@session\ndef test(s): s.run(*{text.split()!r})"}
            (tmp_path / name).write_text(starts.get(tool, chance.choice(lines[-3:]) + text))
            tree = Tree(str(tmp_path), [name])
            if recipe := module.recipe(tree, "", "test"):
                read += bool(calls(tree, recipe))
            discovery.plan(tree, VerifySettings())
        (tmp_path / name).unlink()
    assert read > 600
