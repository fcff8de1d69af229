"""The ranked model, as a user meets it."""

import sqlite3
import subprocess
import sys

import pytest

from tests.support.check_reports import check, entry, leftovers, replace
from tests.support.histories import codes, edit, named, paired, record, touch
from tests.support.projects import Project, listing_modules

AUTH, TEST = "src/auth.py", "tests/test_auth.py"
TOKENS = {
    "app/__init__.py": "",
    "app/tokens.py": "def parse_token(text):\n    return text.split('.')\n\n\ndef sign(text):\n    return text\n",
    "app/login.py": "from app.tokens import parse_token\n\n\ndef login(text):\n    return parse_token(text)\n",
    "app/session.py": "from app import tokens\n\n\ndef resume(text):\n    text = text.strip()\n"
    "    return tokens.parse_token(text)\n",
    "app/audit.py": "from app.tokens import sign\n\nsign('x')\n",
}


@pytest.fixture
def young(project):
    """Five commits of one file each, so the history links nothing."""
    for path, text in TOKENS.items():
        project.commit({path: text})
    return project


def test_a_leftover_caller_blocks_with_its_line(young):
    outcome = check(replace(young, "parse_token", "read_token", "app/tokens.py", "app/login.py"))
    assert (outcome.status, outcome.json["model"], named(outcome)[0]) == (1, "ranked", "app/session.py")
    detail = "`parse_token` is gone from `app/tokens.py`, and is still used"
    assert entry(outcome, "app/session.py")["evidence"][0] == {"kind": "leftover", "detail": detail, "line": 6}
    assert detail in young.forgot().err
    assert detail in young.forgot("why", "app/tokens.py", "app/session.py").out
    assert check(replace(young, "parse_token", "read_token", "app/session.py")).status == 0


@pytest.mark.parametrize(
    ("files", "user", "line"),
    [
        ({"a.ts": "export function oldName() {}\n", "b.ts": "import {oldName} from './a'\noldName()\n"}, "b.ts", 2),
        ({"a.go": "package p\nfunc oldName() {}\n", "b.go": "package p\nfunc b() {\n\toldName()\n}\n"}, "b.go", 3),
        (
            {"A.java": "class A {\n  static void oldName() {}\n}\n", "B.java": "class B {\n  { A.oldName(); }\n}\n"},
            "B.java",
            2,
        ),
        (
            {"a.py": "class A:\n    @property\n    def oldName(self): ...\n", "b.py": "from a import A\nA().oldName\n"},
            "b.py",
            2,
        ),
        ({"a.py": "oldName = 3\n", "b.py": "import a\nprint(a.oldName)\n"}, "b.py", 2),
    ],
)
def test_a_leftover_blocks_in_other_forms(project, files, user, line):
    project.commit(files)
    outcome = check(replace(project, "oldName", "newName", next(iter(files))))
    assert (outcome.status, leftovers(outcome)) == (1, {(user, line), *[(user, 1)] * user.endswith(".ts")})


@pytest.mark.parametrize(
    "change",
    [
        {"app/tokens.py": TOKENS["app/tokens.py"].replace("parse_token", "read_token") + "parse_token = read_token\n"},
        {"app/tokens.py": "from app.core import parse_token, sign\n", "app/core.py": TOKENS["app/tokens.py"]},
        {"app/tokens.py": "from app.core import *\n", "app/core.py": TOKENS["app/tokens.py"]},
        {"app/tokens.py": None, "app/tokens/__init__.py": TOKENS["app/tokens.py"]},
        {"app/tokens.py": TOKENS["app/tokens.py"].replace("parse_token(text)", "parse_token(text, strict=False)")},
        {"app/tokens.py": "def sign(text):\n    return text\n\n\ndef parse_token(text):\n    return text.split('.')\n"},
    ],
)
def test_a_name_that_still_works_is_no_leftover(young, change):
    assert leftovers(check(young.stage(change))) == set()


def test_a_removed_override_is_no_leftover(project):
    base = "class Base:\n    def run(self): ...\n\nclass Job(Base):\n    size = 1\n"
    project.commit({"a.py": base + "    def run(self): ...\n", "b.py": "from a import Job\nJob().run()\n"})
    assert leftovers(check(project.stage({"a.py": base}))) == set()


