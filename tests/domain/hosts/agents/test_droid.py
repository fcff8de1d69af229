import json

import pytest

from tests.domain.hosts.agents.driver import SERVER, HookTests, HostCase, recorded
from tests.support.host_configs import snapshot

THEIRS = {"Stop": [{"hooks": [{"type": "command", "command": "./audit.sh"}]}]}
CASE = HostCase(
    "droid",
    written={
        ".factory/mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".factory/hooks.json": "foreknow hook droid",
    },
    existing={
        ".factory/mcp.json": '{\r\n  "mcpServers": {\r\n    "db": {"type": "stdio", "command": "db-mcp"}\r\n  }\r\n}',
        ".factory/hooks.json": json.dumps(THEIRS, indent=4),
    },
    payloads=recorded("droid"),  # `droid exec` fires no event for the prompt
    refusal=None,
)


class TestDroid(HookTests):
    case = CASE

    @pytest.mark.parametrize(
        ("path", "content"), [(".factory/settings.json", {"hooks": THEIRS}), (".factory/hooks/hooks.json", THEIRS)]
    )
    def test_ours_join_the_users_hooks_which_a_new_file_would_switch_off(self, project, path, content):
        before = snapshot(project.write({path: json.dumps(content)}).root)
        assert set(project.forge("sync", "--json").json["changed"]) == {"AGENTS.md", ".factory/mcp.json", path}
        assert "foreknow hook droid" in (project.root / path).read_text()
        assert project.forge("init", "--remove").status == 0 and snapshot(project.root) == before
