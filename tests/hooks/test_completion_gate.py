"""The completion gate."""

import time

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.base.git.state import code_state
from foreknow.base.store.state import open_state
from foreknow.domain.verify import runs
from tests.support.hook_runs import AUTH, FILES, Agent

STRICTER = {"src/auth.js": AUTH.replace("10", "20")}
TEST = "test/auth.test.js"
RUST = (
    "pub fn one() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn it() {\n        a();\n    }\n}\n"
)
PYTHON = 'def f(x):\n    """Says\n    a thing.\n    """\n    if x:\n        a()\n    b()\n'


@pytest.fixture
def agent(project):
    project.commit({**FILES, "src/lib.rs": RUST, "src/f.py": PYTHON})
    return Agent(project).start()


def verified(project, status=runs.PASS):
    repo = open_repo(str(project.root))
    digest = code_state(repo.root, repo).digest
    runs.log_run(open_state(repo.root, repo.git_dir), runs.VerifyRun(time.time(), status, False, repo.head, digest, {}))


def test_untested_code_sends_the_agent_back_once_for_each_state(agent):
    assert agent.stop() == ""
    agent.project.write(STRICTER)
    assert "`src/auth.js`, with no changed test" in agent.stop()
    assert agent.stop() == ""
    agent.project.commit({"README.md": "# Desk\nStricter now.\n"})
    assert agent.stop() == ""
    agent.project.write({"src/auth.js": AUTH.replace("10", "30")})
    assert "`src/auth.js`" in agent.stop()


def test_what_needs_no_test_or_has_one_gets_silence(agent):
    for files in (
        {**STRICTER, TEST: FILES[TEST] + "verifyToken('');\n"},
        {**STRICTER, "test/new.test.js": "check();\n"},
        {"README.md": "# More\n", "package.json": "{}", "vite.config.js": "a();", "src/a.css": "a {}"},
        {"src/auth.js": "// Checks a token.\n" + AUTH.replace("  return", "\treturn")},
        {"src/f.py": PYTHON.replace("a thing", "another thing") + "#no more\n"},
        {"src/lib.rs": RUST.replace("1", "2").replace("a()", "b()")},
    ):
        agent.project.write(files)
        assert agent.stop() == "", files
        agent.project.git("stash", "-u")


def test_what_only_looks_tested_or_harmless_is_sent_back(agent):
    for files in (
        {**STRICTER, TEST: FILES[TEST] + "// covered\n"},
        {**STRICTER, "test/new.test.js": ""},
        {**STRICTER, TEST: None},
        {"src/f.py": PYTHON.replace("    b()", "        b()")},
        {"src/lib.rs": RUST.replace("1", "2")},
        {"src/new.go": "package src\n"},
        {"src/clock.js": None},
    ):
        agent.project.write(files)
        assert f"`{next(iter(files))}`, with no changed test" in agent.stop(), files
        agent.project.git("stash", "-u")


def test_only_a_current_pass_counts(agent):
    verified(agent.project.write(STRICTER))
    assert agent.stop() == ""
    agent.project.write({"src/auth.js": AUTH.replace("10", "30")})
    assert "no passing `forge verify`" in agent.stop()
    verified(agent.project.write({"src/auth.js": AUTH.replace("10", "40")}), runs.FAIL)
    assert "no passing `forge verify`" in agent.stop()


def test_a_forgotten_file_is_named_as_the_commit_check_names_it(agent):
    renamed = {path: FILES[path].replace("verifyToken", "checkToken") for path in ("src/auth.js", "src/login.js", TEST)}
    verified(agent.project.write(renamed))
    [finding] = agent.project.forgot("check", "--worktree", "--json").json["findings"]
    agent.project.commit()
    said = agent.stop()
    assert all(f"`src/session.js:{place['line']}`" in said for place in finding["places"])
    assert finding["detail"] in said and "no changed test" not in said


def test_a_pair_that_the_team_has_silenced_is_not_owed(agent):
    agent.project.write({".forgotignore": "src/auth.js -> *\n", "src/auth.js": "", TEST: "check();\n"})
    assert agent.stop() == ""


def test_two_sessions_in_one_work_tree_answer_for_their_own_changes(project):
    project.commit(FILES)
    project.write({"src/old.js": "dirt();\n"})
    one, other, idle = (Agent(project, name).start() for name in ("one", "other", "idle"))
    one.edit(STRICTER)
    other.edit({"src/clock.js": "export const tick = () => 2;\n"})
    assert "Code changed in `src/auth.js`, with" in one.stop()
    assert "Code changed in `src/clock.js`, with" in other.stop()
    assert idle.stop() == ""


def test_dirt_in_a_repository_that_the_agent_only_walked_into_is_not_its_own(project):
    project.commit(FILES)
    visitor = Agent(project.write(STRICTER))
    visitor.fire("PostToolUse", tool_name="Bash", tool_input={"command": "cd ../project && cat src/auth.js"})
    assert visitor.stop() == ""


def test_the_users_name_for_a_session_wins_so_that_commands_agree(project, monkeypatch):
    project.commit(FILES)
    monkeypatch.setenv("FORGE_SESSION_ID", "mine")
    Agent(project.write(STRICTER), "the host's").start()
    assert project.forge("substrate", "Make tick return 2", "--json").json["minimality"]["scope"] == "session"
    assert Agent(project, "another of the host's").stop() == ""


def test_the_gate_stands_down_when_told_to_or_without_a_session(agent, monkeypatch):
    agent.project.write(STRICTER)
    assert Agent(agent.project, "").stop() == ""
    monkeypatch.setenv("FORGE_STOPGATE", "0")
    assert agent.stop() == ""
    monkeypatch.delenv("FORGE_STOPGATE")
    assert agent.stop() != ""
