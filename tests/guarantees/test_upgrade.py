"""What release 0.1.0 stored opens whole. tests/stored/record.py made the recording, with that release's programs."""

import json
import os
import subprocess

import pytest

from tests.stored.record import OWN_HOOK, PROJECT
from tests.support.folders import STORED
from tests.support.histories import edit, named
from tests.support.hook_runs import Agent
from tests.support.ledgers import TAX_TASK, forge, reply, show, told
from tests.support.projects import SCRIPTS, Project

RECORDING = json.loads((STORED / "0.1.0.json").read_text("utf-8"))
ANSWERS = RECORDING["answers"]
HOOK = ".git/hooks/pre-commit"
FACT = "726e9053668e79a1"
LESSONS = {lesson["trigger"]: lesson["id"] for lesson in ANSWERS["cortex status"]["lessons"]}


@pytest.fixture
def shop(project, tmp_path, monkeypatch):
    """The project and the user's own folder, as the release left them."""
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=RECORDING["history"].encode(), check=True)
    project.git("reset", "-q", "--hard")
    (project.write(RECORDING["project"]).root / HOOK).chmod(0o755)
    project.clock = int(project.git("log", "-1", "--format=%ct"))
    monkeypatch.setenv("FORGE_HOME", str(Project(tmp_path / "own").write(RECORDING["home"]).root))
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
    return project


def holds(answer, earlier):
    """Whether an answer has all that an earlier one had, apart from what fades with time. It may have more keys."""
    if isinstance(earlier, dict):
        return all(holds(answer[key], earlier[key]) for key in earlier.keys() - {"val", "state", "byState"})
    if isinstance(earlier, list):
        return len(answer) == len(earlier) and all(any(holds(new, old) for new in answer) for old in earlier)
    return answer == earlier


@pytest.mark.parametrize("question", ["ledger verify", "ledger stats", "cortex status", "recall list", "diagnose"])
def test_the_answers_are_those_that_the_release_gave(shop, question):
    answer = forge(shop, *question.split())
    assert holds(answer, ANSWERS[question]), answer


def test_claims_keep_their_evidence_and_reach_a_task(shop):
    then = ANSWERS["ledger at today"]
    assert holds(forge(shop, "ledger", "at", then["day"]), then)
    assert [one["oracle"] for one in show(shop, FACT)["evidence"]] == ["human.accept"]
    assert {FACT, LESSONS["fix"]} <= set(told(shop, TAX_TASK))
    assert shop.git("status", "--porcelain", ".forge") == ""


def test_a_failure_is_counted_on_up_to_the_limit_of_the_settings(shop):
    again = [forge(shop, "diagnose", "KeyError: 'postcode'", "--symbol", "send_receipt") for _ in range(2)]
    assert [(one["count"], one["thrash"]) for one in again] == [(3, False), (4, True)]


def test_the_stamp_holds_until_the_code_changes(shop):
    agent = Agent(shop, "first")
    assert agent.stop() == ""
    agent.edit({"shop/mail.py": "def send_receipt(address):\n    return address\n"})
    assert "shop/mail.py" in agent.stop()


@pytest.mark.parametrize(("session", "own"), [("first", "shop/mail.py"), ("second", "shop/__init__.py")])
def test_a_session_knows_its_own_work(shop, monkeypatch, session, own):
    monkeypatch.setenv("FORGE_SESSION_ID", session)
    answer = forge(shop, "anchor")
    assert (answer["scope"], answer["changed"]) == ("session", [own])


def test_a_session_does_not_hear_a_note_again(shop):
    (shop.root / ".git/forge/state/verify/runs.jsonl").unlink()
    assert Agent(shop, "first").stop() and not Agent(shop, "second").stop()


def test_a_test_that_failed_under_the_release_teaches_its_fix(shop):
    assert forge(shop, "verify")["status"] == "PASS"
    lessons = forge(shop, "cortex", "why", "total")["lessons"]
    assert any("test_total failed until total" in one["text"] for one in lessons), lessons


def test_a_file_that_the_release_named_counts_once_it_is_added(shop):
    before = len(show(shop, LESSONS["forgotten"])["evidence"])
    edit(shop, "rates.csv", "rates.sql").commit()
    forge(shop, "cortex", "status")
    assert len(show(shop, LESSONS["forgotten"])["evidence"]) == before + 1


def test_the_fingerprint_judges_new_styles(shop):
    shop.write({"site/own.css": ".note { color: #1d2733; padding: 16px; }\n", "site/odd.css": ".x { color: #8b1a62; }"})
    assert reply(shop, "uicheck", "design", shop.root / "site/own.css").status == 0
    odd = reply(shop, "uicheck", "design", shop.root / "site/odd.css")
    assert odd.status == 1 and "#8b1a62" in odd.text
    forge(shop, "uicheck", "fingerprint", shop.root / "site/main.css", "--mint")
    assert shop.git("status", "--porcelain", ".forge") == ""


def test_the_settings_and_the_goal_apply(shop):
    assert forge(shop, "anchor", "show")["goal"] == "Show the currency sign on every receipt"
    assert reply(shop, "impact", "abacus").data["found"] is False
    assert "make tidy" in reply(shop, "substrate", TAX_TASK).text
    edit(shop, "prices.csv", "rates.csv").git("add", "prices.csv", "rates.csv")
    assert named(shop.forgot("check", "--json")) == ["rates.sql"]


def test_sync_leaves_every_tool_as_a_new_set_up_would(shop, tmp_path):
    def settings_of(project, paths):
        texts = {path: (project.root / path).read_text() for path in paths}
        return {path: json.loads(text) if path.endswith(".json") else text for path, text in texts.items()}

    check = shop.forge("sync", "--check", "--json")
    assert (check.status, {one["code"] for one in check.json["degraded"]}) == (0, {"older"})
    synced = shop.forge("sync", "--json").json
    assert len(synced["tools"]) == 12
    fresh = Project(tmp_path / "fresh").init().write(PROJECT)
    paths = set(fresh.forge("sync", "--tools", ",".join(synced["tools"]), "--json").json["changed"])
    assert settings_of(shop, paths - {"AGENTS.md"}) == settings_of(fresh, paths - {"AGENTS.md"})
    assert "`changeSet`" in (shop.root / "AGENTS.md").read_text()
    assert shop.forge("sync", "--check", "--json").json["degraded"] == []


def attempt(shop, *names):
    edit(shop, *names).git("add", *names)
    return subprocess.run(["git", "commit", "-qm", "x"], cwd=shop.root, capture_output=True, text=True)


@pytest.mark.parametrize("is_set_up_again", [False, True])
def test_the_hooks_work_and_a_removal_gives_back_the_bytes(shop, is_set_up_again):
    if is_set_up_again:
        assert shop.forge("init").status == shop.forge("doctor").status == 0
    assert shop.forge("sync", "--check").status == 0
    forgetful = attempt(shop, "rates.csv")
    assert forgetful.returncode == 1 and forgetful.stderr.count("may be missing") == 1
    assert attempt(shop, "rates.sql").returncode == 0

    assert shop.forge("init", "--remove").status == 0
    first = shop.git("rev-list", "--max-parents=0", "HEAD")
    left = set(shop.git("diff", "--name-only", first, "--", ".*", "*.md").split("\n"))
    assert {path for path in left if not path.startswith(".forge/")} == {"README.md"}
    assert (shop.root / ".claude/settings.json").read_text() == PROJECT[".claude/settings.json"]
    assert (shop.root / HOOK).read_text() == OWN_HOOK
    assert list((shop.root / ".cursor").iterdir()) == []
