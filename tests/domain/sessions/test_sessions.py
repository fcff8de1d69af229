import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.domain.sessions import baseline, edit_log, folder, identity, notes, work
from tests.support.projects import Project

FILES = {"a.py": "a = 1\n", "b.py": "b = 1\n", "c.py": "c = 1\n"}


class Agent:
    """A simulated session, which does what its host's hooks would."""

    def __init__(self, project, session):
        self.project, self.session = project, session
        assert baseline.start(self.repo, session)
        time.sleep(0.02)  # a file's time is coarser than the clock

    @property
    def repo(self):
        return open_repo(str(self.project.root))

    def edit(self, files):
        self.project.write(files)
        edit_log.extend(self.repo, self.session, files)

    def ran(self, command):
        return edit_log.extend_by_command(self.repo, self.session, command, str(self.project.root))

    def work(self):
        return work.session_changes(self.repo, self.session)

    def changed(self):
        return [change.path for change in self.work().changes]


def test_two_sessions_in_one_work_tree_each_see_only_their_own_changes(project):
    project.commit(FILES)
    project.write({"c.py": "c = 2\n", "scratch.txt": "older\n"})
    one, other = Agent(project, "one"), Agent(project, "other")
    one.edit({"a.py": "a = 2\n"})
    assert (one.changed(), other.changed()) == (["a.py"], [])
    other.edit({"b.py": None, "new.py": "n = 1\n"})
    assert (one.changed(), other.changed()) == (["a.py"], ["b.py", "new.py"])
    assert one.work().set_aside == ["b.py", "c.py", "new.py", "scratch.txt"]
    project.commit()
    assert (one.changed(), other.changed()) == (["a.py"], ["b.py", "new.py"])


def test_a_file_that_both_or_neither_claim_counts_for_both(project):
    project.commit(FILES)
    one, other = Agent(project, "one"), Agent(project, "other")
    one.edit({"a.py": "a = 2\n"})
    other.edit({"a.py": "a = 33\n"})
    project.write({"b.py": "b = 2\n"})
    assert one.changed() == other.changed() == ["a.py", "b.py"]


def test_a_claim_from_before_the_session_began_takes_nothing_from_it(project):
    project.commit(FILES)
    earlier = Agent(project, "earlier")
    earlier.edit({"a.py": "a = 2\n"})
    later = Agent(project, "later")
    earlier.edit({"b.py": "b = 2\n"})
    project.write({"a.py": "a = 2\nmore = 1\n"})
    assert later.changed() == ["a.py"]


def test_a_command_claims_what_it_changed_and_not_what_it_read(project):
    project.commit(FILES | {"sub dir/d.py": ""})
    one, other = Agent(project, "one"), Agent(project, "other")
    one.edit({"a.py": "a = 2\n"})
    assert other.ran("cat a.py b.py | grep -n 'a = ' /etc/hosts") == []
    project.write({"b.py": "b = 22\n", "c.py": None, "sub dir/d.py": "d = 1\n"})
    assert other.ran("""python -c "open('b.py','w')" && git rm -f c.py""") == ["b.py", "c.py"]
    assert other.ran("cd 'sub dir'; echo d = 1 >d.py") == ["sub dir/d.py"]
    assert one.ran("cat b.py") == []
    assert (one.changed(), other.changed()) == (["a.py"], ["b.py", "c.py", "sub dir/d.py"])


@pytest.mark.parametrize("seed", range(4))
def test_in_a_file_that_was_already_changed_only_the_new_lines_count(project, seed):
    chance = random.Random(seed)
    lines = [f"base {n}" for n in range(30)]
    project.commit({"a.txt": "\n".join(lines) + "\n"})

    def scatter(word):
        for n in range(6):
            lines.insert(chance.randrange(len(lines)), f"{word} {n}")
        project.write({"a.txt": "\n".join(lines) + "\n"})

    scatter("older")
    agent = Agent(project, "one")
    scatter("own")
    (change,) = agent.work().changes
    found = {at: line for hunk in change.hunks for at, line in enumerate(hunk.added, hunk.new_start)}
    assert found == {at: line for at, line in enumerate(lines, 1) if line.startswith("own")}
    assert "older" not in Path(folder.for_session(agent.repo, "one").path("baseline.json")).read_text()


def test_older_dirt_that_is_stashed_and_brought_back_is_still_older(project):
    project.commit(FILES)
    project.write({"a.py": "a = 2\n"})
    agent = Agent(project, "one")
    project.git("stash")
    project.git("stash", "pop")
    assert agent.changed() == []


