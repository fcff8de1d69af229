"""The code graph in awkward repositories, and when things go wrong."""

import os
import resource
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from foreknow.base import process
from foreknow.base.git.repo import open_repo
from foreknow.graph.files import snapshots
from foreknow.graph.files.snapshots import CommitTree, WorkTree
from foreknow.graph.languages.python.resolver import PythonResolver
from foreknow.graph.parse import extract, language_parser
from foreknow.graph.refresh import file_facts
from tests.support import graphs
from tests.support.graphs import ask_project, ask_snapshot, defined_in, indexed, users_of
from tests.support.projects import SCRIPTS, Project

LIB = "def rate(): ...\n"
USER = "from lib import rate\nrate()\n"
BUILD = [SCRIPTS / "forge", "atlas", "--json"]


@pytest.fixture
def small(project):
    project.commit({"lib.py": LIB, "app/use.py": USER})
    return project


@pytest.fixture
def large(small):
    """Enough for worker processes, and for a build that can be interrupted."""
    body = "".join(f"def f{number}(): rate()\n" for number in range(150))
    small.commit({f"m{number}.py": f"{USER}{body}# {number}\n" for number in range(45)})
    return small


def caches(project):
    return [*project.root.rglob("*.sqlite"), *Path.home().rglob("*.sqlite")]


def test_a_subfolder_and_a_linked_folder_share_one_index(small, tmp_path):
    (tmp_path / "link").symlink_to(small.root / "app")
    expected = small.forge("atlas", "has", "rate", "--json")
    assert small.forge("atlas", "has", "rate", "--json", cwd="app") == expected
    assert small.forge("atlas", "has", "rate", "--json", "--repo", tmp_path / "link", cwd="..") == expected
    assert [path.parent for path in caches(small)] == [small.root / ".git/forge"]


def test_odd_paths(small):
    names = [
        "a b.py",
        'it\'s "so".py',
        "new\nline.py",
        "-dash.py",
        "目录/模块.py",
        os.fsdecode(b"caf\xe9.py"),
        "\x1b[2J.py",
    ]
    small.commit(dict.fromkeys(names, USER + "def odd(): ...\n"))
    assert defined_in(small, "odd") == sorted(names)
    assert users_of(small, "rate") == sorted([*names, "app/use.py"])
    text = small.forge("atlas", "has", "odd").out
    assert (text.count("\n"), "\x1b" in text) == (len(names), False)


def test_a_work_tree_inside_the_checkout_has_its_own_answers(small):
    small.git("worktree", "add", "-q", "trees/side")
    side = Project(small.root / "trees/side").write({"new.py": USER + "def added(): ...\n"})
    assert (defined_in(side, "added"), defined_in(small, "added")) == (["new.py"], [])
    assert (users_of(side, "rate"), users_of(small, "rate")) == (["app/use.py", "new.py"], ["app/use.py"])


def test_submodules_and_environments_are_not_the_project(small, tmp_path):
    other = Project(tmp_path / "other").init()
    other.commit({"lib.py": LIB})
    small.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other.root, "sub")
    small.commit({".gitignore": "venv/\n"})
    small.write({"venv/lib.py": LIB, "env/pyvenv.cfg": "", "env/lib.py": LIB, "node_modules/x/lib.py": LIB})
    assert (defined_in(small, "rate"), users_of(small, "rate")) == (["lib.py"], ["app/use.py"])
    assert indexed(Project(small.root / "sub")) == ["lib.py"]


