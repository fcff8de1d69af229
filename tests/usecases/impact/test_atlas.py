"""`forge atlas`, its settings, and that it is never stale."""

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.support.graphs import defined_in, indexed, users_of
from tests.support.histories import named
from tests.support.projects import SCRIPTS, Project

SHOP = {
    "shop/tax.py": "RATE = 2\ndef rate(): ...\nclass Table:\n    def rate(self): ...\ndef rated(): ...\n",
    "shop/cart.py": "from shop.tax import rate\ndef total():\n    return rate()\n",
    "README.md": "A shop.\n",
}


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def test_build_counts_what_it_found_and_writes_nothing_in_the_work_tree(shop):
    summary = {"files": 3, "languages": {"python": 2}, "symbols": 6, "edges": 2, "skipped": 0, "degraded": []}
    assert shop.forge("atlas", "build", "--json").json == summary
    assert shop.forge("atlas") == (0, "atlas: 3 files (2 python), 6 definitions, 2 edges\n", "")
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_query_lists_the_closest_names_first(shop):
    answer = shop.forge("atlas", "query", "rate", "--limit", "3", "--json").json
    assert [entry["name"] for entry in answer["definitions"]] == ["rate", "Table.rate", "RATE"]
    assert answer["definitions"][0] == {"name": "rate", "kind": "function", "file": "shop/tax.py", "line": 2}
    assert answer["total"] == 4
    assert shop.forge("atlas", "query", "100%_").status == 0


def test_has_takes_exact_names_only_and_offers_near_ones(shop):
    assert shop.forge("atlas", "has", "Table::rate") == (0, "shop/tax.py:4  method Table.rate\n", "")
    missed = shop.forge("atlas", "has", "tota", "--json")
    assert (missed.status, missed.json["found"], missed.json["near"]) == (1, False, ["total"])
    assert shop.forge("atlas", "has", os.fsdecode(b"caf\xe9"), "--json").status == 1


@pytest.mark.parametrize("words", [["has"], ["build", "x"], ["hass", "x"], ["--repo", "nowhere"]])
def test_misuse_is_status_2(shop, words):
    outcome = shop.forge("atlas", *words, "--json")
    assert (outcome.status, outcome.json["degraded"][0]["code"]) == (2, "usage")


