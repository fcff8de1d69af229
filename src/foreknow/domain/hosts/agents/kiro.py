"""Kiro."""

from typing import Any

from foreknow.domain.hosts.description import HOOK_TIMEOUT, HostWithHooks


class Kiro(HostWithHooks):
    name = "kiro"
    title = "Kiro"
    project_markers = (".kiro",)
    home_markers = (".kiro",)
    programs = ("kiro", "kiro-cli")

    mcp_file = ".kiro/settings/mcp.json"

    hooks_file = ".kiro/hooks/foreknow.json"
    windows_command = "foreknow hook {}"  # for cmd and PowerShell alike
    hooks_header = {"version": "v1"}
    can_refuse_prompt = False  # that takes a failing status, which a broken installation would give too
    can_block_stop = False
    # Its editor and its command-line client name their tools differently, so the hook has no matcher.
    path_keys = (*HostWithHooks.path_keys, "targetFile")
    write_tool_words = (*HostWithHooks.write_tool_words, "append")
    shell_tools = ("shell", "execute_bash", "execute_pwsh", "execute_cmd")

    def hook_entry(self, event_name: str) -> tuple[list[str], dict[str, Any]]:
        """All events share one list."""
        action = {"type": "command", "command": self.hook_command()}
        return [], {"name": f"foreknow {event_name}", "trigger": event_name, "action": action, "timeout": HOOK_TIMEOUT}

    def add_context(self, event_name: str, text: str) -> str:
        return text


HOST = Kiro()
