"""With core.symlinks=false, a link is a text file, and git commits whatever it holds as the link's target."""

import pytest

from tests.support.host_configs import hide_coding_tools, snapshot
from tests.support.projects import Project

FILES = {
    "docs/rules.md": "# Rules\n",
    "shared/servers.json": "{}\n",
    "shared/claude/notes.md": "Notes.\n",
    "shared/codex.toml": 'model = "large"\n',
    "shared/hook.sh": "lint\n",
    "shared/lefthook.yml": "pre-commit:\n  jobs:\n    - run: lint\n",
}
LINKS = {
    "AGENTS.md": "docs/rules.md",
    "CLAUDE.md": "AGENTS.md",
    "GEMINI.md": "./CLAUDE.md",
    ".rules": "docs/rules.md",
    ".mcp.json": "shared/servers.json",
    ".cursor/mcp.json": "../.mcp.json",
    ".claude": "shared/claude",
    ".codex/config.toml": "../shared/codex.toml",
    ".aider.conf.yml": "shared/not-yet.yml",
    ".husky/pre-commit": "../shared/hook.sh",
    "lefthook.yml": "shared/lefthook.yml",
}
BLOCK = "<!-- foreknow:begin -->\n\n@AGENTS.md\n\n<!-- foreknow:end -->"


@pytest.fixture(autouse=True)
def only_us(tmp_path, monkeypatch):
    hide_coding_tools(tmp_path, monkeypatch)


def clone_as_text(project, links):
    for path, target in links.items():
        (project.root / path).parent.mkdir(exist_ok=True)
        (project.root / path).symlink_to(target)
    project.commit(FILES)
    project.git("clone", "-q", "-c", "core.symlinks=false", ".", "../clone")
    return Project(project.root.parent / "clone")


def test_set_up_commits_the_same_as_with_real_links(project):
    clone = clone_as_text(project, LINKS)
    before = snapshot(clone.root)
    for one in (project, clone):
        assert one.forge("init", "--tools", "all").status == one.forge("sync", "--check").status == 0
    assert clone.stage().git("write-tree") == project.stage().git("write-tree")
    assert clone.forge("init", "--remove").status == 0
    assert snapshot(clone.root) == before


@pytest.mark.parametrize(
    ("target", "on_disk", "reason"),
    [
        ("../elsewhere.md", None, "leads out"),
        ("/etc/rules.md", None, "leads out"),
        ("CLAUDE.md", None, "circle"),
        ("AGENTS.md", "@AGENTS.md\n", "other text"),
    ],
)
def test_a_link_that_cannot_be_followed_is_left_alone(project, target, on_disk, reason):
    clone = clone_as_text(project, {"CLAUDE.md": target}).write({"CLAUDE.md": on_disk or target})
    done = clone.forge("sync", "--tools", "claude")
    assert done.status == 1 and reason in done.out
    assert (clone.root / "CLAUDE.md").read_text() == (on_disk or target)


def test_a_file_that_has_replaced_a_real_link_is_a_file(project):
    clone_as_text(project, {"CLAUDE.md": "AGENTS.md"})
    project.write({"CLAUDE.md": None}).write({"CLAUDE.md": "Mine.\n"}).forge("sync", "--tools", "claude")
    assert "@AGENTS.md" in (project.root / "CLAUDE.md").read_text()


def test_a_linked_git_hook_is_not_moved_aside(project):
    clone = clone_as_text(project, {"hooks/pre-commit": "../shared/hook.sh"})
    clone.git("config", "core.hooksPath", "hooks")
    assert "checked out as text" in clone.forge("init").out
    assert clone.git("status", "--porcelain", "hooks") == ""


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("command", ["sync --tools claude", "init --remove"])
def test_a_link_that_the_first_release_broke_is_repaired(project, command, is_committed):
    clone = clone_as_text(project, {"CLAUDE.md": "AGENTS.md"}).write({"CLAUDE.md": f"AGENTS.md\n\n{BLOCK}"})
    if is_committed:
        clone.commit()
    assert "CLAUDE.md is a link" in clone.forge("doctor").out
    assert clone.forge(*command.split()).status == 0
    assert (clone.root / "CLAUDE.md").read_text() == "AGENTS.md"
