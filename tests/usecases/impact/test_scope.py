"""`forge scope`."""

import random

import pytest

from foreknow.usecases.impact.scope import Coupling, group_files
from tests.support.projects import Project

FILES = {
    "util.py": "def log(): ...\n",
    "auth.py": "from util import log\ndef verify():\n    log()\n",
    "login.py": "from auth import verify\ndef login():\n    verify()\n",
    "page.py": "from login import login\ndef page():\n    login()\n",
    "report.py": "from util import log\ndef report():\n    log()\n",
    "report.sql": "",
}


def ask(project, *files):
    return project.forge("scope", "--json", *files).json


def groups(answer):
    return [group["touched"] for group in answer["clusters"]]


def test_files_that_only_share_a_library_can_be_worked_on_apart(project):
    answer = ask(project.write(FILES), "report.py", "login.py", "auth.py")
    assert (answer["independentGroups"], groups(answer)) == (2, [["auth.py", "login.py"], ["report.py"]])
    assert answer["clusters"][0]["coupled"] == ["page.py", "util.py"]
    assert answer["clusters"][0]["joinedBy"] == ["login.py uses auth.py"]
    assert answer["shared"] == ["util.py"]
    assert "2 groups, which can be worked on apart" in project.forge("scope", "report.py", "auth.py").out


def test_a_chain_through_an_unnamed_file_joins_two(project):
    [group] = ask(project.write(FILES), "auth.py", "page.py")["clusters"]
    assert group["joinedBy"] == ["page.py uses auth.py through login.py"]
    assert group["coupled"][0] == "login.py"


def test_history_ties_files_that_the_graph_does_not(project):
    project.commit(FILES)
    for turn in range(7):
        project.commit({"report.py": f"{FILES['report.py']}# {turn}\n", "report.sql": f"-- {turn}\n"})
        project.commit({"notes.txt": str(turn)})
    assert groups(ask(project, "report.py", "report.sql", "auth.py")) == [["report.py", "report.sql"], ["auth.py"]]
    first = ask(project, "report.py")["clusters"][0]["evidence"][0]
    assert (first["file"], first["relations"]) == ("report.sql", ["co-change"])
    assert "8 of the 8 commits" in first["detail"]


def test_a_deleted_file_keeps_its_ties(project):
    project.commit(FILES)
    assert groups(ask(project.write({"auth.py": None}), "auth.py", "login.py")) == [["auth.py", "login.py"]]


def test_an_unknown_file_is_not_called_independent(project):
    done = project.write(FILES).forge("scope", "auth.py", "logn.py", "--json")
    assert (done.status, done.json["found"], done.json["clusters"]) == (2, False, [])
    assert done.json["near"][0] == "login.py"


def test_without_git_it_says_that_history_is_missing(tmp_path):
    answer = ask(Project(tmp_path / "plain").write(FILES), "auth.py", "login.py")
    assert (answer["independentGroups"], answer["degraded"][0]["code"]) == (1, "no-history")


@pytest.mark.parametrize("seed", range(20))
def test_groups_are_the_connected_parts_in_any_order(seed):
    chance = random.Random(seed)
    named = list("abcdefgh")
    ties = [
        Coupling(chance.choice(named), chance.choice("abcdefghxyz"), "reverse", chance.random(), "") for _ in range(8)
    ]
    found = group_files(named, ties)
    number = {path: at for at, group in enumerate(found) for path in group.touched}
    assert sorted(path for group in found for path in group.touched) == named
    assert all(number[tie.named] == number[tie.other] for tie in ties if tie.other in number)
    assert all(len(group.couplings) == len(group.touched) - 1 for group in found)
    assert group_files(named[::-1], ties[::-1]) == found
