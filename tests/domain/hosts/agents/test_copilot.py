import json
from pathlib import Path

from foreknow.domain.hosts import agents
from foreknow.domain.hosts.project_view import ProjectView
from tests.domain.hosts.agents.driver import (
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
        ".mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".github/hooks/foreknow.json": "foreknow hook copilot",
    },
    existing={
        ".github/copilot-instructions.md": "Write tests first.\n",
        ".github/hooks/audit.json": '{"version": 1, "hooks": {}}\n',
    },
    untouched=(".github/copilot-instructions.md", ".github/hooks/audit.json"),
    payloads=recorded("copilot"),
    advisory={"additionalContext": TEXT},
    refusal={"additionalContext": TEXT},
)


class TestCopilot(HookTests):
    case = CASE

    def test_it_runs_claudes_hook_too_and_hears_each_answer_once_in_its_own_form(self, project):
        advisory, sent_back = replay(project, CASE, ["claude", "copilot"], {"COPILOT_CLI": "1"})
        assert text_in(advisory, CASE.advisory) and text_in(sent_back, CASE.sent_back)

    def test_a_folder_that_is_not_trusted_is_an_obstacle(self, project):
        copilot, view = agents.load("copilot"), ProjectView(str(project.root))
        assert copilot.hook_obstacle(view) is None
        (config := Path.home() / ".copilot/config.json").parent.mkdir()
        config.write_text("{}")
        assert "trust" in copilot.hook_obstacle(view).fix
        config.write_text(json.dumps({"trustedFolders": [str(project.root.parent)]}))
        assert copilot.hook_obstacle(view) is None
