"""The commands and hooks on Windows, in a checkout with CRLF whose path has a space and an accent."""

import json
import os
import shutil
import sys

import pytest

from tests.support.hook_runs import hook
from tests.support.host_configs import snapshot
from tests.support.projects import SCRIPTS, Project

TAX, CART, TEST = "shop/tax.py", "shop/cart.py", "tests/test_café [cart].py"
FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "shop/__init__.py": "",
    TAX: "def tax_rate():\n    return 25\n",
    CART: "from shop.tax import tax_rate\n\n\ndef total(net):\n    return net + tax_rate()\n",
    TEST: "from shop.cart import total\n\n\ndef test_total():\n    assert total(100) == 125\n",
    "tests/test_other.py": "def test_other():\n    assert 1 < 2\n",
}


def crlf(files):
    return {path: text.replace("\n", "\r\n") for path, text in files.items()}


RENAMED = crlf({TAX: FILES[TAX].replace("tax_rate", "vat_rate")})
BROKEN = crlf({TAX: FILES[TAX].replace("25", "20")})


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=os.pathsep)
    project = Project(tmp_path / "my shöp").init()
    project.git("config", "core.autocrlf", "true")
    project.commit(crlf(FILES))
    return project


def test_the_commit_check_names_a_stale_use_by_its_path_in_git(shop):
    done = shop.stage(RENAMED).forgot("check", "--json", cwd="shop")
    [finding] = done.json["findings"]
    assert (done.status, [(one["file"], one["line"]) for one in finding["places"]]) == (1, [(CART, 1), (CART, 5)])
    assert f"{CART}:5" in shop.forgot("check").err


def test_the_commit_check_learns_from_history(shop):
    for number in range(12):
        shop.commit(crlf({"rates.csv": f"{number}\n", "db/rates.sql": f"-- {number}\n"}))
        shop.commit(crlf({"README.md": f"{number}\n"}))
    done = shop.forgot("check", "--json", "--model", "classic", r"..\rates.csv", cwd="shop")
    assert [one["path"] for one in done.json["missing"]] == ["db/rates.sql"]


def test_a_task_and_a_target_may_have_backslashes_and_the_text_is_utf_8(shop):
    answer = shop.forge("substrate", "--json", r"Rename tax_rate in shop\tax.py to vat_rate").json
    assert answer["okToProceed"] and {one["path"] for one in answer["changeSet"]} >= {TAX, CART}
    assert TEST in shop.forge("impact", r"shop\tax.py").out


def test_verify_passes_fails_and_compares_with_the_baseline(shop):
    assert shop.forge("verify", "--json").json["status"] == "PASS"
    done = shop.write(BROKEN).forge("verify", "--json", "--affected", "--baseline")
    assert (done.status, done.json["status"]) == (1, "FAIL"), done.out
    assert "test_total" in done.out and "test_other" not in done.out


def test_verify_runs_a_configured_line_in_cmd(shop):
    line = f'"{sys.executable}" -m pytest -k "total and not other" && echo done'
    shop.write({".forge/forge.config.json": json.dumps({"verify": {"command": line}})})
    assert shop.forge("verify", "--json").json["status"] == "PASS"
    assert shop.write(BROKEN).forge("verify", "--json").json["status"] == "FAIL"


def test_verify_passes_over_the_stores_stub_of_python(shop, tmp_path):
    (stubs := tmp_path / "Microsoft" / "WindowsApps").mkdir(parents=True)
    for name in ("python.exe", "python3.exe"):
        shutil.copy(SCRIPTS / "forgot.exe", stubs / name)  # like the stub, it runs no Python code
    done = shop.forge("verify", "--json", env={"PATH": f"{stubs}{os.pathsep}{os.environ['PATH']}"})
    assert done.json["status"] == "PASS", done.out


def test_init_keeps_line_ends_and_a_removal_restores_every_byte(shop):
    shop.commit(crlf({"AGENTS.md": "# Shop\n", ".claude/settings.json": '{\n  "model": "opus"\n}\n'}))
    before = snapshot(shop.root), snapshot(shop.root / ".git/hooks")
    done = shop.forge("init", "--tools", "all", "--json")
    assert done.status == 0 and not any("\\" in path for path in done.json["changed"])
    for path in ("AGENTS.md", ".claude/settings.json"):
        assert b"\n" not in (shop.root / path).read_bytes().replace(b"\r\n", b"")
    assert b"\r" not in (shop.root / ".git/hooks/pre-commit").read_bytes()  # git's sh reads it
    assert "command -v" not in (shop.root / ".cursor/hooks.json").read_text()
    assert shop.forge("sync", "--check").status == shop.forge("doctor").status == 0
    assert shop.forge("init", "--remove").status == 0
    assert (snapshot(shop.root), snapshot(shop.root / ".git/hooks")) == before


def test_the_hooks_advise_follow_powershell_and_gate(shop):
    def fire(event, **more):
        return str(hook(shop, "claude", {"hook_event_name": event, "session_id": "a", "cwd": str(shop.root), **more}))

    assert fire("SessionStart") == fire("UserPromptSubmit", prompt="continue") == "None"
    assert CART in fire("UserPromptSubmit", prompt="Rename tax_rate in shop/tax.py to vat_rate")
    shop.write(RENAMED)
    assert f"{CART}:5" in fire("PostToolUse", tool_name="Edit", tool_input={"file_path": str(shop.root / TAX)})
    shop.write({CART: None})
    command = {"command": r"Set-Location shop; Remove-Item .\cart.py"}
    assert f"{TEST}:1" in fire("PostToolUseFailure", tool_name="PowerShell", tool_input=command)
    assert "completion gate" in fire("Stop")


def test_the_mcp_server_answers_in_a_work_tree(shop, tmp_path):
    shop.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    Project(tmp_path / "linked").stage(RENAMED)
    call = {"name": "check_commit", "arguments": {"repo": str(tmp_path / "linked")}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    assert CART in json.dumps(
        shop.forge("cortex-mcp", feed=f"{line}\n").json["result"]["structuredContent"]["findings"]
    )


def test_memory_is_written_with_line_feeds_and_read_back(shop):
    shop.forge("ledger", "add", "Rates are in whole percent, not öre", "--file", r"shop\tax.py")
    assert "not öre" in shop.forge("ledger", "query", "tax.py").out
    assert b"\r" not in b"".join(path.read_bytes() for path in shop.root.glob(".forge/**/*") if path.is_file())
