"""`forge init` and `forge sync`: local, additive and reversible."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from foreknow.domain.hosts.editing import jsonc
from tests.domain.hosts.agents.driver import all_cases
from tests.support.histories import named, record
from tests.support.host_configs import hide_coding_tools, snapshot
from tests.support.projects import Project

SERVER = {"command": "foreknow", "args": ["cortex-mcp"]}
EXISTING = {"AGENTS.md": "# Working here\n\nRun `make check`. Prices are in €."}
EXISTING |= {path: content for case in all_cases() for path, content in case.existing.items()}
STEPS = ("forge substrate --json", "forge verify", "forgot check --json")


@pytest.fixture(autouse=True)
def without_us(tmp_path, monkeypatch):
    return hide_coding_tools(tmp_path, monkeypatch)


def text(project, path):
    return (project.root / path).read_text("utf-8-sig")


def settings(project, path):
    return jsonc.parse(text(project, path)).value


def test_every_tool_gets_its_rules_and_server_and_nothing_more(project):
    done = project.forge("init", "--tools", "all")
    assert done.status == 0
    assert "openclaw mcp add forge-cortex --command foreknow --arg cortex-mcp" in done.out
    for path in ("AGENTS.md", "GEMINI.md", ".continue/rules/00-forge.md"):
        assert all(step in text(project, path) for step in STEPS)
    assert "@AGENTS.md" in text(project, "CLAUDE.md").splitlines()
    assert yaml.safe_load(text(project, ".aider.conf.yml")) == {"read": ["AGENTS.md"]}
    assert json.loads(text(project, ".mcp.json")) == {"mcpServers": {"forge-cortex": SERVER | {"deferTools": "never"}}}
    for path in (".cursor/mcp.json", ".devin/mcp_config.json", ".roo/mcp.json"):
        assert json.loads(text(project, path)) == {"mcpServers": {"forge-cortex": SERVER}}
    assert json.loads(text(project, ".vscode/mcp.json")) == {"servers": {"forge-cortex": SERVER}}
    assert json.loads(text(project, ".zed/settings.json")) == {"context_servers": {"forge-cortex": SERVER}}
    in_view = SERVER | {"omit_tools_from": ["deferred"]}
    assert tomllib.loads(text(project, ".codex/config.toml")) == {"mcp_servers": {"forge-cortex": in_view}}
    continued = yaml.safe_load(text(project, ".continue/mcpServers/forge-cortex.yaml"))
    assert continued["mcpServers"] == [{"name": "forge-cortex", **SERVER}]
    assert list(settings(project, ".claude/settings.json")) == ["hooks"]
    assert list(settings(project, ".gemini/settings.json")) == ["mcpServers", "hooks"]
    written = b"".join(content or b"" for content, _ in snapshot(project.root).values())
    assert not re.search(rb'[ "]/\w', written)
    assert snapshot(Path.home()) == {}


def test_init_then_remove_restores_every_file_byte_for_byte(project):
    project.commit(EXISTING)
    (project.root / ".mcp.json").chmod(0o600)
    (project.root / ".continue/mcpServers").mkdir()
    before, hooks = snapshot(project.root), snapshot(project.root / ".git/hooks")
    done = project.forge("init", "--json")
    assert (done.status, len(done.json["tools"])) == (0, len(all_cases()))
    # Zed reads .cursorrules, so with all tools it is edited.
    untouched = {path for case in all_cases() for path in case.untouched} - {".cursorrules"}
    assert set(done.json["changed"]) >= EXISTING.keys() - untouched
    wired = snapshot(project.root)
    assert wired[".mcp.json"][1] == 0o600
    assert b"\n" not in wired[".vscode/mcp.json"][0].replace(b"\r\n", b"")
    assert "forge-cortex" in json.loads(wired[".roo/mcp.json"][0].decode("utf-16"))["mcpServers"]
    assert yaml.safe_load(text(project, ".aider.conf.yml"))["read"] == ["AGENTS.md", "CONVENTIONS.md"]

    assert project.forge("init", "--json").json["changed"] == []
    assert project.forge("sync", "--check").status == project.forge("doctor").status == 0
    assert snapshot(project.root) == wired
    assert project.forge("init", "--remove").status == 0
    assert (snapshot(project.root), snapshot(project.root / ".git/hooks")) == (before, hooks)


def test_a_teammates_clone_removes_ours_and_keeps_what_was_added_since(project, tmp_path):
    project.commit(EXISTING)
    project.forge("sync")
    project.commit({"AGENTS.md": text(project, "AGENTS.md") + "\n\nA later rule.\n"})
    project.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert clone.forge("init", "--remove").status == 0
    left = {path: content for path, (content, _) in snapshot(clone.root).items() if content}
    assert not any(b"foreknow" in content for content in left.values())
    assert left["AGENTS.md"].decode() == EXISTING["AGENTS.md"] + "\n\nA later rule.\n"
    for path in ("CLAUDE.md", ".mcp.json", ".codex/config.toml", ".gemini/settings.json", ".aider.conf.yml"):
        assert left[path].decode() == EXISTING[path]


def test_the_users_three_hooks_survive_and_one_is_added(project):
    project.write({path: EXISTING[path] for path in [".claude/settings.json"]})
    old = settings(project, ".claude/settings.json")
    project.forge("sync")
    new = json.loads(text(project, ".claude/settings.json"))
    *theirs, ours = new["hooks"]["PostToolUse"]
    assert (theirs, new["permissions"]) == (old["hooks"]["PostToolUse"], old["permissions"])
    assert ours["hooks"][0]["command"].startswith("foreknow hook claude ")


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        (".vscode/mcp.json", '{"servers": {"a": {}}', "line 1"),
        (".claude/settings.json", '{\n  // mine\n  "model": "opus"\n}', "comment"),
        (".codex/config.toml", "model = large\n", "TOML"),
        (".aider.conf.yml", "read: [a\nb: c: d\n", "YAML"),
        (
            ".mcp.json",
            '{"mcpServers": {"forge-cortex": {"command": "mine", "args": ["cortex-mcp"]}}}',
            "something else",
        ),
        ("CLAUDE.md", "<!-- foreknow:begin -->\nMy notes.\n", "foreknow:end"),
        (".cursor/mcp.json", b"\0\1\2", "not text"),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone_with_the_manual_step(project, path, content, reason):
    before = snapshot(project.write({path: content}).root)
    done = project.forge("sync", "--json")
    (left,) = [file for file in done.json["files"] if file["action"] == "manual"]
    assert (done.status, left["path"], snapshot(project.root)[path]) == (1, path, before[path])
    assert reason in left["reason"]
    assert "foreknow" in left["manualStep"] or "AGENTS.md" in left["manualStep"]
    assert STEPS[0] in text(project, "AGENTS.md")


def test_indexing_and_queries_never_edit_a_tracked_file(project):
    project.commit({"AGENTS.md": "Mine.\n", "a.py": "def total():\n    return 1\n"})
    for command in (["atlas"], ["substrate", "Rename total in a.py"], ["doctor"], ["sync", "--check"]):
        assert project.forge(*command).status in (0, 1)
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_dry_run_shows_the_diff_without_secrets_and_writes_nothing(project):
    token = "ghp_" + "a1B2" * 9
    project.write({".mcp.json": json.dumps({"mcpServers": {"x": {"env": {"T": token}}}}), "AGENTS.md": "\x1b[2J\n"})
    before = snapshot(project.root, skip=())
    done = project.forge("init", "--dry-run")
    assert (done.status, snapshot(project.root, skip=())) == (0, before)
    assert "+++ b/.claude/settings.json" in done.out and "+@AGENTS.md" in done.out and "forgot check" in done.out
    assert token not in done.out and "\x1b" not in done.out


def test_tools_come_from_the_project_and_the_machine_and_ours_show_no_new_ones(project):
    assert project.forge("sync", "--json").json["changed"] == ["AGENTS.md"]
    (Path.home() / ".copilot").mkdir()
    project.write({".zed/tasks.json": "[]"})
    assert project.forge("sync", "--json").json["tools"] == ["copilot", "zed"]
    assert project.forge("sync", "--json").json["changed"] == []


def test_a_choice_of_tools_holds_and_one_can_be_taken_out(project):
    project.write({".cursorrules": "Mine.\n"})
    assert project.forge("sync", "--tools", "Claude Code,copilot").status == 0
    assert project.forge("sync", "--json").json["tools"] == ["claude", "copilot"]
    assert project.forge("init", "--remove", "--tools", "claude").status == 0
    files = [path for path, (content, _) in snapshot(project.root).items() if content]
    assert files == [".cursorrules", ".github/hooks/foreknow.json", ".mcp.json", "AGENTS.md"]
    assert project.forge("sync", "--check").status == 0
    assert project.forge("init", "--remove", "--tools", "copilot").status == 0
    assert list(snapshot(project.root)) == [".cursorrules"]
    done = project.forge("sync", "--tools", "claud")
    assert done.status == 2 and "'claud' is not one of claude" in done.err


def test_check_fails_on_drift_alone_and_sync_mends_it(project):
    assert project.forge("sync", "--check").status == 1
    project.write({".gitignore": ".vscode/\n", "CLAUDE.md": "Mine.\n", ".vscode/settings.json": "{}"}).forge("sync")
    shutil.rmtree(project.root / ".vscode")  # as in a fresh clone
    (Path.home() / ".codex").mkdir()
    project.write({"AGENTS.md": text(project, "AGENTS.md").replace("ask\n   the", "ask the").replace("\n", "\r\n")})
    assert project.forge("sync", "--check").status == 0

    rules = {"rules": ["Never edit gen/.", {"title": "Old form", "rules": ["Ask\nfirst."]}]}
    project.write({".mcp.json": None, ".forge/forge.config.json": json.dumps(rules)})
    done = project.forge("sync", "--check", "--json")
    assert (done.status, done.json["changed"]) == (1, ["AGENTS.md", ".mcp.json"])
    project.forge("sync")
    assert "- Never edit gen/.\n- Ask first.\n" in text(project, "AGENTS.md")
    assert project.forge("sync", "--check").status == 0


def test_the_hooks_alone_can_be_left_out_added_and_taken_out(project):
    hooks = project.root / ".claude/settings.json"
    for flag, is_there in (("--no-settings", False), ("--settings-only", True), ("--remove-settings", False)):
        assert project.forge("init", flag, *["--tools", "claude"] * (flag == "--no-settings")).status == 0
        assert (hooks.exists(), project.forge("sync", "--check").status) == (is_there, 0)
        assert (project.root / ".mcp.json").exists()


def test_without_foreknow_every_committed_hook_is_silent_and_succeeds(project, without_us):
    project.forge("sync", "--tools", "claude,codex,gemini,copilot,cursor")
    commands = set()
    for path in (".claude/settings", ".codex/hooks", ".gemini/settings", ".github/hooks/foreknow", ".cursor/hooks"):
        for (item,) in settings(project, f"{path}.json")["hooks"].values():
            (handler,) = item.get("hooks", [item])
            commands.add(handler.get("command") or handler["bash"])
    assert len(commands) == 5
    for command in commands:
        done = subprocess.run(["sh", "-c", command], env={"PATH": without_us}, input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_rules_go_where_each_tool_will_really_read_them(project):
    gemini = '{"context": {"fileName": ["CONTEXT.md"]}}'
    files = {"AGENTS.md": "A rule.\n" * 5000, ".rules": "Zed's.\n", "AGENTS.override.md": "Codex's.\n"}
    before = snapshot(project.write({**files, ".gemini/settings.json": gemini}).root)
    project.forge("sync", "--tools", "codex,gemini,zed")
    for path in (*files, "CONTEXT.md"):
        assert STEPS[2] in text(project, path)[:32_000]
    project.forge("init", "--remove")
    assert snapshot(project.root) == before


@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_rules_files_stay_linked_and_hold_one_block(project, link, real):
    (project.write({real: "Mine.\n"}).root / link).symlink_to(real)
    before = snapshot(project.root)
    project.forge("sync")
    assert (project.root / link).is_symlink()
    assert text(project, real).count("foreknow:begin") == 1 and "@AGENTS.md" not in text(project, real)
    project.forge("init", "--remove")
    assert snapshot(project.root) == before


def test_nothing_is_written_through_a_link_out_of_the_project_or_into_home(project):
    (Path.home() / ".claude").mkdir()
    (project.root / ".claude").symlink_to(Path.home() / ".claude")
    (project.root / "CLAUDE.md").symlink_to(".git/description")
    home, description = snapshot(Path.home()), text(project, ".git/description")
    done = project.forge("init", "--json")
    assert [file["path"] for file in done.json["files"] if "reason" in file] == ["CLAUDE.md", ".claude/settings.json"]
    assert project.forge("init", "--repo", Path.home()).status == 2
    assert (snapshot(Path.home()), text(project, ".git/description")) == (home, description)


def test_a_folder_without_git_gets_its_files_and_says_what_it_lacks(tmp_path):
    folder = Project(tmp_path / "plain").write({"CLAUDE.md": "Mine.\n"})
    done = folder.forge("init", "--json")
    assert (done.status, [gap["code"] for gap in done.json["degraded"]]) == (0, ["no-git"])
    assert folder.forge("init", "--remove").status == 0
    assert (os.listdir(folder.root), text(folder, "CLAUDE.md"), snapshot(Path.home())) == (["CLAUDE.md"], "Mine.\n", {})


def test_a_block_of_a_newer_format_is_refused_and_untouched(project):
    before = snapshot(project.write({"AGENTS.md": "<!-- foreknow:begin v2 -->\n<!-- foreknow:end -->\n"}).root)
    for command in (["init"], ["init", "--remove"]):
        done = project.forge(*command)
        assert (done.status, snapshot(project.root)) == (2, before) and "upgrade" in done.err


def test_doctor_names_each_fault_with_a_fix(project, without_us):
    def faults(**options):
        done = project.forge("doctor", "--json", **options)
        found = {check["name"]: check["fix"] for check in done.json["checks"] if check["status"] != "ok"}
        assert done.status == int(bool(found))
        return found

    project.commit({"CLAUDE.md": "Mine.\n", "src/a.py": "x = 1\n"})
    assert faults() == {**dict.fromkeys(("rules", "claude", "commit check"), "forge init"), "index": "forge atlas"}
    project.forge("init", cwd="src")
    assert faults() == {}
    assert list(faults(env={"PATH": without_us})) == ["programs"]
    project.write({".mcp.json": "{}", ".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert faults() == {"claude mcp": "forge sync", "claude hooks": "remove that key"}
    project.write({".forge/forge.config.json": "{"})
    assert list(faults()) == ["settings"]
    assert project.forge("init", "--remove").status == 0


def test_the_commit_of_the_set_up_is_not_warned_about(project):
    record(project, [names for at in range(12) for names in ([f".tool{at}.json", "package.json"], ["index.js"])])
    project.stage({".tool12.json": "{}\n"})
    assert named(project.forgot("check", "--json")) == ["package.json"]
    project.git("reset", "--quiet", "--hard")

    project.forge("init", "--tools", "all")
    project.git("add", "--all")
    assert named(project.forgot("check", "--json")) == []
