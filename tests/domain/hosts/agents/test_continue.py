from tests.domain.hosts.agents.driver import RULES, SERVER, HostCase, HostTests

CASE = HostCase(
    "continue",
    written={
        ".continue/rules/00-forge.md": RULES,
        ".continue/mcpServers/forge-cortex.yaml": {
            "name": "forge-cortex",
            "version": "1.0.0",
            "schema": "v1",
            "mcpServers": [{"name": "forge-cortex", **SERVER}],
        },
    },
    existing={".continue/rules/style.md": "Keep functions short.\n"},
    untouched=(".continue/rules/style.md",),
)


class TestContinue(HostTests):
    case = CASE
