"""Set-up edits a file in the same way however it was saved, and gives it back byte for byte."""

import json

import pytest

from tests.support.host_configs import snapshot
from tests.support.projects import Project

FILES = {
    "AGENTS.md": "# Café\n\nPrices are in €.\n",
    ".cursor/mcp.json": '{\n  "mcpServers": {\n    "café": {"command": "naïve €"}\n  }\n}\n',
    ".codex/config.toml": '# Café, in €\nmodel = "naïve"\n',
    ".aider.conf.yml": "# Café, in €\nread: naïve.md\n",
}
INIT = ("init", "--tools", "cursor,codex,aider", "--no-settings")


def saved(text, encoding, bom, newline):
    return (bom + text.replace("\n", newline)).encode(encoding)


@pytest.mark.parametrize(
    "form",
    [
        ("utf-8", "", "\r\n"),
        ("utf-8", "\ufeff", "\n"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
        ("cp1252", "", "\r\n"),
    ],
    ids=["crlf", "bom", "utf-16-le", "utf-16-be", "cp1252"],
)
def test_each_format_gets_the_same_edit_in_its_own_encoding_and_is_restored(project, tmp_path, form):
    plain = Project(tmp_path / "plain").write(FILES)
    assert plain.forge(*INIT).status == 0
    before = snapshot(project.write({path: saved(text, *form) for path, text in FILES.items()}).root)
    assert project.forge(*INIT).status == 0
    for path, text in FILES.items():
        edited = (plain.root / path).read_text("utf-8")
        assert edited != text and (project.root / path).read_bytes() == saved(edited, *form), path
    assert project.forge("init", "--remove").status == 0
    assert snapshot(project.root) == before


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "gbk"])
def test_the_bytes_of_any_other_code_page_are_kept(project, encoding):
    original = "# Правила\n".encode(encoding)
    assert project.write({"AGENTS.md": original}).forge("sync").status == 0
    assert (project.root / "AGENTS.md").read_bytes().startswith(original + b"\n<!-- foreknow:begin")
    assert project.forge("init", "--remove").status == 0
    assert (project.root / "AGENTS.md").read_bytes() == original


@pytest.mark.parametrize("original", [b"Mine.\n", "Café.\n".encode("cp1252")], ids=["ascii", "cp1252"])
def test_a_rule_beyond_ascii_takes_the_files_encoding_and_stays_up_to_date(project, original):
    project.write({"AGENTS.md": original, ".forge/forge.config.json": json.dumps({"rules": ["Prices are in €."]})})
    assert project.forge("sync").status == project.forge("sync", "--check").status == 0
    assert "in €.".encode("utf-8" if original.isascii() else "cp1252") in (project.root / "AGENTS.md").read_bytes()
    assert project.forge("init", "--remove").status == 0
    assert (project.root / "AGENTS.md").read_bytes() == original
