"""The model layer through the commands, against stand-ins on loopback."""

import json
import math
import os
import random
import subprocess
import sys

import pytest

from foreknow.base import config
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task import escalation
from tests.support import llm_servers
from tests.support.llm_servers import CLEAR, GOAL, SHOP, STRAY, UNSURE, Server, completion, votes

server, shop = llm_servers.server, llm_servers.shop
PLUGINS, LOGGER = "src/shop/plugins.py", "src/shop/logger.py"


def configure(project, **sections):
    project.write({".forge/forge.config.json": json.dumps(sections)})


def test_substrate_asks_for_all_four_in_one_call_which_serves_the_other_checks_too(shop, server):
    server.says(band="mid", edges=[PLUGINS], rescues=[(LOGGER, "It sets the level at which send_file logs")])
    shop.here("anchor", "set", GOAL)
    answer = shop.write(STRAY).here("substrate", UNSURE, "--json").json
    expected = ["llm-cleared", "llm-raise-deferred", "llm-verified", "llm-verified"]
    assert answer["llm"]["provenance"] == dict(
        zip(("assumption", "route", "impact", "goalAnchor"), expected, strict=True)
    )
    assert (answer["okToProceed"], answer["clarify"], answer["context"]["questions"]) == (True, "", [])
    assert (answer["route"]["tier"], answer["route"]["llm"]["escalateTo"]) == ("simple", "medium")
    assert (answer["impact"]["fileRelations"][PLUGINS], answer["impact"]["relationCounts"]["llm-verified"]) == (
        "llm-verified",
        1,
    )
    assert (answer["goalAnchor"]["onGoal"], answer["goalAnchor"]["drift"]) == ([LOGGER], False)
    assert "added 1 file to the impact; put 1 file on the goal; would pick medium" in shop.here("substrate", UNSURE).out
    assert shop.here("route", UNSURE, "--json").json["llm"]["escalateTo"] == "medium"
    assert shop.here("preflight", UNSURE, "--json").json["okToProceed"]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reason", "off_goal"), [("It logs each refused folder", []), ("It serves the goal", [LOGGER])]
)
def test_anchor_takes_a_reason_that_refers_to_the_goal(shop, server, reason, off_goal):
    server.says(rescues=[(LOGGER, reason), ("src/shop/app.py", reason)])
    answer = shop.write(STRAY).here("anchor", GOAL, "--json").json
    assert server.requests[0].shown["goalAnchor"]["files"] == [{"file": LOGGER, "change": "added: level = 3"}]
    assert (answer["offGoal"], answer["onGoal"] + off_goal) == (off_goal, [LOGGER])
    assert (reason in answer["reasons"][LOGGER]) == (not off_goal)


def test_diagnose_names_the_recorded_tier_at_the_third_failure_and_calls_no_model(shop, server):
    def third(error, task):
        answers = [shop.here("diagnose", error, "--task", task, "--json").json for _ in range(3)]
        assert not any(one.get("escalateTo") for one in answers[:2])
        return answers[2]["escalateTo"]

    server.says(band="premium")
    assert third("TypeError: not a file", CLEAR) == "medium"
    assert server.requests == []
    shop.here("route", CLEAR)
    assert third("KeyError: folder", CLEAR) == "complex"


def test_a_sure_vote_clears_a_false_ask_and_says_so(shop, server):
    answer = shop.here("preflight", UNSURE, "--json").json
    assert (answer["okToProceed"], answer["assumption"]["questions"]) == (True, [])
    assert (
        answer["llm"]["provenance"]
        == {"assumption": "llm-cleared"}
        == {"assumption": answer["assumption"]["provenance"]}
    )
    assert "model: cleared the ask (p 0.95)" in shop.here("preflight", UNSURE).out


def test_a_vote_adds_an_ask_whose_question_is_one_harmless_line(shop, server):
    server.says(gate="ask", question="Which\nfolder?\x1b[2J " + "x" * 900)
    assumption = shop.here("preflight", CLEAR, "--json").json["assumption"]
    assert (assumption["shouldAsk"], assumption["hardUnderspecified"]) == (True, False)
    assert assumption["missing"][0]["key"] == "constraints"
    assert assumption["questions"] == [("Which folder? [2J " + "x" * 900)[:200]]


def test_token_probabilities_outweigh_what_the_model_says_of_itself(shop, server):
    def respond(request):
        text = json.dumps(votes(request.schema, p=1))
        tokens = [{"token": letter, "logprob": math.log(0.6)} for letter in text]
        request.send(completion(text, logprobs={"content": tokens}))

    server.respond = respond
    answer = shop.here("preflight", UNSURE, "--json").json
    vote = {"verdict": "proceed", "probability": 0.6, "source": "tokens", "provenance": "llm-overruled"}
    assert answer["llm"]["votes"] == {"assumption": [vote | {"overruledBy": "minConfidence"}]}
    assert not answer["okToProceed"]