def test_the_importers_of_a_deleted_or_moved_file_block(young):
    users = {"app/login.py", "app/session.py", "app/audit.py"}
    young.git("mv", "app/tokens.py", "app/jwt.py")
    assert {path for path, _ in leftovers(check(young))} == users
    young.git("rm", "-qf", "app/jwt.py")
    outcome = check(young)
    assert (outcome.status, {path for path, _ in leftovers(outcome)}) == (1, users)


def test_a_version_left_behind_is_named_with_its_line(project):
    for path, text in {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "2.4.1"\n',
        "shop/__init__.py": '"""A shop."""\n\n__version__ = "2.4.1"\n',
        "README.md": "# Shop\n",
    }.items():
        project.commit({path: text})
    outcome = check(replace(project, "2.4.1", "2.5.0", "pyproject.toml"))
    detail = "line 3 still has `2.4.1`, which you changed in pyproject.toml"
    assert entry(outcome, "shop/__init__.py")["evidence"][0] == {"kind": "stale-text", "detail": detail, "line": 3}


def test_an_untracked_file_that_the_commit_imports_blocks(young):
    young.stage({"app/audit.py": "from app.clock import now\n\nnow()\n"})
    young.write({"app/clock.py": "from . import zone\ndef now(): ...\n", "app/zone.py": "", "app/scratch.py": ""})
    outcome = check(young)
    assert (outcome.status, named(outcome)[:2]) == (1, ["app/clock.py", "app/zone.py"])
    assert "app/scratch.py" not in named(outcome)
    assert entry(outcome, "app/clock.py")["state"] == "untracked"
    assert "git add app/clock.py app/zone.py" in young.forgot().err


def test_an_import_that_is_not_staged_needs_nothing(young):
    young.stage({"app/audit.py": "import os  # for the clock\n"})
    young.write({"app/audit.py": "import app.clock\n", "app/clock.py": ""})
    assert "app/clock.py" not in named(check(young))


def test_a_pair_outlives_one_solo_commit_years_later(project):
    record(project, [[AUTH, TEST], ["README.md"]] * 9)
    touch(project, AUTH, days=1500)
    assert named(check(project, AUTH)) == [TEST]
    assert named(check(edit(project, AUTH).stage()))[0] == TEST


def test_a_rare_pair_is_not_confident(project):
    record(project, [["core.py", "extra.py"] if number % 27 == 26 else ["core.py"] for number in range(81)])
    outcome = check(edit(project, "core.py").stage(), "--min-confidence", "0")
    assert (outcome.status, entry(outcome, "extra.py")["co_commits"]) == (0, 3)
    assert entry(outcome, "extra.py")["confidence"] < 0.3


def test_history_alone_only_warns_where_the_commit_may_be_an_amend(project, tmp_path):
    edit(record(project, [["README.md"], [AUTH, TEST]] * 20), AUTH).stage()
    outcome = check(project, "--fail-under", "0.1")
    assert (outcome.status, named(outcome)[0]) == (0, TEST)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert check(project, "--fail-under", "0.1").status == 1


def test_a_leftover_blocks_an_amend_too(project):
    project.commit(TOKENS)
    assert check(replace(project, "parse_token", "read_token", "app/tokens.py")).status == 1


def test_a_steady_partner_blocks_and_a_complete_commit_passes_in_silence(project):
    edit(record(project, [[AUTH, TEST], ["README.md"]] * 20), AUTH).stage()
    assert (check(project).status, named(check(project))[0]) == (1, TEST)
    assert edit(project, TEST).stage().forgot() == (0, "", "")


def test_a_merge_in_progress_never_blocks(young):
    replace(young, "parse_token", "read_token", "app/tokens.py")
    (young.root / ".git/MERGE_HEAD").write_text(young.git("rev-parse", "HEAD"))
    outcome = check(young)
    assert (outcome.status, len({path for path, _ in leftovers(outcome)})) == (0, 2)


