"""Windsurf, which also goes by the name Devin."""

from foreknow.domain.hosts.description import Host


class Windsurf(Host):
    name = "windsurf"
    title = "Windsurf"
    project_markers = (".windsurf", ".windsurfrules", ".devin")
    home_markers = (".codeium/windsurf", ".windsurf", ".devin")
    programs = ("windsurf", "devin")

    mcp_file = ".devin/mcp_config.json"


HOST = Windsurf()
