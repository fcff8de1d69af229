"""GitHub Copilot."""

import os
from typing import TYPE_CHECKING, Any

from foreknow.domain.hosts.description import HOOK_TIMEOUT, HookObstacle, HostWithHooks, Payload

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView


class Copilot(HostWithHooks):
    name = "copilot"
    title = "Copilot"
    project_markers = (".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/mcp.json")
    home_markers = (".copilot",)
    programs = ("copilot",)

    mcp_file = ".mcp.json"
    mcp_allows_comments = False
    manual_step = "trust this folder when it asks; until then it skips hooks and servers in silence"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)

    hooks_file = ".github/hooks/foreknow.json"
    groups_handlers = False
    command_key = "bash"

    def handler(self) -> dict[str, Any]:
        return {
            "type": "command",
            "bash": self.posix_command,
            "powershell": "if (Get-Command foreknow -ErrorAction SilentlyContinue) { foreknow hook copilot }; exit 0",
            "timeoutSec": HOOK_TIMEOUT,
        }

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        config = os.path.join(os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot"), "config.json")
        if project.user_setting(config) is None:  # it has never run on this machine
            return None
        trusted = project.user_setting(config, "trustedFolders")
        if isinstance(trusted, list) and any(
            isinstance(folder, str) and project.is_under(folder) for folder in trusted
        ):
            return None
        detail = "Copilot skips hooks and servers in a folder that it does not trust"
        return HookObstacle(detail, "start `copilot` here and trust it", False)

    def add_context(self, event_name: str, text: str) -> Payload:
        return {"additionalContext": text}

    def refuse_prompt(self, text: str) -> Payload:
        """No hook can refuse a prompt in Copilot, so the agent is told why it would have been refused."""
        return self.add_context(self.prompt_event, text)


HOST = Copilot()
