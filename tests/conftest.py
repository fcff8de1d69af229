import os

import pytest

from foreknow.domain.hosts import agents
from tests.support.folders import CHECKOUT
from tests.support.projects import Project, use_reftable_git

_OURS = ("GIT_", "FORGE_", "XDG_", "FORGOT_")
_OF_CODING_TOOLS = ("CLAUDE", "CURSOR_", *filter(None, agents.TABLE.values()))


def pytest_ignore_collect(collection_path):
    """Windows runs tests/windows, and no other system does. The other tests use sh, links and signals."""
    is_for_windows = collection_path.is_relative_to(CHECKOUT / "tests/windows")
    if collection_path.name.startswith("test_") and is_for_windows != (os.name == "nt"):
        return True
    return None  # False would overrule pytest's own choices


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's home, git settings or repository."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_OURS + _OF_CODING_TOOLS) or name in ("NO_COLOR", "SKIP"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("FORGE_DEADLINE_MS", "0")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(home)


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project(tmp_path / "project").init()


@pytest.fixture(params=[(), ("--model", "classic")], ids=["default", "classic"])
def model(request):
    """The flags that choose each model of the commit check."""
    return request.param


@pytest.fixture
def check(model):
    """Runs `forgot check --json` in a project, with each model."""
    return lambda project, *args, **options: project.forgot("check", "--json", *model, *args, **options)


@pytest.fixture
def reftable_project(tmp_path, monkeypatch):
    """An empty git repository whose refs are in a reftable, as are those of any other that the test makes."""
    use_reftable_git(monkeypatch)
    return Project(tmp_path / "project").init()
