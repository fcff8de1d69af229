"""How long the graph's cache lives, and how large it gets."""

import ast
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import foreknow
from foreknow.base.errors import GitError
from foreknow.base.git.repo import open_repo
from foreknow.graph import cache_version
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.refresh import file_facts
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.preflight import preflight
from tests.support.graphs import ask_project, everything, fresh, indexed, refreshed
from tests.support.projects import Project


def installed_copy(folder):
    shutil.copytree(Path(foreknow.__file__).parent, folder / "foreknow", ignore=shutil.ignore_patterns("__pycache__"))
    return Project(folder)


def test_a_cache_serves_one_version_of_the_queries_resolvers_and_grammars(project, tmp_path):
    def built(*env):
        answer = project.forge("atlas", "has", "Cart", env=dict(env))
        return answer.out, {path.name for path in (project.root / ".git/forge").iterdir()}

    project.commit({"Cart.java": "class Cart {}\n"})
    copy = installed_copy(tmp_path / "copy")
    from_copy = "PYTHONPATH", str(copy.root)
    _, first = built()
    assert built(from_copy) == ("Cart.java:1  class Cart\n", first)

    query = copy.root / "foreknow/graph/languages/java/java.scm"
    query.write_text(query.read_text().replace("definition.class", "definition.struct"))
    text, both = built(from_copy)
    assert (text, len(both)) == ("Cart.java:1  struct Cart\n", 2)

    resolver = copy.root / "foreknow/graph/languages/javascript/resolver.py"
    resolver.write_text(resolver.read_text() + "# changed\n")
    _, later = built(from_copy)
    assert (len(later), later & both) == (2, both - first)

    copy.write({"tree_sitter/marker": "", "tree_sitter_go-9.0.dist-info/METADATA": ""})
    assert len(built(from_copy)[1] - later) == 1


def size_of_caches(project):
    return sum(path.stat().st_size for path in (project.root / ".git").rglob("*.sqlite"))


def module(version, functions=300):
    return "".join(f"def step{at}_{version}(load):\n    return next{at}v{version}(load)\n" for at in range(functions))


def test_old_contents_are_dropped(project):
    for version in range(45):
        project.write({"steps.py": module(version)})
        # More files than the term index keeps in its list of recent edits.
        project.write({f"notes/{at}.md": " ".join(f"n{at}w{one}v{version}" for one in range(30)) for at in range(17)})
        preflight(open_project(str(project.root)), "Speed up the load of each step")
    assert refreshed(project.root) == fresh(project.root)
    holders = ask_project(project.root, lambda graph: [graph.files_containing(f"n1w1v{v}") for v in (0, 44)])
    assert holders == [[], ["notes/1.md"]]
    used = size_of_caches(project)
    assert project.forgot("cache", "--clear").status == 0 == size_of_caches(project)
    preflight(open_project(str(project.root)), "Speed up the load of each step")
    assert used < 2.5 * size_of_caches(project)


def test_switching_between_two_branches_parses_nothing(project, monkeypatch):
    first = project.commit({f"old{at}.py": module(at) for at in range(12)})
    indexed(project)
    second = project.commit(
        {f"old{at}.py": None for at in range(12)} | {f"new{at}.py": module(at + 20) for at in range(12)}
    )
    indexed(project)
    parsed = []
    monkeypatch.setattr(file_facts, "packed_facts", lambda path, *_: parsed.append(path))
    for commit, name in ((first, "old0.py"), (second, "new0.py")) * 2:
        project.git("checkout", "-q", commit)
        assert name in indexed(project)
    assert not parsed


def test_nothing_outlives_a_file_that_git_never_had(project):
    project.commit({"kept.py": "x = 1\n"})
    project.write({"draft.py": "def merger_with_acme():\n    pass\n"})
    indexed(project)
    [file] = (project.root / ".git/forge").iterdir()
    assert b"merger_with_acme" in file.read_bytes()
    project.stage({"kept.py": "x = 2\n", "draft.py": None}).forgot("check")  # it moves the graph to HEAD
    indexed(project)
    assert b"merger_with_acme" not in file.read_bytes()


def test_the_caches_of_the_first_release_are_deleted_on_first_use(project, tmp_path):
    project.commit({"a.py": "x = 1\n"})
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    git = project.root / ".git"
    names = ("forge/atlas-0badcafe", "forge/terms", "forgot/history", "worktrees/linked/forge/terms")
    old = [*(git / f"{name}.sqlite" for name in names), Path.home() / ".cache/foreknow/other-1/forge/terms.sqlite"]
    for path in old:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("CREATE TABLE words (text); PRAGMA user_version = 1")
    project.write({".git/forge/state/kept.json": "{}"})
    indexed(project)
    assert [path for path in old if path.exists()] == []
    assert (git / "forge/state/kept.json").exists()


def test_commits_that_were_rebased_away_are_dropped(project, monkeypatch):
    monkeypatch.setattr(cache, "_SPARE_COMMITS", 2)
    base = project.commit({"a.py": "x = 0\n"})
    for number in range(1, 25):
        project.git("reset", "-q", "--hard", base)
        project.commit({"a.py": f"x = {number}\n"})
        assert len(cache.load(open_repo(str(project.root)), HistoryLimits()).timeline.shas) == 2
    with closing(sqlite3.connect(project.root / ".git/forgot/history.sqlite")) as connection:
        assert connection.execute("SELECT count(*) FROM commits").fetchone() == (2,)


def test_another_snapshot_is_seen_only_inside_its_block(project):
    project.commit({"lib.py": "def old(): ...\n", "app.py": "from lib import old\nold()\n"})
    project.write({"lib.py": "def new(): ...\n"})
    opened = open_project(str(project.root))
    with opened.open_graph() as graph:
        before = everything(graph)
        with suppress(GitError), graph.at(CommitTree(opened.repo, opened.repo.head)):
            assert graph.names() == ["old"] and graph.users("lib.py", "old")
            raise GitError("the block ends early")
        assert graph.names() == ["new"] and everything(graph) == before


def test_the_cache_version_covers_all_code_that_indexing_loads():
    """A module that indexing newly imports must be covered, or be listed here as one that decides nothing stored."""
    package = Path(foreknow.__file__).parent
    covered = {Path(path).relative_to(package).as_posix() for path in cache_version.indexing_sources()}
    in_graph = {
        path.relative_to(package).as_posix() for end in ("py", "scm") for path in package.glob(f"graph/**/*.{end}")
    }
    assert all(path.startswith("graph/traverse/") for path in in_graph - covered)

    imported = set()
    for path in (path for path in covered if path.endswith(".py")):
        for node in ast.walk(ast.parse((package / path).read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("foreknow."):
                folder = node.module.removeprefix("foreknow.").replace(".", "/")
                for alias in node.names:
                    modules = (f"{folder}/{alias.name}", folder)
                    files = [module + end for module in modules for end in (".py", "/__init__.py")]
                    imported.add(next(file for file in files if (package / file).exists()))
    neutral = r"base/(git/|store/|process|config|deadline|errors|named_tuple|records|redact/fragments)"
    assert {path for path in imported - covered if not re.match(neutral, path)} == set()