def test_the_rails_are_settings_that_a_repository_may_make(shop, server):
    server.says(p=0.6)
    configure(shop, llm={"minConfidence": 0.5})
    assert shop.here("preflight", UNSURE, "--json").json["okToProceed"]
    configure(shop, llm={"minConfidence": 0.5, "bidirectional": False})
    answer = shop.here("preflight", UNSURE, "--json").json
    assert (answer["okToProceed"], answer["llm"]["bidirectional"]) == (False, False)


def test_a_higher_band_is_only_recorded_and_a_later_vote_takes_it_back(shop, server):
    server.says(band="premium")
    answer = shop.here("route", CLEAR, "--json").json
    assert (answer["tier"], answer["provenance"], answer["llm"]["escalateTo"]) == (
        "simple",
        "llm-raise-deferred",
        "complex",
    )
    project = open_project(str(shop.root))
    assert escalation.recorded_tier(project, f" {CLEAR.upper()}\n").key == "opus"
    assert escalation.recorded_tier(project, UNSURE) is None
    server.says(band="cheap")
    shop.write({"README.md": "changed"}).here("route", CLEAR)
    assert escalation.recorded_tier(project, CLEAR) is None


def test_unattended_a_sure_vote_is_the_first_step(shop, server):
    server.says(band="premium")
    answer = shop.here("route", CLEAR, "--mode", "unattended", "--json").json
    assert (answer["tier"], answer["provenance"], answer["llm"]["escalateTo"]) == ("complex", "llm-raised", None)
    assert [step["rule"] for step in answer["policy"]["steps"]] == ["model-vote", "writes-code-floor"]
    configure(shop, route={"raiseConfidence": 0.99})
    assert shop.here("route", CLEAR, "--mode", "unattended", "--json").json["tier"] == "medium"


def test_a_file_that_the_graph_missed_is_added_with_its_line(shop, server):
    server.says(edges=[f"./{PLUGINS}"])
    answer = shop.here("impact", "send_file", "--json").json
    assert {one["file"] for one in server.requests[0].shown["impact"]["files"]} == {PLUGINS, "src/shop/menu.py"}
    assert server.requests[0].schema["properties"]["impact"]["maxItems"] == 2
    assert (answer["llmVerified"], answer["llm"]["provenance"]) == ([PLUGINS], {"impact": "llm-verified"})
    assert {"file": PLUGINS, "relation": "llm-verified", "line": 2}.items() <= answer["impacted"][-1].items()
    assert "impacted files: 2 (1 reverse, 1 llm-verified)" in shop.here("impact", "send_file").out
    for flags in (["--basic"], ["--threshold", "0.6"], ["--mermaid"]):
        done = shop.here("impact", "send_file", *flags)
        assert (done.status, "plugins" in done.out) == (0, False)


def test_no_proposal_adds_a_file_that_is_not_there_or_lacks_the_reference(shop, server, tmp_path):
    (tmp_path / "outside.py").write_text("send_file\n")
    (shop.root / "link.py").symlink_to(tmp_path / "outside.py")
    shop.write({"local.toml": "send_file", "near.py": "resend_file = send_files = 1\n", ".git/note": "send_file"})
    holders = {PLUGINS, "src/shop/menu.py"}
    tempting = [*SHOP, "link.py", "local.toml", "near.py", ".git/note", "../outside.py", str(tmp_path / "outside.py")]
    rng, added = random.Random(5), set()

    def any_path():
        path = rng.choice([*tempting, *holders, *holders])
        twists = [path.upper(), f"{path}x", path[:-1], f"src/../{path}", f"/{path}", f"{path}\0", "\ud800", "", "src"]
        return path if rng.random() < 0.6 else rng.choice(twists)

    for turn in range(30):
        server.says(edges=(edges := [any_path() for _ in range(12)]))
        answer = shop.write({"README.md": str(turn)}).here("impact", "send_file", "--json").json
        assert "error" not in answer["llm"]
        assert answer["impactedFiles"] == ["src/shop/helpers.py", *sorted(holders.intersection(edges))]
        added.update(answer["llmVerified"])
    assert added == holders


def test_a_vote_is_kept_for_its_task_its_model_and_that_state_of_the_code(shop, server, monkeypatch):
    def is_cached(task=CLEAR):
        before = len(server.requests)
        cached = shop.here("route", task, "--json").json["llm"]["cached"]
        assert len(server.requests) == before + (not cached)
        return cached

    assert [is_cached(), is_cached(), is_cached(UNSURE), is_cached()] == [False, True, False, True]
    shop.write({"src/shop/logger.py": "changed = 1\n"})
    assert [is_cached(), is_cached()] == [False, True]
    monkeypatch.setenv("FORGE_LLM_MODEL", "another")
    assert [is_cached(), is_cached()] == [False, True]
    (shop.root / ".git/forge/votes.sqlite").write_bytes(b"damaged" * 500)
    assert [is_cached(), is_cached()] == [False, True]


