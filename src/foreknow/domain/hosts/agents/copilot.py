"""GitHub Copilot: its command-line client, its cloud agent, and the agent of VS Code, which runs the same hooks."""

import os
from typing import TYPE_CHECKING, Any

from foreknow.domain.hosts.description import (
    BASIC_EVENTS,
    COMPACT_EVENT,
    FAILED_TOOL_EVENT,
    HOOK_TIMEOUT,
    SUBAGENT_EVENTS,
    HookObstacle,
    HostWithHooks,
    Payload,
)

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView


class Copilot(HostWithHooks):
    name = "copilot"
    title = "Copilot"
    project_markers = (".github/copilot-instructions.md", ".github/instructions", ".github/hooks", ".github/mcp.json")
    home_markers = (".copilot",)
    programs = ("copilot",)

    mcp_file = ".mcp.json"
    mcp_options = {"deferTools": "never"}  # else the tools hide behind a search
    mcp_allows_comments = False
    manual_step = "trust this folder when it asks; until then it skips hooks and servers in silence"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)

    hooks_file = ".github/hooks/foreknow.json"
    hooks_header = {"version": 1}
    groups_handlers = False
    hook_events = BASIC_EVENTS | FAILED_TOOL_EVENT | SUBAGENT_EVENTS | COMPACT_EVENT
    session_keys = ("parent_agent_id", "session_id")  # a subagent has a session id of its own

    def handler(self) -> dict[str, Any]:
        return {
            "type": "command",
            "bash": self.hook_command(),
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

    def event_name(self, payload: Payload) -> str:
        """The command-line client names every event but a subagent's start."""
        return super().event_name(payload) or "SubagentStart" * ("agentName" in payload)

    def must_stop(self, payload: Payload) -> bool:
        """A subagent fires Stop and then SubagentStop. Only the second can send it back."""
        return super().must_stop(payload) or bool(self.subagent_id(payload) and self.event_name(payload) == "Stop")

    # The command-line client reads a reply's top level. VS Code reads that on a prompt, and else `hookSpecificOutput`.

    def add_context(self, event_name: str, text: str) -> Payload:
        return _for_any_client(event_name, {"additionalContext": text})

    def refuse_prompt(self, text: str) -> Payload:
        """Only VS Code lets a hook refuse a prompt. Elsewhere the agent is told why it would have been refused."""
        return {"additionalContext": text} | ({} if _is_cli() else super().refuse_prompt(text))

    def block_stop(self, event_name: str, text: str) -> Payload:
        return _for_any_client(event_name, super().block_stop(event_name, text))


def _is_cli() -> bool:
    return os.environ.get("COPILOT_CLI") == "1"


def _for_any_client(event_name: str, reply: Payload) -> Payload:
    return reply if _is_cli() else reply | {"hookSpecificOutput": {"hookEventName": event_name, **reply}}


HOST = Copilot()
