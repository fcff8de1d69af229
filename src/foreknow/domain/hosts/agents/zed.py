"""Zed. It reads only one rules file: the first of a fixed list that exists."""

from typing import TYPE_CHECKING

from foreknow.domain.hosts.description import RULES_FILE, Host

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView

_BEFORE_AGENTS_MD = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
)
_AFTER_AGENTS_MD = ("CLAUDE.md", "GEMINI.md")


class Zed(Host):
    name = "zed"
    title = "Zed"
    project_markers = (".zed",)
    home_markers = (".config/zed",)
    programs = ("zed", "zeditor")

    possible_rules_copies = _BEFORE_AGENTS_MD
    mcp_file = ".zed/settings.json"
    mcp_key = "context_servers"

    def rules_copies(self, project: "ProjectView") -> list[str]:
        return project.existing(_BEFORE_AGENTS_MD)[:1]

    def setup_warning(self, project: "ProjectView") -> str:
        """Names the user's rules file that Zed stops reading once AGENTS.md exists only for our block."""
        if project.existing(_BEFORE_AGENTS_MD) or project.has_user_text(RULES_FILE):
            return ""
        hidden = next(filter(project.has_user_text, _AFTER_AGENTS_MD), "")
        return f"it reads one rules file, which is now {RULES_FILE}; name {hidden} there to keep it" if hidden else ""


HOST = Zed()