def test_a_branch_and_the_work_tree_are_checked_as_one_change(young):
    young.git("switch", "-qc", "topic")
    replace(young, "parse_token", "read_token", "app/tokens.py").commit()
    replace(young, "parse_token", "read_token", "app/login.py").git("reset", "-q")
    assert {path for path, _ in leftovers(check(young, "--base", "main"))} == {"app/login.py", "app/session.py"}
    assert leftovers(check(young, "--base", "main", "--worktree")) == {("app/session.py", 6)}


def test_given_paths_use_their_diff(young):
    replace(young, "parse_token", "read_token", "app/tokens.py").git("reset", "-q")
    assert ("app/session.py", 6) in leftovers(check(young, "app/tokens.py"))


def test_a_pair_can_be_silenced(young):
    replace(young, "parse_token", "read_token", "app/tokens.py", "app/login.py")
    young.write({".forgotignore": "app/tokens.py -> app/session.py\napp/login.py -> app/session.py\n"})
    assert "app/session.py" not in named(check(young))
    assert ".forgotignore" in young.forgot("why", "app/tokens.py", "app/session.py").out


@pytest.mark.parametrize(
    "flag",
    [("--combine", "max"), ("--min-lift", "1"), ("--half-life", "9"), ("--min-support", "2"), ("--min-co-count", "2")],
)
def test_a_classic_flag_selects_the_classic_model(project, flag):
    assert check(paired(project), AUTH, *flag).json["model"] == "classic"
    assert check(project, AUTH, "--model", "ranked", *flag).status == 2


def test_a_busy_index_gives_an_answer_from_history_that_does_not_block(project):
    edit(record(project, [[AUTH, TEST], ["README.md"]] * 20), AUTH).stage()
    assert check(project).status == 1
    other = sqlite3.connect(*(project.root / ".git/forge").glob("atlas*.sqlite"), isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    outcome = check(project, env={"FORGE_DEADLINE_MS": "3000"})
    other.close()
    assert (outcome.status, named(outcome)[0], codes(outcome)) == (0, TEST, ["deadline"])


def test_broken_settings_do_not_switch_the_check_off(young):
    replace(young, "parse_token", "read_token", "app/tokens.py").write({".forge/forge.config.json": "{"})
    outcome = check(young)
    assert (outcome.status, codes(outcome)) == (1, ["settings"])


def test_the_first_commit_and_odd_files_get_an_answer(tmp_path):
    project = Project(tmp_path / "new").init()
    odd = {"a b/caf\udce9.py": "import os\n", "wide.py": "x = 1\n".encode("utf-16"), "logo.png": b"\x89PNG\0\0\1"}
    assert codes(check(project.stage(odd))) == ["thin-history"]
    project.commit()
    odd = {"a b/caf\udce9.py": "x" * 300_000, "wide.py": "y = 2\n".encode("utf-16"), "logo.png": b"\x89PNG\0\0\2"}
    outcome = check(project.stage(odd))
    assert (outcome.status, codes(outcome), len(outcome.json["staged"])) == (0, ["thin-history"], 3)


def test_a_warm_check_loads_no_costly_module(young):
    check(replace(young, "text.split", "text.rsplit", "app/tokens.py"))
    script = listing_modules("forgot")
    done = subprocess.run([sys.executable, "-c", script], cwd=young.root, capture_output=True, text=True)
    loaded = set(done.stdout.split())
    assert "foreknow.base.trees" in loaded
    assert not loaded & {"argparse", "dataclasses", "subprocess", "tree_sitter", "numpy", "rich"}
    parsing = {"graph.parse.extract", "domain.diff.parsed_definitions", "usecases.commit.dangling"}
    assert not loaded & {f"foreknow.{name}" for name in parsing}


def test_an_inseparable_pair_is_named_beside_other_files(project):
    record(project, [[AUTH, TEST], ["README.md"], ["prices.csv"]] * 12)
    outcome = check(edit(project, AUTH, "prices.csv").stage())
    assert named(outcome) == [TEST] and entry(outcome, TEST)["confidence"] >= 0.35


def test_only_the_code_blocks_in_a_history_of_a_few_commits(project):
    outcome = check(edit(record(project, [[AUTH, TEST]] * 4), AUTH).stage(), "--fail-under", "0.1")
    assert (outcome.status, named(outcome)) == (0, [TEST])