def test_a_pull_into_a_clean_tree_is_seen(shop, tmp_path):
    shop.git("clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert defined_in(clone, "refund") == []
    shop.commit({"shop/refund.py": "def refund(): ...\n"})
    clone.git("pull", "-q")
    assert defined_in(clone, "refund") == ["shop/refund.py"]


def test_an_edit_keeps_the_edges_that_lead_to_the_file(shop):
    shop.commit({f"{name}.py": SHOP["shop/cart.py"] for name in "ab"})
    assert users_of(shop, "shop/tax.py:rate") == ["a.py", "b.py", "shop/cart.py"]
    shop.write({"shop/tax.py": "\n\ndef rate():\n    return 3\n"})
    assert users_of(shop, "shop/tax.py:rate") == ["a.py", "b.py", "shop/cart.py"]


def test_an_edit_of_the_same_size_and_time_is_seen(shop):
    file = shop.root / "shop/cart.py"
    before = file.stat()
    assert defined_in(shop, "total") == ["shop/cart.py"]
    file.write_text(SHOP["shop/cart.py"].replace("total", "whole"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (defined_in(shop, "total"), defined_in(shop, "whole")) == ([], ["shop/cart.py"])


def settings(**stored):
    return {".forge/forge.config.json": json.dumps(stored)}


def test_excluded_paths_go_and_come_back(shop):
    assert "shop/cart.py" in indexed(shop)
    shop.write(settings(atlas={"exclude": ["cart.*", "*.md", ".forge/"]}))
    assert (indexed(shop), defined_in(shop, "total")) == (["shop/tax.py"], [])
    shop.write(settings())
    assert users_of(shop, "shop/tax.py:rate") == ["shop/cart.py"]


@pytest.mark.parametrize("pattern", ["caf\u00e9.py", "cafe\u0301.py"])
def test_an_accent_is_excluded_however_it_is_stored(shop, pattern):
    shop.write({"a/caf\u00e9.py": "x = 1\n", "b/cafe\u0301.py": "x = 2\n"})
    shop.write(settings(atlas={"exclude": [pattern]}))
    assert not [path for path in indexed(shop) if "caf" in path]


def test_an_ascii_locale_changes_no_answer(shop):
    shop.commit({"café.py": "def crème(): ...\n", "menu.py": "from café import crème\ncrème()\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert shop.forge("impact", "crème", "--json", env=ascii_only).json["impactedFiles"] == ["café.py", "menu.py"]
    shop.stage({"café.py": "def lait(): ...\n"})
    assert named(shop.forgot("check", "--json", env=ascii_only)) == ["menu.py"]


def test_the_ledger_is_no_part_of_the_code(shop):
    shop.commit({".forge/ledger/a.jsonl": '{"text": "total"}\n'})
    assert not [path for path in indexed(shop) if "ledger" in path]


def test_the_projects_settings_win_over_the_users(shop, tmp_path, monkeypatch):
    Project(tmp_path / "mine").write({"forge.config.json": '{"atlas": {"exclude": ["shop/"]}}'})
    monkeypatch.setenv("FORGE_HOME", str(tmp_path / "mine"))
    assert defined_in(shop.write(settings(defaults={"askThreshold": 0.5})), "total") == []
    assert defined_in(shop.write(settings(atlas={"exclude": []})), "total") == ["shop/cart.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_settings_as_people_save_them(shop, encoding):
    text = '{\r\n // café\r\n "atlas": {"exclude": ["a//b", "cart.py",], /* "x" */},\r\n}\r\n'
    assert defined_in(shop.write({".forge/forge.config.json": text.encode(encoding)}), "total") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"atlas": ', "line 2"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"version": 2}', "version 2"),
        ('{"atlas": []}', "atlas must be an object"),
        ('{"atlas": {"exclude": "dist"}}', "atlas.exclude must be a list"),
        ('{"atlas": {"excludes": []}}', "atlas.excludes"),
        ('{"defaults": {"askThreshold": 60}}', "defaults.askThreshold must be a number from 0 to 1"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_settings_are_named(shop, text, cause):
    outcome = shop.write({".forge/forge.config.json": text}).forge("atlas")
    assert outcome.status == 2
    assert cause in outcome.err
    assert "forge.config.json" in outcome.err


def test_vendored_and_generated_files_are_those_that_git_says(project):
    sources = ["a.py", "a_pb2.py", "x y.py", "b1.py", "bb.py", "lib/a.py", "lib/own.py", "lib/deep/a_pb2.py"]
    sources += ["web/a.py", "web/gen/a.py", "web/gen/deep/a.py", "web/keep_pb2.py", "dir/a.py", "top.py", "dir/top.py"]
    root = "# a.py linguist-vendored\nlib/** linguist-vendored\nlib/own.py -linguist-vendored\n"
    root += "*_pb2.py text linguist-generated=true\nb[!a-z].py linguist-vendored\ndir/ linguist-vendored\n"
    root += '/top.py linguist-vendored\n"x y.py" linguist-vendored\n'
    inner = "**/gen/*.py linguist-generated\r\nkeep_* linguist-generated=false\r\n"
    project.commit(dict.fromkeys(sources, "") | {".gitattributes": root, "web/.gitattributes": inner})
    fields = project.git("check-attr", "-z", "linguist-vendored", "linguist-generated", "--", *sources).split("\0")
    foreign = {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}
    assert len(foreign) == 7
    assert set(sources) - set(indexed(project)) == foreign
    assert set(sources) <= set(indexed(project.write({".gitattributes": None, "web/.gitattributes": None})))


def on_a_terminal(project):
    ours, theirs = pty.openpty()
    command = [SCRIPTS / "forge", "atlas", "--json"]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.root, env=env, stdout=subprocess.PIPE, stderr=theirs) as child:
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal:
            try:
                while chunk := terminal.read(4096):
                    shown += chunk
            except OSError:  # how Linux says that the other end is closed
                pass
        return json.load(child.stdout), shown.decode()


def test_a_long_build_shows_a_bar_on_a_terminal_only(project):
    project.write({f"m{n}.py": "".join(f"def f{n}_{k}(a): return a.b(a)\n" for k in range(700)) for n in range(40)})
    summary, shown = on_a_terminal(project)
    assert summary["symbols"] == 28_000
    assert "files" in shown
    assert "%" in shown
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")  # the cursor is back
    assert on_a_terminal(project) == (summary, "")


def test_a_commit_that_is_indexed_already_loads_no_parser(shop, tmp_path):
    script = f"""
import sys
from foreknow.base.git.repo import open_repo
from foreknow.graph.index import open_graph
from foreknow.graph.files.snapshots import CommitTree
repo = open_repo()
with open_graph([{str(tmp_path)!r}], CommitTree(repo, repo.head)) as graph:
    graph.files_containing("rate")
print(*sys.modules)
"""

    def loaded():
        return set(subprocess.check_output([sys.executable, "-c", script], cwd=shop.root, text=True).split())

    assert "foreknow.graph.resolve.link" in (cold := loaded())
    assert not cold & {"tree_sitter", "concurrent.futures", "hashlib"}
    shop.commit({"main.go": "package main\n"})
    assert "tree_sitter" in (with_grammar := loaded())
    assert "tree_sitter_go" not in with_grammar
    assert not loaded() & {
        "tree_sitter",
        "foreknow.graph.resolve.link",
        "foreknow.graph.refresh.changes",
        "array",
        "hashlib",
    }
