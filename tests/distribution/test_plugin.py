"""The Claude Code plugin holds what `forge init` writes. tests/clients runs it in the real client."""

import json

from foreknow import __version__
from tests.support.folders import CHECKOUT

PLUGIN = CHECKOUT / "plugin"


def test_the_plugin_has_the_same_hooks_server_and_rules_as_init(project):
    assert project.forge("sync", "--tools", "claude").status == 0
    for written, shipped in ((".claude/settings.json", "hooks/hooks.json"), (".mcp.json", ".mcp.json")):
        assert (PLUGIN / shipped).read_text() == (project.root / written).read_text()
    _, _, rules = (PLUGIN / "skills/foreknow/SKILL.md").read_text().split("---\n")
    assert f"-->\n{rules}\n<!--" in (project.root / "AGENTS.md").read_text()
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__
