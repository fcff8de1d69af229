import importlib
import pkgutil
import random

import pytest

from tests.graph import conventions, languages
from tests.support import graphs
from tests.support.projects import Project

CASES = [
    pytest.param(case, id=f"{module.name}: {case.name}")
    for package in (languages, conventions)
    for module in pkgutil.iter_modules(package.__path__)
    for case in importlib.import_module(f"{package.__name__}.{module.name}").CASES
]


@pytest.fixture(autouse=True)
def tracebacks(isolated, monkeypatch):
    monkeypatch.setenv("FORGE_DEBUG", "1")


@pytest.mark.parametrize("case", CASES)
def test_resolves_as_the_language_does(case, project):
    assert case.imports or case.uses or case.absent or case.defines
    graph = graphs.fresh(project.write(case.files).root)
    edges = graphs.edges(graph)
    defined = {f"{path}:{symbol.qualname}" for path, (symbols, *_) in graph.items() for symbol in symbols}
    assert set(case.defines) - defined == set()
    for path, expected in (case.imports or {}).items():
        assert {link.path for link in graph[path][2] if link.imported} == set(expected), path
    assert set(case.uses) - edges == set(), "\n".join(sorted(edges))
    assert set(case.absent) & edges == set()


@pytest.mark.parametrize("case", graphs.mostly_slow(entry.values[0] for entry in CASES), ids=[one.id for one in CASES])
def test_a_refresh_equals_a_build_as_files_come_empty_and_go(case, tmp_path):
    folder = Project(tmp_path)
    chooser = random.Random(case.name)
    paths = list(case.files)
    for content in (case.files.get, lambda path: "", case.files.get, lambda path: None):
        for path in chooser.sample(paths, len(paths)):
            folder.write({path: content(path)})
            assert graphs.refreshed(folder.root) == graphs.fresh(folder.root), path
