from tests.domain.hosts.agents.driver import SERVER, HostCase, HostTests

CASE = HostCase(
    "zed",
    written={".zed/settings.json": {"context_servers": {"forge-cortex": SERVER}}},
    existing={
        ".zed/settings.json": '// Folder-specific settings\n{\n  "tab_size": 2,\n  "languages": {"Go": {},},\n}\n'
    },
)


class TestZed(HostTests):
    case = CASE

    def test_the_user_is_told_of_a_rules_file_that_it_stops_reading(self, project):
        steps = project.write({"CLAUDE.md": "Mine.\n"}).forge("sync", "--tools", "zed", "--json").json["steps"]
        assert [step["subject"] for step in steps] == ["Zed"] and "name CLAUDE.md there" in steps[0]["detail"]
