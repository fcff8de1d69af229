"""Reading a history, following renames, and keeping the stored copy equal to a fresh one."""

import random

import pytest

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import log
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import open_repo
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits, Timeline
from tests.support.histories import edit, record, touch


def load(project, *limits, use_cache=True):
    return cache.load(open_repo(project.root), HistoryLimits(*limits), use_cache).timeline


def meaning(timeline):
    """All that a timeline says, without the numbers that it happens to use."""
    emails = list(timeline.author_ids)
    commits = []
    for at in timeline.positions():
        names = sorted(timeline.paths[file] for file in timeline.files[at])
        commits.append((timeline.shas[at], timeline.times[at], emails[timeline.authors[at]], names))
    touches = {path: [timeline.shas[at] for at in timeline.touches_of(path)] for path in timeline.file_ids}
    return commits, {path: shas for path, shas in touches.items() if shas}


def sizes(timeline):
    return {path: len(shas) for path, shas in meaning(timeline)[1].items()}


@pytest.fixture
def asked(monkeypatch):
    """The commits whose changes were read from git."""
    shas, read = [], log.read
    monkeypatch.setattr(log, "read", lambda repo, wanted, deadline: shas.extend(wanted) or read(repo, wanted, deadline))
    return shas


def test_a_commit_is_read_whole_whatever_its_fields_hold(project):
    first = project.commit({"M": "one\n" * 9, "\nA": "x"}, "R100 2020-01-01\tdate")
    project.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", "", env={"GIT_AUTHOR_EMAIL": ""})
    project.commit({"M": None, "\udce9": "one\n" * 9 + "two\n", "\nA": None}, "café\n\nbody")
    root, empty, last = cache.read_log(open_repo(project.root), 10).commits
    added = (("A", "\nA", ""), ("A", "M", ""))
    assert root == (first, (), project.clock - 86_400, "test", "test@example.com", "R100 2020-01-01\tdate", added)
    assert (empty.parents, empty.email, empty.subject, empty.changes) == ((first,), "", "", ())
    assert (last.subject, last.changes) == ("café", (("D", "\nA", ""), ("R", "\udce9", "M")))


def test_a_long_history_comes_back_in_order(project):
    record(project, [[f"file{number % 7}"] for number in range(650)])
    commits = cache.read_log(open_repo(project.root), 5000).commits
    assert [commit.sha for commit in commits] == project.git("rev-list", "--reverse", "HEAD").split()
    assert [commit.changes[0][1] for commit in commits] == [f"file{number % 7}" for number in range(650)]


def test_history_follows_a_rename_and_a_new_file_under_the_old_name_starts_afresh(project):
    record(project, [["a"]] * 4).git("mv", "a", "b")
    touch(project, "b")
    touch(project, "a")
    assert sizes(load(project)) == {"b": 5, "a": 1}


def test_a_rename_in_a_bulk_commit_is_followed(project):
    record(project, [["a"]] * 4).git("mv", "a", "b")
    touch(project, "x", "y", "z")
    assert sizes(load(project, 5000, 3)) == {"b": 4}


def test_a_branch_that_still_used_the_old_name_adds_to_the_same_history(project):
    record(project, [["a"]] * 4).git("branch", "side")
    project.git("mv", "a", "b")
    project.commit()
    project.git("switch", "-q", "side")
    touch(project, "a")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-edit", "side")
    assert sizes(load(project)) == {"b": 6}


def test_a_copied_file_leaves_the_original_its_history(project):
    record(project, [["README.md"]] * 5).git("config", "diff.renames", "copies")
    project.write({"docs/doc.md": (project.root / "README.md").read_bytes()})
    touch(project, "README.md")
    assert sizes(load(project)) == {"README.md": 6, "docs/doc.md": 1}