@pytest.mark.parametrize("arrival", ["checkout", "merge", "reset"])
def test_what_git_brings_is_not_the_work_of_the_session(project, arrival):
    project.commit(FILES)
    project.git("checkout", "-qb", "theirs")
    project.commit({"b.py": "b = 2\n"})
    project.git("checkout", "-q", "main")
    agent = Agent(project, "one")
    project.git(arrival, *["--hard"] * (arrival == "reset"), "theirs")
    project.git("checkout", "-qb", "mine")
    project.commit({"a.py": "a = 2\n"})
    project.write({"c.py": "c = 2\n"})
    assert agent.changed() == ["a.py", "c.py"]


def test_own_commits_count_without_a_reflog_and_from_before_the_first_commit(project, tmp_path):
    bare = Project(tmp_path / "unlogged").init()
    bare.git("config", "core.logAllRefUpdates", "false")
    bare.commit({"b.py": ""})
    for one in (bare, project):
        agent = Agent(one, "one")
        one.commit({"a.py": "a = 2\n"})
        one.commit({"c.py": "c = 2\n"})
        assert agent.changed() == ["a.py", "c.py"]


def test_without_a_baseline_all_uncommitted_work_counts(project):
    project.commit(FILES)
    project.write({"a.py": "a = 2\n", "new.py": "", "env/pyvenv.cfg": "", "env/x.py": "", "node_modules/y.js": ""})
    for session in ("", "never-started"):
        found = work.session_changes(open_repo(str(project.root)), session)
        assert (found.scope, [change.path for change in found.changes]) == ("worktree", ["a.py", "new.py"])


@pytest.mark.parametrize("content", ["", "[]", '{"v":1}', '{"v":1,"head":"--x","started":1,"dirt":{}}', '{"v":2}'])
def test_a_damaged_or_newer_baseline_hides_nothing_and_is_left_alone(project, content):
    project.commit(FILES)
    project.write({"a.py": "a = 2\n"})
    agent = Agent(project, "one")
    file = Path(folder.for_session(agent.repo, "one").path("baseline.json"))
    file.write_text(content)
    assert not baseline.start(agent.repo, "one")
    assert (agent.work().scope, agent.changed(), file.read_text()) == ("worktree", ["a.py"], content)
    assert [gap.code for gap in agent.work().degraded] == ["session"] * (content == '{"v":2}')


def test_runs_at_the_same_moment_start_once_speak_once_and_lose_no_claim(project):
    project.commit(FILES)
    repo = open_repo(str(project.root))

    def hook(number):
        edit_log.extend(repo, "one", [f"{number}.py"])
        return baseline.start(repo, "one"), notes.first_time(repo, "one", "said/this")

    with ThreadPoolExecutor(6) as pool:
        started, spoke = zip(*pool.map(hook, range(6)), strict=True)
    assert (sum(started), sum(spoke)) == (1, 1)
    assert notes.first_time(repo, "other", "said/this")
    assert len(json.loads(Path(folder.for_session(repo, "one").path("trail.json")).read_text())["claims"]) == 6


def test_any_id_stays_inside_the_state_folder_and_idle_sessions_are_removed(project):
    project.commit(FILES)
    repo = open_repo(str(project.root))
    for session in ("../../../escape", "idle"):
        baseline.start(repo, session)
    os.utime(folder.for_session(repo, "idle").folder, (1, 1))
    baseline.start(repo, "new")
    assert baseline.read(repo, "idle") is None
    assert baseline.read(repo, "../../../escape")
    assert len(os.listdir(project.root / ".git/forge/state/sessions")) == 2


def test_the_variable_of_the_user_wins_and_of_two_hosts_the_one_with_a_baseline(project, monkeypatch):
    project.commit(FILES)
    Agent(project, "inner")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "outer")
    monkeypatch.setenv("CODEX_THREAD_ID", "inner")
    assert work.session_changes(open_repo(str(project.root)), None).scope == "session"
    monkeypatch.setenv("FORGE_SESSION_ID", "mine")
    assert identity.candidates() == ["mine"]


@pytest.mark.parametrize(("env", "loaded"), [({}, []), ({"CODEX_THREAD_ID": "one"}, ["codex"])])
def test_finding_the_session_loads_only_the_tools_that_have_set_a_variable(env, loaded):
    code = "import sys; from foreknow.domain.sessions import identity; identity.candidates(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], env=os.environ | env, text=True).split()
    assert [name.rpartition(".")[2] for name in modules if ".hosts.agents." in name] == loaded
