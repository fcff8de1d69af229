"""OpenClaw."""

from foreknow.domain.hosts.description import MCP_COMMAND, MCP_SERVER, Host


class OpenClaw(Host):
    name = "openclaw"
    title = "OpenClaw"
    project_markers = (".openclaw",)
    home_markers = (".openclaw",)
    programs = ("openclaw",)

    mcp_file = ".openclaw/mcp.json"
    mcp_key = "mcp.servers"
    manual_step = f"register the server once: openclaw mcp add {MCP_SERVER} --command foreknow --arg {MCP_COMMAND}"


HOST = OpenClaw()
