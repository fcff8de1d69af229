from tests.domain.hosts.agents.driver import SERVER, HostCase, HostTests

CASE = HostCase(
    "windsurf",
    written={".devin/mcp_config.json": {"mcpServers": {"forge-cortex": SERVER}}},
    existing={".devin/mcp_config.json": ""},
)


class TestWindsurf(HostTests):
    case = CASE
