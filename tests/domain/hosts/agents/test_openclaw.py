from tests.domain.hosts.agents.driver import SERVER, HostCase, HostTests

CASE = HostCase(
    "openclaw",
    written={".openclaw/mcp.json": {"mcp": {"servers": {"forge-cortex": SERVER}}}},
    existing={".openclaw/mcp.json": "{}"},
)


class TestOpenClaw(HostTests):
    case = CASE
