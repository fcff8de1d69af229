"""How long the atlas's cache lives, and how large it gets."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import foreknow
from foreknow.graph import atlas
from tests.graphs import indexed
from tests.support import Project


def installed_copy(folder):
    shutil.copytree(Path(foreknow.__file__).parent, folder / "foreknow", ignore=shutil.ignore_patterns("__pycache__"))
    return Project(folder)


def test_a_cache_serves_one_edition_of_the_queries_resolvers_and_grammars(project, tmp_path):
    def built(*env):
        answer = project.forge("atlas", "has", "Cart", env=dict(env))
        return answer.out, {path.name for path in (project.root / ".git/forge").iterdir()}

    project.commit({"Cart.java": "class Cart {}\n"})
    copy = installed_copy(tmp_path / "copy")
    from_copy = "PYTHONPATH", str(copy.root)
    _, first = built()
    assert built(from_copy) == ("Cart.java:1  class Cart\n", first)

    query = copy.root / "foreknow/graph/languages/java.scm"
    query.write_text(query.read_text().replace("definition.class", "definition.struct"))
    text, both = built(from_copy)
    assert (text, len(both)) == ("Cart.java:1  struct Cart\n", 2)

    resolver = copy.root / "foreknow/graph/languages/js/resolver.py"
    resolver.write_text(resolver.read_text() + "# changed\n")
    _, later = built(from_copy)
    assert (len(later), later & both) == (2, both - first)

    copy.write({"tree_sitter/marker": "", "tree_sitter_go-9.0.dist-info/METADATA": ""})
    assert len(built(from_copy)[1] - later) == 1


def test_a_cache_of_mostly_old_contents_is_built_anew(project, monkeypatch):
    monkeypatch.setattr(atlas, "_SPARE_CONTENTS", 2)
    stored = []
    for number in range(8):
        assert indexed(project.write({"a.py": f"x = {number}\n"})) == ["a.py"]
        with closing(sqlite3.connect(*(project.root / ".git/forge").iterdir())) as connection:
            stored += connection.execute("SELECT count(*) FROM contents").fetchone()
    assert stored == [1, 2, 3, 4, 5, 6, 1, 2]
