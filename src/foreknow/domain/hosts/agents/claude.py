"""Claude Code."""

import os
from typing import TYPE_CHECKING

from foreknow.domain.hosts.description import (
    BASIC_EVENTS,
    FAILED_TOOL_EVENT,
    MCP_SERVER,
    SH_OR_POWERSHELL_COMMAND,
    SUBAGENT_EVENTS,
    HookObstacle,
    HostWithHooks,
    Payload,
    hooks_switched_off,
)

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView


class Claude(HostWithHooks):
    name = "claude"
    title = "Claude Code"
    project_markers = ("CLAUDE.md", "CLAUDE.local.md", ".claude")
    home_markers = (".claude", ".claude.json")
    programs = ("claude",)

    rules_import_file = "CLAUDE.md"
    mcp_file = ".mcp.json"
    mcp_allows_comments = False
    mcp_file_is_marker = True  # Copilot shares the file, so our own entry in it proves nothing
    manual_step = f"approve the {MCP_SERVER} server when it asks"
    session_variables = ("CLAUDE_CODE_SESSION_ID",)

    hooks_file = ".claude/settings.json"
    hook_events = BASIC_EVENTS | FAILED_TOOL_EVENT | SUBAGENT_EVENTS
    edit_matcher = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell"
    # On Windows without Git Bash, hooks go to PowerShell. A handler with `args` needs no shell, but shows a teammate
    # without foreknow an error at every event.
    command = SH_OR_POWERSHELL_COMMAND

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        return hooks_switched_off(project, [".claude/settings.local.json", self.hooks_file], "disableAllHooks", True)

    def real_caller(self, payload: Payload) -> str:
        """Other tools run these hooks too. Only the first hook to fire replies, so it must use the caller's format."""
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        session = payload.get("session_id")
        # Checked first, since a Claude Code that was started from another tool's shell inherits that tool's variables.
        if os.environ.get("CLAUDE_CODE_SESSION_ID", "") == session:
            return self.name
        if session and os.environ.get("GEMINI_SESSION_ID") == session:
            return "gemini"
        if os.environ.get("DEVIN_PROJECT_DIR"):
            return "windsurf"
        # VS Code sets no variable, but like Copilot's CLI it sends the time.
        return "copilot" if os.environ.get("COPILOT_CLI") == "1" or "timestamp" in payload else self.name

    def user_prompt(self, payload: Payload) -> str:
        prompt = super().user_prompt(payload)
        return "" if prompt.lstrip().startswith("<task-notification>") else prompt


HOST = Claude()
