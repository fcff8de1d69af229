from tests.domain.hosts.agents.driver import SERVER, HostCase, HostTests

CASE = HostCase(
    "vscode",
    written={".vscode/mcp.json": {"servers": {"forge-cortex": SERVER}}},
    existing={".vscode/mcp.json": '\ufeff{\r\n  "inputs": [],\r\n  "servers": {\r\n    // none yet\r\n  },\r\n}\r\n'},
)


class TestVsCode(HostTests):
    case = CASE
