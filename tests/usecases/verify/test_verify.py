import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from foreknow.base.errors import SettingsError
from foreknow.base.git.repo import open_repo
from foreknow.domain.verify.runs import current_pass
from foreknow.render.verify import verify as render
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify.verify import VerifyOptions, verify
from tests.base.test_process_group import eventually, is_gone
from tests.support import schemas
from tests.support.projects import SCRIPTS, Project, needed
from tests.support.suites import PYTEST, UNITTEST, WITH_PYTEST, configured

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PATH", WITH_PYTEST["PATH"])
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def verified(project, **options):
    return schemas.check(
        "forge", ["verify"], render.as_json(verify(open_project(str(project.root)), VerifyOptions(**options)))
    )


def has_pass(project):
    return current_pass(str(project.root), open_repo(str(project.root))) is not None


def with_bare_venv(project):
    """An interpreter that has no pytest."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    return project


def test_a_pass_is_stamped_survives_a_commit_and_is_voided_by_an_edit(project):
    project.commit(UNITTEST.files)
    with_bare_venv(project).write(UNITTEST.with_add("b + a"))
    before = project.git("status", "--porcelain")
    partial = verified(project, affected=True)
    assert (partial["status"], partial["partial"], partial["tests"]["affected"]) == (
        "PASS",
        True,
        ["tests/test_add.py"],
    )
    assert not has_pass(project)
    whole = verified(project)
    assert (whole["status"], whole["tests"]["runner"], whole["changedFiles"]) == ("PASS", "unittest", ["calc/add.py"])
    assert project.git("status", "--porcelain") == before
    project.git("commit", "-qam", "swap")
    assert has_pass(project)
    assert not has_pass(project.write({"calc/new.py": ""}))


def test_the_projects_interpreter_without_pytest_is_not_replaced_by_another(project):
    project.commit(PYTEST.files)
    answer = verified(with_bare_venv(project))
    assert (answer["status"], answer["tests"]["notExecuted"]) == ("INCOMPLETE", ["pytest"])
    assert "No module named pytest" in answer["tests"]["reason"]


def test_the_baseline_tells_a_new_failure_from_an_old_one(project):
    project.commit(UNITTEST.files | {"calc/sub.py": "def sub(a, b):\n    return 0\n"})
    with_bare_venv(project).write(UNITTEST.with_add())
    answer = verified(project, baseline=True)
    assert answer["status"] == "FAIL"
    assert answer["baseline"]["new"] == [UNITTEST.failing]
    assert answer["baseline"]["preexisting"] == ["tests.test_sub.Case.test_it"]
    assert answer["tests"]["failures"][0]["line"] == 7


def test_where_many_tests_are_reached_the_closest_run_first(project):
    far = "from calc.twice import twice\n\n\ndef test_it():\n    assert twice(2) == 4\n"
    twice = "from calc.add import add\n\n\ndef twice(a):\n    return add(a, a)\n"
    near = PYTEST.tests["tests/test_add.py"] + "\n\ndef test_unrelated():\n    assert 1\n"
    project.commit(PYTEST.files | {f"tests/test_{n}.py": far for n in range(4)})
    project.commit({"calc/twice.py": twice, "tests/test_add.py": near})
    assert verified(project.write(PYTEST.with_add()), affected=True)["tests"]["counts"]["failed"] == 1
    subtle = PYTEST.with_add("0 if a == b else b + a")
    assert verified(project.write(subtle), affected=True)["tests"]["counts"] == {"passed": 2, "failed": 4, "skipped": 0}


def test_an_affected_test_may_have_an_awkward_name(project):
    project.commit({"pytest.ini": "", "other/test_a.py": "def test_it():\n    assert 0\n"})
    project.write(dict.fromkeys(("-a b/test_é.py", "web/test_[id].py"), "def test_it():\n    assert 1\n"))
    assert verified(project, affected=True)["tests"]["counts"] == {"passed": 2, "failed": 0, "skipped": 0}


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("import os\n\n\ndef test_it():\n    os._exit(0)\n", "no results were reported"),
        ("import pytest\n\n\n@pytest.mark.skip\ndef test_it():\n    pass\n", "every test was skipped"),
    ],
)
def test_exit_status_0_alone_is_no_pass(project, test, reason):
    project.commit({"test_a.py": test})
    answer = verified(project)
    assert answer["status"] == "INCOMPLETE"
    assert reason in answer["tests"]["reason"]


@pytest.mark.parametrize(
    ("command", "status", "reason"),
    [
        ("test -f a.txt", "PASS", ""),
        ("test -f b.txt", "FAIL", "exit status 1"),
        ("test -f a.txt || true", "INCOMPLETE", "hides failure with `|| true`"),
        ("echo fine", "INCOMPLETE", "runs no tests"),
        ("no-such-runner", "INCOMPLETE", "not found"),
        (["no-such-runner"], "INCOMPLETE", "not installed"),
        ("cat a.txt", "INCOMPLETE", "exit status 0, yet 1 failed"),
        ("test -d . && echo 1 >> a.py", "INCOMPLETE", "a.py changed while the tests ran"),
        ("test -d . && echo 1 >> log.txt", "PASS", ""),
        (f"{SCRIPTS}/forge verify", "FAIL", "exit status 2"),
    ],
)
def test_a_configured_command(project, command, status, reason):
    project.commit({"a.py": "", "a.txt": "1..2\nok 1 - one\nnot ok 2 - two\n"} | configured(command=command))
    answer = verified(project)
    assert (answer["status"], has_pass(project)) == (status, status == "PASS")
    assert reason in answer["tests"]["reason"]


def test_a_report_of_an_earlier_run_is_not_read(project):
    report = '<testsuite><testcase classname="A" name="b"><failure message="no"/></testcase></testsuite>'
    project.commit({"new.xml": report} | configured(command="cp new.xml out.xml; exit 1", report="out.xml"))
    assert [failure["name"] for failure in verified(project)["tests"]["failures"]] == ["A.b"]
    project.commit(
        {"out.xml": '<testsuite><testcase name="b"/></testsuite>'} | configured(command="test -d .", report="out.xml")
    )
    assert verified(project)["status"] == "INCOMPLETE"


def test_make_builds_and_tests_and_may_not_ignore_errors(project):
    needed("make")
    project.commit({"a.c": "", "Makefile": "build:\n\ttouch built\ntest:\n\ttest -f built\n"})
    answer = verified(project)
    assert (answer["status"], answer["tests"]["executed"]) == ("PASS", ["make build", "make test"])
    assert [entry["code"] for entry in answer["degraded"]] == ["uncounted"]
    assert verified(project.write({"Makefile": "test:\n\t-test -f absent\n"}))["status"] == "INCOMPLETE"
    assert verified(project.write({"Makefile": "build:\n\tfalse\ntest:\n\ttest -d .\n"}))["status"] == "FAIL"


@pytest.mark.parametrize("declares", [configured(command="sh run.sh"), {"Makefile": "test:\n\tsh run.sh\n"}])
def test_output_in_an_unknown_form_is_no_pass_unless_the_settings_trust_the_exit_status(project, declares):
    needed("make")
    project.commit({"run.sh": "cmp run.sh run.sh && echo 'Checked: nil of nil. Fine!'\n"} | declares)
    answer = verified(project)
    assert (answer["status"], "verify.trustExitStatus" in answer["tests"]["reason"]) == ("INCOMPLETE", True)
    trusting = verified(project.write(configured(command="sh run.sh", trustExitStatus=True)))
    assert (trusting["status"], trusting["degraded"][0]["code"]) == ("PASS", "uncounted")
    assert verified(project.write({"run.sh": "echo '0 runs, 0 assertions, 0 failures'\n"}))["status"] == "INCOMPLETE"


def test_nothing_to_run_is_no_pass(project):
    project.commit({"a.py": ""})
    done = project.forge("verify")
    assert (done.status, done.out.split(":")[0]) == (1, "NOT_CONFIGURED")
    project.commit(PYTEST.files)
    assert verified(project.write({"notes.txt": "x"}), affected=True)["status"] == "INCOMPLETE"


def test_a_folder_without_git_is_verified_and_stamped(tmp_path):
    folder = Project(tmp_path / "plain").write(configured(command="test -d ."))
    answer = verified(folder)
    assert (answer["status"], answer["provenance"]["codeState"]["gitAvailable"]) == ("PASS", False)
    assert current_pass(str(folder.root), None)
    assert verified(folder, deep=True)["status"] == "INCOMPLETE"


def test_secrets_are_neither_shown_nor_stored(project, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "plain-words-only")
    halves = f"{TOKEN[:9]!r} + {TOKEN[9:]!r}"
    test = f"import os, unittest\nclass A(unittest.TestCase):\n  def test_a(self):\n    print({halves})\n"
    test += f"    self.fail({halves} + ' ' + os.environ['SHOP_PASSWORD'])\n"
    project.commit({"test_a.py": test})
    with_bare_venv(project)
    answers = [verified(project) for _ in range(3)]
    assert [answer["diagnosis"]["thrash"] for answer in answers] == [False, False, True]
    assert answers[0]["tests"]["failures"][0]["message"] == "AssertionError: [redacted] [redacted]"
    stored = [path for top in (project.root / ".git", Path.home()) for path in top.rglob("*") if path.is_file()]
    everything = json.dumps(answers).encode() + b"".join(path.read_bytes() for path in stored)
    assert b"AssertionError: [redacted]" in (project.root / ".git/forge/state/verify/runs.jsonl").read_bytes()
    assert TOKEN.encode() not in everything
    assert b"plain-words-only" not in everything


def test_repeated_failures_say_stop_and_a_pass_resets_them(project):
    project.commit(configured(command="test -f mended || { echo Error at $(date +%T) in $(mktemp -u); exit 1; }"))
    assert [verified(project)["diagnosis"]["count"] for _ in range(2)] == [1, 2]
    assert "STOP: the same failure has come back 3 times" in project.forge("verify").out
    assert verified(project.write({"mended": ""}))["diagnosis"] is None
    assert verified(project.write({"mended": None}))["diagnosis"]["count"] == 1


def test_state_of_a_newer_version_costs_the_stamp_but_not_the_verdict(project):
    project.commit(configured(command="test -d ."))
    project.write({".git/forge/state/verify/runs.jsonl": '{"v":9}\n'})
    answer = verified(project)
    assert (answer["status"], answer["degraded"][-1]["code"]) == ("PASS", "not-recorded")
    assert (project.root / ".git/forge/state/verify/runs.jsonl").read_text() == '{"v":9}\n'


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ({"comand": "x"}, "verify.comand is not a setting"),
        ({"command": 3}, "verify.command must be a text"),
        ({"suites": [{"command": "x", "folder": "../x"}]}, r"suites\[0\].folder must be a path from"),
        ({"timeoutMs": True}, "timeoutMs must be a whole number"),
    ],
)
def test_a_bad_setting_is_named(project, section, complaint):
    with pytest.raises(SettingsError, match=complaint):
        verified(project.write(configured(**section)))


@pytest.mark.parametrize(
    ("command", "number"),
    [
        (["verify"], signal.SIGINT),
        (["imagine", "change add", "--run"], signal.SIGTERM),
        (["imagine", "change add", "--run"], signal.SIGKILL),
    ],
)
def test_a_signal_ends_the_tests_and_the_copy_goes(project, tmp_path, command, number):
    (temporary := tmp_path / "temporary").mkdir()
    pid = tmp_path / "pid"
    project.commit(PYTEST.files | configured(command=f"sleep 99 & echo $! > {pid}.new; mv {pid}.new {pid}; wait $!"))
    env = {"TMPDIR": str(temporary)}
    # A job in the background inherits a SIGINT that is ignored.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "env": os.environ | env}
    with subprocess.Popen([SCRIPTS / "forge", *command], cwd=project.root, **options) as running:
        eventually(pid.exists)
        if number == signal.SIGKILL:
            project.forge("imagine", "change add", env=env)
        assert list(temporary.iterdir())
        running.send_signal(number)
    assert running.returncode in (130, -number)
    eventually(lambda: is_gone(int(pid.read_text())))
    if number == signal.SIGKILL:
        project.forge("imagine", "change add", env=env)
    assert not list(temporary.iterdir())
