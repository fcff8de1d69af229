"""Continue. Its name is a Python keyword, so this module can be imported only through `agents.load`."""

from typing import TYPE_CHECKING

from foreknow.domain.hosts.description import MCP_COMMAND, MCP_SERVER, Host

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView


class Continue(Host):
    name = "continue"
    title = "Continue"
    project_markers = (".continue", ".continuerules")
    home_markers = (".continue",)

    mcp_file = f".continue/mcpServers/{MCP_SERVER}.yaml"
    mcp_file_content = f"""\
name: {MCP_SERVER}
version: 1.0.0
schema: v1
mcpServers:
  - name: {MCP_SERVER}
    command: foreknow
    args: [{MCP_COMMAND}]
"""

    def rules_copies(self, project: "ProjectView") -> list[str]:
        return [".continue/rules/00-forge.md"]


HOST = Continue()