def test_a_blobless_clone_fetches_nothing(small, tmp_path):
    old = small.commit({f"{name}.py": "def gone(): ...\n" for name in "abc"})
    small.commit(dict.fromkeys(["a.py", "b.py", "c.py"]))
    small.git("config", "uploadpack.allowFilter", "true")
    small.git("clone", "-q", "--filter=blob:none", f"file://{small.root}", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    packs = sorted((clone.root / ".git/objects/pack").iterdir())
    assert users_of(clone, "rate") == ["app/use.py"]
    past = CommitTree(open_repo(str(clone.root)), old)
    assert ask_snapshot([], past, lambda graph: graph.problems()) == {f"{name}.py": "unreadable" for name in "abc"}
    assert sorted((clone.root / ".git/objects/pack").iterdir()) == packs


def test_converted_line_ends_are_still_the_committed_files(small, tmp_path):
    small.git("clone", "-q", "-c", "core.autocrlf=true", "-c", "color.ui=always", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert b"\r\n" in (clone.root / "lib.py").read_bytes()
    assert graphs.refreshed(clone.root) == graphs.refreshed(small.root)
    blob = ask_project(clone.root, lambda graph: graph.blob("lib.py"))
    assert blob == clone.git("rev-parse", "HEAD:lib.py")


def test_no_git_on_the_path(small):
    small.write({".gitignore": "build/\n", "build/lib.py": LIB})
    outcome = small.forge("atlas", "has", "rate", cwd="app", env={"PATH": "/nowhere"})
    assert outcome == (0, "lib.py:1  function rate\n", "")


def test_a_folder_without_git_lists_what_git_would(tmp_path):
    names = ["lib.py", "use.py", "a.log", "keep.log", "out/a.py", "src/out", "src/top.py", "top.py", "src/x/gen/a.py"]
    ignores = {".gitignore": "# lib.py\n*.log\n!keep.log\nout/\n/top.py\n", "src/.gitignore": "**/gen\r\n"}
    folder = Project(tmp_path / "plain").write(dict.fromkeys(names, USER) | ignores | {"lib.py": LIB})
    assert users_of(folder, "rate") == ["src/top.py", "use.py"]
    assert [path.is_relative_to(Path.home() / ".cache") for path in caches(folder)] == [True]
    without = indexed(folder)
    assert without == indexed(folder.init())


def truncate(cache):
    os.truncate(cache, cache.stat().st_size // 2)


def sql(script):
    def damage(cache):
        connection = sqlite3.connect(cache)
        connection.executescript(script)
        connection.close()

    return damage


DAMAGE = {
    "truncated": truncate,
    "not a database": lambda cache: cache.write_bytes(b"junk" * 2000),
    "a table is gone": sql("DROP TABLE symbols"),
    "a newer version": sql("PRAGMA user_version = 2147483647; DELETE FROM symbols"),
    "bad values": sql("UPDATE meta SET value = x'0102030405'"),
    "bad outlines": sql("UPDATE contents SET outline = x'0102030405'"),
    "contents are gone": sql("DELETE FROM contents; INSERT INTO pending SELECT id FROM files"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_cache_is_rebuilt(small, kind):
    small.forge("atlas")
    DAMAGE[kind](*caches(small))
    assert users_of(small.write({"more.py": USER}), "rate") == ["app/use.py", "more.py"]


def test_a_git_folder_that_cannot_be_written(small):
    # A file in the way stops root too, which permissions do not.
    small.write({".git/forge": ""})
    assert users_of(small, "rate") == ["app/use.py"]
    assert [path.is_relative_to(Path.home() / ".cache") for path in caches(small)] == [True]


@pytest.mark.parametrize("room", [100, 200_000])
def test_no_room_to_write(large, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(BUILD, cwd=large.root, env=env, preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == large.forge("atlas", "--json")


def test_a_build_that_is_killed_while_it_writes(large):
    folder = large.root / ".git/forge"
    for pause in (0, 0.1, 0.3):
        with subprocess.Popen(BUILD, cwd=large.root, stdout=subprocess.PIPE) as child:
            while child.poll() is None and not any(folder.glob("*-journal")):
                time.sleep(0.002)
            time.sleep(pause)
            child.kill()
            child.stdout.read()  # ends only when the workers have ended too
    assert graphs.refreshed(large.root) == graphs.fresh(large.root)


def test_several_runs_at_once(large):
    for edit in ({}, {"lib.py": LIB + "def more(): ...\n", "m1.py": None}):
        large.write(edit)
        children = [subprocess.Popen(BUILD, cwd=large.root, stdout=subprocess.PIPE, text=True) for _ in range(4)]
        assert {child.communicate()[0] for child in children} == {large.forge("atlas", "--json").out}
    assert graphs.refreshed(large.root) == graphs.fresh(large.root)


@pytest.mark.parametrize("has_git", [True, False])
def test_huge_files_minified_files_and_link_loops_are_counted_as_skipped(small, has_git):
    small.write({"huge.js": "var a=1;" * 2_700_000, "small.min.js": "var a=1;" * 5000, "logo.png": b"\0\1\2"})
    for name, target in {"loop": ".", "a.py": "b.py", "b.py": "a.py"}.items():
        (small.root / name).symlink_to(target)
    os.mkfifo(small.root / "pipe.py")
    if not has_git:
        shutil.rmtree(small.root / ".git")
    summary = small.forge("atlas", "--json").json
    assert (summary["skipped"], summary["symbols"]) == (5, 1)
    assert summary["degraded"] == [
        {"code": "skipped", "detail": "4 not read: a.py (link), b.py (link), huge.js (large), ..."}
    ]


def test_pathological_source_costs_no_other_file(small):
    knot = "".join(f"class C{n}({', '.join(f'C{k}.x' for k in range(14))}): ...\n" for n in range(14)) + "C0.y\n"
    small.write({"deep.py": "x = " + "(\n" * 5000 + ")\n" * 5000, "open.py": "f(\n" * 5000, "knot.py": knot})
    assert users_of(small, "rate") == ["app/use.py"]
    assert defined_in(small, "C13") == ["knot.py"]


def raise_error():
    raise ValueError("a mistake")


def problems_and_users(project):
    return ask_project(project.root, lambda graph: (graph.problems(), len(graph.dependents("lib.py"))))


@pytest.mark.parametrize("fail", [raise_error, lambda: os._exit(1)], ids=["raises", "crashes"])
def test_a_parser_that_fails_costs_one_file(large, monkeypatch, fail):
    real = extract.extract
    monkeypatch.setattr(process, "cores", lambda: 2)
    monkeypatch.setattr(file_facts, "extract", lambda syntax, text: fail() if "# 7\n" in text else real(syntax, text))
    assert problems_and_users(large) == ({"m7.py": "parser fault"}, 45)


def test_a_parser_that_takes_too_long_costs_one_file(small, monkeypatch):
    monkeypatch.setattr(language_parser, "_SECONDS_PER_BYTE", -1e-4)  # no time at all for more than 20 KB
    small.write({"slow.py": USER * 2000, "slow.js": "rate(1);\n" * 5000, "slower.js": "rate(1);\n" * 3000})
    slow = dict.fromkeys(["slow.js", "slow.py", "slower.js"], "too slow to parse")
    assert problems_and_users(small) == (slow, 1)


def test_a_resolver_that_fails_costs_one_files_edges_until_the_cause_is_gone(small, monkeypatch):
    def implied(self, path):
        return raise_error() if path == "bad.py" and self.ws.exists("cause") else ()

    monkeypatch.setattr(PythonResolver, "implied", implied)
    assert problems_and_users(small.write({"bad.py": USER, "cause": ""})) == ({"bad.py": "resolver fault"}, 1)
    assert problems_and_users(small.write({"cause": None})) == ({}, 2)


@pytest.mark.parametrize(("kept", "seen"), [(0, [*"bcd", "old", "rate"]), (1 << 20, ["old", "rate"])])
def test_copies_that_change_while_they_are_read(small, tmp_path, monkeypatch, kept, seen):
    monkeypatch.setattr(snapshots, "_MAX_KEPT_BYTES", kept)  # what is kept from the listing is not read again

    class Racing(WorkTree):
        def blobs(self, *args):
            listed = super().blobs(*args)
            small.write({f"{name}.py": f"def {name}(): ...\n" for name in "bcd"})
            return listed

    repo = open_repo(str(small.write({f"{name}.py": "def old(): ...\n" for name in "abcd"}).root))
    assert ask_snapshot([str(tmp_path)], Racing(repo.root, repo), lambda graph: graph.names()) == seen
    small.write({f"{name}.py": "def old(): ...\n" for name in "bcd"})
    assert ask_snapshot([str(tmp_path)], WorkTree(repo.root, repo), lambda graph: graph.names()) == ["old", "rate"]


def test_only_the_original_texts_of_a_catalogue_are_words(project):
    text = 'msgid "parcel"\nmsgid_plural ""\n"parcels"\nmsgstr[0] "Paket"\nmsgstr[1] ""\n"Pakete"\n\nmsgid "zone"\n'
    project.commit({"de.po": text, "copy.txt": text})
    words = ["parcel", "parcels", "zone", "Paket", "Pakete"]
    found = ask_project(project.root, lambda graph: list(map(graph.files_containing, words)))
    assert found == [["copy.txt", "de.po"]] * 3 + [["copy.txt"]] * 2
