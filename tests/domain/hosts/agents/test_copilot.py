import json
from pathlib import Path

import pytest

from foreknow.domain.hosts import agents
from foreknow.domain.hosts.project_view import ProjectView
from foreknow.hooks import events
from tests.domain.hosts.agents.driver import (
    BLOCK,
    SERVER,
    TEXT,
    HookTests,
    HostCase,
    recorded,
    replay,
    text_in,
)

CASE = HostCase(
    "copilot",
    written={
        ".mcp.json": {"mcpServers": {"forge-cortex": SERVER | {"deferTools": "never"}}},
        ".github/hooks/foreknow.json": "foreknow hook copilot",
    },
    existing={
        ".github/copilot-instructions.md": "Write tests first.\n",
        ".github/hooks/audit.json": '{"version": 1, "hooks": {}}\n',
    },
    untouched=(".github/copilot-instructions.md", ".github/hooks/audit.json"),
    payloads=recorded("copilot"),
    advisory={"additionalContext": TEXT},
    finding={"additionalContext": TEXT},
    refusal={"additionalContext": TEXT},
    env={"COPILOT_CLI": "1"},
)


class TestCopilot(HookTests):
    case = CASE

    def test_it_runs_claudes_hook_too_and_hears_each_answer_once_in_its_own_form(self, project):
        advisory, sent_back = replay(project, CASE, ["claude", "copilot"])
        assert text_in(advisory, CASE.advisory) and text_in(sent_back, CASE.sent_back)

    @pytest.mark.parametrize("hook_name", ["copilot", "claude"])
    def test_vs_code_finds_each_reply_where_it_looks(self, project, hook_name):
        advisory, sent_back = replay(project, CASE._replace(env=None), [hook_name])
        assert advisory["additionalContext"] == advisory["hookSpecificOutput"]["additionalContext"]
        assert text_in(sent_back["hookSpecificOutput"], {"hookEventName": "Stop", **BLOCK})

    def test_only_vs_code_refuses_a_prompt(self, monkeypatch):
        assert agents.load("copilot").refuse_prompt("why")["decision"] == "block"
        monkeypatch.setenv("COPILOT_CLI", "1")
        assert "decision" not in agents.load("copilot").refuse_prompt("why")

    def test_each_file_of_vs_codes_multiple_replacement_is_an_edit(self):
        edits = {"replacements": [{"filePath": path, "oldString": "a"} for path in ("a.py", "b.py", "a.py")]}
        payload = {"hook_event_name": "PostToolUse", "tool_name": "multi_replace_string_in_file", "tool_input": edits}
        assert events.read(payload, agents.load("copilot")).files == ("a.py", "b.py")

    def test_a_subagent_starts_without_an_events_name_and_is_gated_at_its_second_stop(self):
        about = {"session_id": "own", "agent_id": "own", "parent_agent_id": "main"}
        names = [{"agentName": "general"}, {"hook_event_name": "Stop"}, {"hook_event_name": "SubagentStop"}]
        read = [events.read(about | name, agents.load("copilot")) for name in names]
        assert [event.kind for event in read] == ["start", "", "stop"]
        assert {(event.session, event.subagent) for event in read} == {("main", "own")}

    def test_a_folder_that_is_not_trusted_is_an_obstacle(self, project):
        copilot, view = agents.load("copilot"), ProjectView(str(project.root))
        assert copilot.hook_obstacle(view) is None
        (config := Path.home() / ".copilot/config.json").parent.mkdir()
        config.write_text("{}")
        assert "trust" in copilot.hook_obstacle(view).fix
        config.write_text(json.dumps({"trustedFolders": [str(project.root.parent)]}))
        assert copilot.hook_obstacle(view) is None
