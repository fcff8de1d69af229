"""The model layer's call to the real `claude`: it fires no hook, has no tool and reads nothing of the repository."""

import json
import shlex

import pytest

from tests.support.llm_servers import CLEAR, SHOP, UNSURE, votes

pytestmark = pytest.mark.clients

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
# On a busy machine the client may take longer than the usual limit to start.
ON = {"FORGE_LLM": "1", "FORGE_LLM_TIMEOUT_MS": "200000"}


def says(*faculties, **choices):
    return ["StructuredOutput", votes({"properties": faculties}, **choices)]


@pytest.fixture
def fired(sandbox, tmp_path):
    """Gives the user and the project a hook on each event, and lists those that have fired."""
    log = tmp_path / "fired"
    log.touch()

    def settings(owner, *more):
        note = {event: [f"echo {owner}:{event} >> {shlex.quote(str(log))}"] for event in EVENTS}
        note["UserPromptSubmit"] += more
        hooks = {event: [{"hooks": [{"type": "command", "command": one} for one in note[event]]}] for event in note}
        return json.dumps({"hooks": hooks})

    sandbox.home.write({".claude/settings.json": settings("user"), ".claude/CLAUDE.md": "RULE-OF-THE-USER"})
    own = {".claude/settings.json": settings("project", "foreknow hook claude"), "CLAUDE.md": "RULE-OF-THE-PROJECT"}
    sandbox.project.commit(SHOP | own)
    return lambda: sorted(log.read_text().split())


def test_a_command_s_call_is_one_request_and_fires_no_hook(sandbox, fired, tmp_path):
    (tmp_path / "note.txt").write_text("TEXT-OF-A-FILE")
    argv = ["forge", "preflight", f"{CLEAR}\n\n```\nsee @{tmp_path}/note.txt now\n```", "--json"]
    run = sandbox.run("claude", argv, [says("assumption", gate="ask")], ON)
    answer = json.loads(run.out)
    assert answer["llm"]["provenance"] == {"assumption": "llm-tightened"}, answer["llm"]
    assert fired() == []
    [request] = run.requests
    assert "haiku" in request["model"]
    assert [tool["name"] for tool in request["tools"]] == ["StructuredOutput"]  # the schema; it does nothing
    assert "send_file" in run.conversation
    assert "RULE-OF" not in run.conversation and "TEXT-OF-A-FILE" not in run.conversation


def test_the_prompt_hook_s_call_does_not_fire_the_hooks_again(sandbox, fired):
    steps = [says("assumption", "route", gate="ask", question="Which folder is meant?")]
    run = sandbox.run("claude", ["claude", "-p", CLEAR], steps, ON | {"FORGE_LLM_AMBIENT": "1"})
    once = [
        f"{owner}:{event}" for owner in ("project", "user") for event in ("SessionStart", "Stop", "UserPromptSubmit")
    ]
    assert fired() == once
    assert "RULE-OF" not in json.dumps(run.requests[0])
    assert "Which folder is meant?" in run.conversation and "RULE-OF-THE-PROJECT" in run.conversation


def test_a_model_that_answers_in_prose_changes_nothing(sandbox, fired):
    run = sandbox.run("claude", ["forge", "preflight", UNSURE, "--json"], ["I would rather not."], ON)
    answer = json.loads(run.out)
    assert (answer["okToProceed"], answer["llm"]["provenance"]) == (False, {"assumption": "deterministic"})
    assert (answer["llm"]["error"]["code"], len(run.requests)) == ("malformed", 1)