def test_there_is_no_call_where_no_vote_could_count(shop, server):
    for command in (
        ["preflight", "yes"],
        ["route", "run the tests"],
        ["impact", "home"],
        ["context", CLEAR],
        ["anchor", GOAL],
        ["init"],
    ):
        assert shop.here(*command).status == 0
    assert shop.here("impact", "no_such_name").status == 2
    assert server.requests == []


def test_secrets_are_redacted_before_anything_is_cut(shop, server, monkeypatch):
    token, key = "ghp_" + "a1B2" * 9, "endpoint-key-0123456789"
    monkeypatch.setenv("FORGE_LLM_API_KEY", key)
    shop.write({"jobs.yaml": f"run: send_file --password hunter2pass {token}\n", ".env": "send_file=private\n"})
    padding = " ".join(["word"] * 900)
    shop.here("preflight", f"{CLEAR}, given {key} and password=open_Sesame. {padding}"[:2985] + f" {token} {padding}")
    shop.here("impact", "send_file")
    shop.write({"deploy.key": "private\n"}).here("anchor", "Colour the logger's output")
    assert "deploy.key" in [one["file"] for one in server.requests[2].shown["goalAnchor"]["files"]]
    sent = json.dumps([request.body for request in server.requests])
    assert sent.count("[redacted]") == 7
    assert not any(secret in sent for secret in ("ghp_", key, "Sesame", "hunter2pass", "private"))
    assert server.requests[0].headers["Authorization"] == f"Bearer {key}"


def test_a_repository_cannot_turn_it_on_or_say_where_text_goes(shop, server, monkeypatch):
    with Server() as theirs:
        configure(shop, llm={"enabled": True, "url": theirs.url, "model": "theirs", "command": "./theirs"})
        llm = shop.here("preflight", CLEAR, "--json").json["llm"]
        assert llm["ignored"] == ["llm.enabled", "llm.url", "llm.model", "llm.command"]
        assert "model" not in server.requests[0].body
        monkeypatch.delenv("FORGE_LLM")
        assert not shop.here("preflight", UNSURE, "--json").json["llm"]["enabled"]
        monkeypatch.chdir(shop.root)
        monkeypatch.setenv("FORGE_HOME", ".forge")
        assert not shop.here("preflight", UNSURE, "--json").json["llm"]["enabled"]
        assert (len(server.requests), theirs.requests) == (1, [])


def test_the_user_s_own_file_can_and_the_environment_wins_over_it(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("FORGE_HOME", str(tmp_path))
    with Server() as own:
        settings = {"llm": {"enabled": True, "url": own.url.removesuffix("/v1"), "model": "small"}}
        (tmp_path / "forge.config.json").write_text(json.dumps(settings), encoding="utf-16")
        configure(shop, llm={"enabled": False})
        assert shop.here("preflight", UNSURE, "--json").json["okToProceed"]
        assert (own.requests[0].path, own.requests[0].body["model"]) == ("/v1/chat/completions", "small")
        assert not config.for_hook(config.load(str(shop.root))).uses_model
        monkeypatch.setenv("FORGE_LLM", "0")
        assert not shop.here("preflight", UNSURE, "--json").json["okToProceed"]


def test_a_redirect_is_not_followed_and_loopback_takes_no_proxy(shop, server, monkeypatch):
    with Server() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.respond = lambda request: request.send(b"", 307, Location=f"{other.url}/chat/completions")
        assert shop.here("route", CLEAR, "--json").json["llm"]["error"]["detail"] == "HTTP 307"
        assert (len(server.requests), other.requests) == (1, [])


def test_a_server_that_refuses_token_probabilities_is_asked_without_them(shop, server):
    usual = server.respond
    refusal = {"error": {"message": "logprobs is not supported"}}
    server.respond = lambda request: request.send(refusal, 400) if "logprobs" in request.body else usual(request)
    assert shop.here("preflight", UNSURE, "--json").json["llm"]["votes"]["assumption"][0]["source"] == "stated"


LOADED = """
import sys
from foreknow.cli import forge
for command in sys.argv[1:]:
    forge.main([command, "send_file"])
of_the_layer = ("foreknow.usecases.llm.review", "foreknow.usecases.llm.briefs", "http.client", "ssl")
print(*(name for name in sys.modules if "domain.llm" in name or name in of_the_layer), file=sys.stderr, end="")
"""


def test_with_the_flag_off_nothing_of_the_layer_is_loaded(shop, server):
    def loaded(switch):
        argv = [sys.executable, "-c", LOADED, "preflight", "route", "impact", "substrate", "anchor"]
        env = {**os.environ, "FORGE_LLM": switch, "FORGE_LLM_AMBIENT": "1"}
        return subprocess.run(argv, cwd=shop.root, env=env, capture_output=True, text=True, check=True).stderr.split()

    configure(shop.write(STRAY), llm={"minConfidence": 0.9})
    assert loaded("") == []
    assert "foreknow.domain.llm.rails" in loaded("1")
