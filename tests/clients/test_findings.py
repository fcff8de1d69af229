"""A finding reaches the model after an edit, in each real client and in its subagents."""

import pytest

from tests.clients.model import MAIN_TASK
from tests.clients.scripts import ADVISORY, COMMANDS, DELEGATING, GATE, running, set_up

pytestmark = pytest.mark.clients

RENAME = "sed -i s/verify_token/check_token/ src/auth.py"
FINDING = "foreknow: after the edit"


def places_after(mark, turn):
    assert turn.count(mark) == 1
    return turn.partition(mark)[2]


@pytest.mark.parametrize("client", COMMANDS)
def test_the_model_hears_of_the_caller_that_a_command_broke_though_the_command_failed(project, sandbox, client):
    set_up(project, client)
    command = RENAME if client == "droid" else f"{RENAME} && false"  # Droid has no event for a failed command
    run = sandbox.run(client, [*COMMANDS[client], MAIN_TASK], [running(client, command)])
    assert run.status == 0, run.err
    assert FINDING not in run.turns[0] and "`src/login.py:1`" in places_after(FINDING, run.turns[1])


@pytest.mark.parametrize("client", DELEGATING)
def test_a_subagent_hears_the_advisory_the_finding_and_the_gate(project, sandbox, client):
    set_up(project, client)
    # In Gemini and Cline, only the hook after a tool reaches a subagent.
    has_all_hooks = client not in ("gemini", "cline")
    ending = ("complete_task", {"result": {"response": "Done."}}) if client == "gemini" else "Done."
    steps = [running(client, RENAME), *[ending] * (1 + has_all_hooks)]
    run = sandbox.run(client, [*COMMANDS[client], MAIN_TASK], DELEGATING[client], subagent_steps=steps)
    assert (run.status, len(turns := run.subagent_turns)) == (0, len(steps)), run.err
    assert "`src/login.py:1`" in places_after(FINDING, turns[1])
    if has_all_hooks:
        assert "`src/login.py:1`" in places_after(ADVISORY, turns[0])
        assert GATE not in turns[1] and "`src/login.py:1`" in turns[2].partition(GATE)[2]


def test_claude_code_hears_the_advisory_again_after_compaction(project, sandbox):
    set_up(project, "claude")
    assert ADVISORY in sandbox.run("claude", [*COMMANDS["claude"], MAIN_TASK]).conversation
    assert sandbox.run("claude", [*COMMANDS["claude"], "/compact", "--continue"]).status == 0
    run = sandbox.run("claude", [*COMMANDS["claude"], "continue", "--continue"])
    assert "on the user's last task" in places_after(ADVISORY, run.conversation)
