"""Google's Gemini CLI."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from foreknow.base.errors import ForeknowError
from foreknow.domain.hosts.description import (
    EDIT,
    HOOK_TIMEOUT,
    PROMPT,
    RULES_FILE,
    SH_OR_POWERSHELL_COMMAND,
    START,
    STOP,
    HookObstacle,
    HostWithHooks,
    Payload,
    hooks_switched_off,
)

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView

_SETTINGS = ".gemini/settings.json"


class Gemini(HostWithHooks):
    name = "gemini"
    title = "Gemini CLI"
    project_markers = ("GEMINI.md", ".gemini")
    home_markers = (".gemini",)
    programs = ("gemini",)

    follows_imports_in = ("GEMINI.md",)
    possible_rules_copies = ("GEMINI.md",)
    mcp_file = _SETTINGS
    manual_step = "trust this folder when it asks"
    session_variables = ("GEMINI_SESSION_ID",)

    hooks_file = _SETTINGS
    hooks_allow_comments = True
    hook_events = {"SessionStart": START, "BeforeAgent": PROMPT, "AfterTool": EDIT, "AfterAgent": STOP}
    command = SH_OR_POWERSHELL_COMMAND
    edit_matcher = "write_file|replace|run_shell_command"
    shell_tools = ("run_shell_command",)

    def rules_copies(self, project: "ProjectView") -> list[str]:
        """GEMINI.md, unless the setting `context.fileName` names other files."""
        setting = None
        with suppress(ForeknowError):
            setting = project.json_value(_SETTINGS, "context.fileName")
        names = [name for name in (setting if isinstance(setting, list) else [setting]) if isinstance(name, str)]
        if RULES_FILE in names:
            return []
        text_files = [name for name in names if name.lower().endswith((".md", ".txt")) and name.isprintable()]
        return text_files[:1] or ["GEMINI.md"]

    def handler(self) -> dict[str, Any]:
        milliseconds = HOOK_TIMEOUT * 1000
        return {"name": "foreknow", "type": "command", "command": self.hook_command(), "timeout": milliseconds}

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        return hooks_switched_off(project, [_SETTINGS], "hooksConfig.enabled", False)

    def user_prompt(self, payload: Payload) -> str:
        """Gemini puts the output of the start hooks before the prompt."""
        prompt = super().user_prompt(payload)
        while prompt.lstrip().startswith("<hook_context>") and "</hook_context>" in prompt:
            prompt = prompt.partition("</hook_context>")[2]
        return prompt


HOST = Gemini()
