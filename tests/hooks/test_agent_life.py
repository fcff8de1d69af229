"""What a long session brings: failed commands, other shells, work in flight, compaction and subagents."""

import pytest

from tests.support.hook_runs import AUTH, FILES, VAGUE, WIDE, Agent

RENAMED = {"src/auth.js": AUTH.replace("verifyToken", "checkToken")}
CLOCK = {"src/clock.js": FILES["src/clock.js"].replace("1", "2")}


@pytest.fixture
def agent(project):
    project.commit(FILES)
    return Agent(project).start()


def ran(agent, command, tool="Bash", event="PostToolUse", **more):
    return agent.fire(event, tool_name=tool, tool_input={"command": command}, **more).text


def test_a_command_that_failed_may_have_edited(agent):
    agent.project.write(RENAMED)
    command = "sed -i s/verifyToken/checkToken/ src/auth.js && npm test"
    assert "`src/login.js:1`" in ran(agent, command, event="PostToolUseFailure", error="Exit code 1")


@pytest.mark.parametrize(
    "command",
    [
        r"Remove-Item -Force .\src\auth.js",
        "Set-Location src; ri -LiteralPath 'auth.js'",
        r"Push-Location test; Pop-Location; Move-Item -Path:src\auth.js -Destination attic.txt",
        r"Rename-Item src\auth.js auth.txt",
        r'cd /d src && del /q "auth.js"',
    ],
)
def test_a_removal_in_the_words_of_powershell_or_cmd_names_the_broken_importers(agent, command):
    agent.project.write({"src/auth.js": None})
    assert ran(agent, "Get-ChildItem src", "PowerShell") == ""
    assert "`src/login.js:1`" in ran(agent, command, "PowerShell")


@pytest.mark.parametrize(
    ("task", "waits"),
    [
        ({"type": "subagent", "status": "running"}, True),
        ({"type": "shell", "status": "running", "command": "npm test"}, True),
        ({"type": "subagent", "status": "completed"}, False),
        ({"type": "shell", "status": "running", "command": "npm run dev"}, False),
        ({"type": "shell", "status": "running", "command": "npm test -- --watch"}, False),
        ({"type": "monitor", "status": "running"}, False),
        ("nonsense", False),
    ],
)
def test_the_gate_waits_for_work_that_will_end_and_speaks_at_the_real_stop(agent, task, waits):
    agent.edit(CLOCK)
    early, last = agent.fire("Stop", background_tasks=[task]).text, agent.stop()
    assert (bool(early), bool(last)) == (not waits, waits)


def test_what_was_said_is_said_again_after_compaction(agent):
    assert "src/login.js" in agent.prompt(WIDE).text and agent.prompt(WIDE).text == ""
    assert agent.edit(RENAMED) and agent.edit(RENAMED) == ""
    assert agent.fire("SessionStart", source="resume").text == ""
    assert "src/login.js" in agent.fire("SessionStart", source="compact").text
    assert "`src/login.js:1`" in agent.edit(RENAMED)


def test_where_no_start_follows_a_compaction_the_next_prompt_hears_the_notes_again(agent):
    assert agent.prompt(VAGUE).text and agent.prompt(VAGUE).text == ""
    assert agent.fire("PreCompact").text == ""
    assert agent.prompt(VAGUE).text


def test_each_subagent_hears_the_last_advisory_once(agent):
    assert agent.fire("SubagentStart", agent_id="early").text == ""
    agent.prompt(WIDE)
    heard = ["src/login.js" in agent.fire("SubagentStart", agent_id=name).text for name in ("a", "a", "b")]
    assert heard == [True, False, True]


def test_a_subagent_answers_for_its_own_edits_and_the_main_agent_for_all(agent):
    agent.edit(CLOCK)
    agent.project.write(RENAMED)
    assert "`src/login.js:1`" in ran(agent, "sed -i s/verify/check/ src/auth.js", agent_id="editor")
    assert agent.fire("SubagentStop", agent_id="reader").text == agent.fire("SubagentStop").text == ""
    said = agent.fire("SubagentStop", agent_id="editor").text
    assert "`src/login.js:1`" in said and "clock.js" not in said
    assert agent.fire("SubagentStop", agent_id="editor").text == ""
    assert "`src/login.js:1`" in (last := agent.stop()) and "clock.js" in last


def test_a_subagent_is_not_sent_back_for_a_caller_that_another_agent_is_editing(agent):
    agent.project.write(RENAMED)
    ran(agent, "sed -i s/verify/check/ src/auth.js", agent_id="editor")
    agent.edit({"src/login.js": FILES["src/login.js"] + "export const more = 1;\n"})
    said = agent.fire("SubagentStop", agent_id="editor").text
    assert "`src/session.js:1`" in said and "src/login.js" not in said
