"""Visual Studio Code."""

from foreknow.domain.hosts.description import Host


class VsCode(Host):
    name = "vscode"
    title = "VS Code"
    project_markers = (".vscode",)
    home_markers = (".vscode", ".vscode-server")
    programs = ("code",)

    mcp_file = ".vscode/mcp.json"
    mcp_key = "servers"


HOST = VsCode()
