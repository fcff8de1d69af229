"""Asking git only about the folders that changed finds the same untracked files as a whole search."""

import os
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest

from foreknow.base.git import files
from foreknow.base.git.repo import open_repo
from foreknow.base.store.database import Schema, open_cache
from foreknow.graph.files import snapshots, untracked_cache
from tests.support import graphs

NAMES = ("a", "b", "c*", "d.log")
RULES = ("", "*", "*.log", "a/", "b", "/a/b", "*\n!*/\n!a", ".gitignore", "!d.log")
TICK = 0.012  # longer than that of the kernel's clock for file times


@pytest.fixture(autouse=True)
def settled_at_once(monkeypatch):
    monkeypatch.setattr(untracked_cache, "RACY_NS", int(TICK * 1e9))


@pytest.fixture
def searches(monkeypatch):
    """The folders that each search was held to; none for the whole tree."""
    asked = []
    for name in ("untracked", "untracked_tops"):
        real = getattr(files, name)
        monkeypatch.setattr(files, name, lambda repo, among=(), f=real: asked.append([*among]) or f(repo, among))
    return asked


def watched(project, wait=TICK):
    time.sleep(wait)
    repo = open_repo(str(project.root))
    folders, schema = [os.path.join(repo.git_dir, "forge")], Schema("watch", 1, ())
    with open_cache(folders, schema) as db:
        return untracked_cache.untracked_later(repo, db, files.tracked(repo))()


def remove(place):
    shutil.rmtree(place) if place.is_dir() and not place.is_symlink() else place.unlink()


def meddle(project, chance):
    place, other = (project.root.joinpath(*chance.choices(NAMES, k=chance.randint(1, 4))) for _ in range(2))
    rules = chance.choice(RULES)
    outer = chance.choice([project.root / ".git/info/exclude", Path.home() / ".config/git/ignore", Path.home() / "own"])

    def write(file, text):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def turn_into_folder():
        file = project.root / chance.choice(files.tracked(open_repo(str(project.root))) or ["a"])
        remove(file)
        write(file / "a", "x")

    often = [
        lambda: write(place, "x"),
        lambda: write(place, "x"),
        lambda: write(place.parent / ".gitignore", rules),
        lambda: place.mkdir(parents=True),
        lambda: remove(place),
        lambda: place.rename(other),
    ]
    seldom = [
        turn_into_folder,
        lambda: place.symlink_to(chance.choice(["..", "a", "missing"])),
        lambda: write(outer, rules),
        lambda: project.git("config", "core.excludesFile", "~/own"),
        lambda: project.git("init", "-q", str(place), check=False),
        lambda: project.git("add", "-f", "--", str(place), check=False),
        lambda: project.git("rm", "-rq", "--cached", "--", str(place), check=False),
    ]
    with suppress(OSError):
        chance.choice(often * 3 + seldom)()


@pytest.mark.parametrize("seed", range(6))
def test_the_answer_is_that_of_a_whole_search(project, seed):
    chance = random.Random(seed)
    project.commit({f"{a}/{b}/{c}/a": "x" for a in NAMES[:3] for b in NAMES[:2] for c in NAMES[1:3]})
    for step in range(50):
        meddle(project, chance)
        found = watched(project, chance.choice([0, TICK, TICK]))
        assert sorted(found) == sorted(files.untracked(open_repo(str(project.root)))), f"step {step}"


def test_only_changed_and_untracked_folders_are_searched(project, searches):
    project.commit({"app/models/user.py": "", "app/views/home.py": ""})
    assert watched(project) == []
    searches.clear()
    assert (watched(project), searches) == ([], [])
    (project.root / "app/models/new").mkdir()
    assert (watched(project), searches) == ([], [["app/models"], ["app/models/new/"]])
    project.write({"app/models/new/deep/order.py": ""})
    assert watched(project) == ["app/models/new/deep/order.py"]


def test_an_edit_of_an_ignore_file_that_ignores_itself_shows(project):
    project.commit({"app/user.py": ""})
    project.write({"app/.gitignore": "*\n", "app/order.py": ""})
    assert watched(project) == []
    (project.root / "app/.gitignore").write_text(".gitignore\n")
    assert watched(project) == ["app/order.py"]


def test_a_stray_repository_in_a_tracked_folder_hides_nothing(project):
    project.commit({"app/user.py": ""})
    project.git("init", "-q", "app")
    project.write({"app/new/order.py": ""})
    assert watched(project) == ["app/new/order.py"]


def test_a_folder_that_changed_just_now_is_searched_again(project, searches, monkeypatch):
    monkeypatch.setattr(untracked_cache, "RACY_NS", 60 * 10**9)
    project.commit({"app/user.py": ""})
    assert (watched(project), watched(project), searches) == ([], [], [[], []])


def test_watching_goes_on_after_the_disk_is_mounted_anew(project, searches, monkeypatch):
    project.commit({"app/user.py": ""})
    assert watched(project) == []
    real = os.stat

    class Remounted:
        def __init__(self, path, **more):
            self.about = real(path, **more)
            self.st_dev = self.about.st_dev + 1

        def __getattr__(self, name):
            return getattr(self.about, name)

    monkeypatch.setattr(os, "stat", Remounted)
    assert watched(project) == []
    searches.clear()
    assert (watched(project), searches) == ([], [])


@pytest.mark.parametrize("why", ["times stand still", "setting"])
def test_the_whole_tree_is_searched_where_times_are_not_trusted(project, searches, monkeypatch, why):
    project.commit({"app/user.py": ""})
    if why == "setting":
        project.git("config", "core.untrackedCache", "false")
    else:
        real, frozen = os.stat, {}
        monkeypatch.setattr(os, "stat", lambda path, **more: frozen.setdefault(path, real(path, **more)))
        monkeypatch.setattr(os, "utime", lambda *_: None)
    assert watched(project) == []
    project.write({"app/order.py": ""})
    assert (watched(project), searches) == (["app/order.py"], [[], []])
    assert not list((project.root / ".git").glob("forge-trial*"))


def test_the_graph_of_a_large_tree_sees_a_new_file(project, searches, monkeypatch):
    monkeypatch.setattr(snapshots, "_MIN_FILES_FOR_UNTRACKED_CACHE", 1)
    project.commit({"app/user.py": "def name(): ...\n"})
    time.sleep(TICK)
    before = graphs.refreshed(project.root)
    project.write({"app/order.py": "from app.user import name\n"})
    assert before != graphs.refreshed(project.root) == graphs.fresh(project.root)
    assert ["app"] in searches