def test_only_unseen_commits_are_read(project, asked):
    def read_by_a_check():
        asked.clear()
        load(project)
        return asked

    record(project, [["a"]] * 5).git("branch", "side", "HEAD~2")
    assert len(read_by_a_check()) == 5
    assert read_by_a_check() == []
    assert [touch(project, "b")] == read_by_a_check()
    project.git("switch", "-q", "side")
    assert read_by_a_check() == []
    assert [touch(project, "c")] == read_by_a_check()
    project.git("rebase", "-q", "main")
    assert [project.git("rev-parse", "HEAD")] == read_by_a_check()


def test_a_new_commit_is_appended_without_listing_the_history(project, monkeypatch):
    load(record(project, [["a"]] * 5))
    touch(project, "a")
    monkeypatch.delattr(log, "newest")
    assert sizes(load(project)) == {"a": 6}


def test_past_the_deadline_the_progress_is_kept(project, asked, monkeypatch):
    record(project, [["a"]] * 10)
    read = log.read

    def slow(repo, shas, deadline):
        yield from read(repo, shas[:4], deadline)
        if shas[4:]:
            raise DeadlinePassed("out of time")

    monkeypatch.setattr(log, "read", slow)
    runs = [cache.load(open_repo(project.root, Deadline(60)), HistoryLimits()) for _ in range(3)]
    assert [(len(timeline), [code for code, _ in degraded]) for timeline, degraded in runs] == [
        (4, ["deadline"]),
        (8, ["deadline"]),
        (10, []),
    ]
    assert runs[0].timeline.shas == runs[2].timeline.shas[-4:]
    assert len(asked) == 10


def random_step(project, chooser, number):
    names = project.git("ls-files").split()
    other = "side" if project.git("branch", "--show-current") == "main" else "main"
    step = chooser.choice(["edit"] * 5 + ["rename"] * 3 + ["switch"] * 2 + ["delete", "merge", "rebase", "amend"])
    if step == "switch":
        project.git("switch", "-q", other)
    elif step in ("merge", "rebase"):
        project.git(step, "-q", "-Xours", other, env={"GIT_EDITOR": "true"}, check=False)
        project.git(step, "--abort", check=False)
    elif step == "amend":
        edit(project, chooser.choice("abcdef")).stage().git("commit", "-q", "--amend", "--allow-empty", "--no-edit")
    elif step == "edit" or not names:
        touch(project, *chooser.sample("abcdef", chooser.randint(1, 4)), days=chooser.choice([-2, 0, 1, 1]))
    else:
        old = chooser.choice(names)
        new = chooser.choice([name for name in [*"abcdef", f"n{number}"] if name not in names])
        project.commit({old: None} | ({new: (project.root / old).read_bytes()} if step == "rename" else {}))


@pytest.mark.parametrize("seed", range(4))
def test_a_caught_up_timeline_equals_a_fresh_one(project, seed):
    chooser = random.Random(seed)
    record(project, [["a", "b"], ["c", "d"]] * 2).git("branch", "side")
    for number in range(35):
        random_step(project, chooser, number)
        if chooser.random() < 0.7:
            for limits in ((5000, 3), (6, 3)):
                assert meaning(load(project, *limits)) == meaning(load(project, *limits, use_cache=False))


def test_a_sliding_window_equals_a_fresh_one_or_asks_for_a_rebuild():
    compared = 0
    for seed in range(300):
        chooser, limits, commits = random.Random(seed), HistoryLimits(8, 2), []
        timeline = Timeline(limits)
        for number in range(16):
            names = chooser.sample("abcdefgh", 6)
            statuses = chooser.choices("MMMADRR", k=chooser.randint(0, 3))
            changes = tuple((status, names.pop(), names.pop() if status == "R" else "") for status in statuses)
            commits.append(Commit(str(number), (), number, "", chooser.choice("xy"), "", changes))
            timeline.append(commits[-1])
            fresh = Timeline(limits)
            for commit in commits[-8:]:
                fresh.append(commit)
            if timeline.needs_rebuild():
                timeline = fresh
            else:
                compared += number >= 8
                assert meaning(timeline) == meaning(fresh)
    assert compared > 1500
