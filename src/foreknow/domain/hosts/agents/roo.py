"""Roo Code."""

from foreknow.domain.hosts.description import Host


class Roo(Host):
    name = "roo"
    title = "Roo Code"
    project_markers = (".roo", ".roorules", ".roomodes")
    home_markers = (".roo",)

    mcp_file = ".roo/mcp.json"
    mcp_allows_comments = False


HOST = Roo()
