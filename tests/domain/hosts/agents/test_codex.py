from pathlib import Path

from foreknow.domain.hosts import agents
from foreknow.domain.hosts.project_view import ProjectView
from tests.domain.hosts.agents.driver import SERVER, HookTests, HostCase, nested_context, recorded

CASE = HostCase(
    "codex",
    written={
        ".codex/config.toml": {"mcp_servers": {"forge-cortex": SERVER | {"omit_tools_from": ["deferred"]}}},
        ".codex/hooks.json": "foreknow hook codex",
    },
    existing={
        ".codex/config.toml": """\
# Shared by the team.
model = "large"   # not the default

[mcp_servers.docs]
command = 'docs-mcp'

[sandbox_workspace_write]
network_access = false""",
        ".codex/hooks.json": '{"hooks": {}}\n',
    },
    payloads=recorded("codex"),
    advisory=nested_context("UserPromptSubmit"),
)


class TestCodex(HookTests):
    case = CASE

    def test_hooks_that_are_not_approved_are_an_obstacle(self, project):
        codex, view, config = agents.load("codex"), ProjectView(str(project.root)), Path.home() / ".codex/config.toml"
        assert codex.hook_obstacle(view) is None
        config.parent.mkdir()
        config.write_text('model = "large"\n')
        assert "approve" in codex.hook_obstacle(view).fix
        config.write_text(f"[hooks.state.'{project.root / '.codex/hooks.json'}:stop:0:0']\n")
        assert codex.hook_obstacle(view) is None

    def test_the_users_own_choice_of_hidden_tools_stays(self, project):
        project.forge("sync", "--tools", "codex")
        config = project.root / ".codex/config.toml"
        config.write_text(mine := config.read_text().replace('["deferred"]', "[]"))
        assert project.forge("sync", "--json").json["changed"] == [] and config.read_text() == mine
