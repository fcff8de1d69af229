"""A convention adds edges through the workspace, so a refresh keeps them up to date."""

from foreknow.graph.refresh import relink
from foreknow.graph.resolve.convention import Convention
from tests.support.graphs import edges, fresh, refreshed


class GoldenFiles(Convention):
    """`x.py` depends on `x.golden`, and the fixture `golden` is that file."""

    languages = ("python",)

    def implied(self, ws, path):
        golden = f"{path.rpartition('.')[0]}.golden"
        return ((golden, ""),) if ws.exists(golden) else ()

    def injected(self, ws, path, name):
        return self.implied(ws, path) if name == "golden" else ()


def test_a_listed_convention_adds_edges_in_its_languages_only(project, monkeypatch):
    monkeypatch.setattr(relink, "CONVENTIONS", (*relink.CONVENTIONS, GoldenFiles()))
    project.write(
        {
            "conftest.py": "import pytest\n@pytest.fixture\ndef db(): ...\n",
            "test_a.py": "def test_a(golden, db): ...\n",
            "b.go": "package b\n",
            "b.golden": "",
        }
    )
    before = edges(refreshed(project.root))
    assert "test_a.py:test_a -> conftest.py:db" in before
    assert not [edge for edge in before if ".golden" in edge]

    project.write({"test_a.golden": ""})
    graph = refreshed(project.root)
    assert {"test_a.py: -> test_a.golden", "test_a.py:test_a -> test_a.golden"} <= edges(graph)
    assert graph == fresh(project.root)
