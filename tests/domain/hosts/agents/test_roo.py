from tests.domain.hosts.agents.driver import SERVER, HostCase, HostTests

CASE = HostCase(
    "roo",
    written={".roo/mcp.json": {"mcpServers": {"forge-cortex": SERVER}}},
    existing={".roo/mcp.json": '{\n  "mcpServers": {}\n}\n'.encode("utf-16")},
)


class TestRoo(HostTests):
    case = CASE
