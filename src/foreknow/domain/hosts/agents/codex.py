"""OpenAI's Codex."""

import os
from typing import TYPE_CHECKING, Any

from foreknow.domain.hosts.description import BASIC_EVENTS, HOOK_TIMEOUT, SUBAGENT_EVENTS, HookObstacle, HostWithHooks

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView


class Codex(HostWithHooks):
    name = "codex"
    title = "Codex"
    project_markers = (".codex",)
    home_markers = (".codex",)
    programs = ("codex",)

    mcp_file = ".codex/config.toml"
    mcp_key = "mcp_servers"
    mcp_options = {"omit_tools_from": ["deferred"]}  # else the tools hide behind a search
    manual_step = "trust this project and approve each hook; until then it skips them in silence"
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")

    hooks_file = ".codex/hooks.json"
    hook_events = BASIC_EVENTS | SUBAGENT_EVENTS
    edit_matcher = "Edit|Write|Bash"

    def rules_copies(self, project: "ProjectView") -> list[str]:
        return project.existing(["AGENTS.override.md"])

    def handler(self) -> dict[str, Any]:
        return {
            "type": "command",
            "command": self.hook_command(),
            "commandWindows": "foreknow hook codex",  # for cmd and PowerShell alike; neither blocks if it is absent
            "timeout": HOOK_TIMEOUT,
        }

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        config = os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "config.toml")
        if not project.user_setting(config):  # it has never run on this machine
            return None
        approved = project.user_setting(config, "hooks.state")
        # Each key is the path of a hooks file, followed by the place of one hook in it.
        folder = os.path.join(project.root, ".codex", "")
        if isinstance(approved, dict) and any(key.startswith(folder) for key in approved):
            return None
        return HookObstacle(
            "Codex skips the hooks until they are approved", "start `codex` here and approve them", False
        )


HOST = Codex()
