from tests.domain.hosts.agents.driver import HostCase, HostTests

CASE = HostCase(
    "aider",
    written={".aider.conf.yml": {"read": ["AGENTS.md"]}},
    existing={".aider.conf.yml": "# Aider\nauto-commits: false\nread: CONVENTIONS.md  # house style\n"},
)


class TestAider(HostTests):
    case = CASE
