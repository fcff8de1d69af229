"""Untracked environments, installed packages and build folders are in no change and in no index."""

import pytest

from tests.support.check_reports import check
from tests.support.projects import Project

CALLER = "from billing import charge\ncharge()\n"
OUTPUT = {
    "tools/py311/pyvenv.cfg": "home = /usr/bin\n",
    "tools/py311/bin/run.py": CALLER,
    "conda/conda-meta/history": "",
    "conda/bin/run.py": CALLER,
    "web/node_modules/pad/run.py": CALLER,
    "web/.next/server/run.py": CALLER,
    "target/CACHEDIR.TAG": "",
    "target/debug/run.py": CALLER,
    "out/CMakeCache.txt": "",
    "out/run.py": CALLER,
    "vendor/composer/installed.json": "{}",
    "vendor/acme/run.py": CALLER,
    "vendor/bundle/ruby/run.py": CALLER,
    "billing.egg-info/run.py": CALLER,
}
OWN = {"billing.py": "def charge(): ...\n", "tools/report.py": CALLER}


@pytest.fixture
def littered(project):
    project.commit({"billing.py": "def charge(): pass\n"})
    return project.write(OWN | OUTPUT)


def test_it_is_no_part_of_the_change(littered):
    assert check(littered, "--worktree").json["staged"] == list(OWN)
    targets = littered.forge("impact", "--diff", "--json").json["targets"]
    assert sorted({target["file"] for target in targets}) == list(OWN)


def test_it_is_not_indexed_with_or_without_git(littered, tmp_path):
    for place in (littered, Project(tmp_path / "plain").write(OWN | OUTPUT)):
        assert place.forge("impact", "charge", "--json").json["impactedFiles"] == list(OWN)


def test_the_check_never_asks_to_add_it(project):
    project.commit({"app.js": "run()\n"})
    project.stage({"app.js": "import pad from './node_modules/pad/index.js'\n"})
    outcome = check(project.write({"node_modules/pad/index.js": "export default 1\n"}))
    assert (outcome.status, outcome.json["missing"]) == (0, [])


def test_new_sources_count_where_a_tool_wrote_among_tracked_files(project):
    project.commit({"native/a.c": "int a;\n"})
    project.write({"native/CMakeCache.txt": "", "native/b.c": "int b;\n"})
    assert "native/b.c" in check(project, "--worktree").json["staged"]


def test_what_is_tracked_counts_wherever_it_is(littered):
    littered.git("add", "web/node_modules/pad/run.py")
    assert "web/node_modules/pad/run.py" in littered.forge("impact", "charge", "--json").json["impactedFiles"]
