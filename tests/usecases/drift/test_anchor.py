import subprocess

import pytest

from foreknow.domain.drift import goal as goal_file
from foreknow.usecases.drift import anchor as use_case
from foreknow.usecases.shared.project import open_project
from tests.domain.sessions.test_sessions import Agent
from tests.support.projects import SCRIPTS, Project
from tests.support.shop import FILES
from tests.usecases.briefing.test_substrate import AUTH

GOAL = "Make redirect default to status 303 instead of 302"
HELPERS, LOGGER = "src/shop/helpers.py", "src/shop/logger.py"
ON_GOAL = {HELPERS: FILES[HELPERS].replace("302", "303")}
STRAY = {LOGGER: FILES[LOGGER] + "    colour = True\n"}


def judged(project, goal=GOAL):
    return use_case.anchor(open_project(str(project.root)), goal)


def test_it_names_the_file_that_the_goal_does_not_explain(project):
    project.commit(FILES)
    done = project.write(ON_GOAL | STRAY).forge("anchor", GOAL, "--json")
    answer = done.json
    assert (done.status, answer["drift"], answer["driftScore"]) == (0, True, 0.5)
    assert (answer["changed"], answer["onGoal"], answer["offGoal"]) == ([HELPERS, LOGGER], [HELPERS], [LOGGER])
    assert answer["keywords"][0] == "redirect"
    assert f"off goal:\n  - {LOGGER}: nothing ties it" in project.forge("anchor", GOAL, cwd="src").out
    inside = project.forge("substrate", GOAL, "--json").json["goalAnchor"]
    assert inside == {key: answer[key] for key in inside}
    assert project.git("status", "--porcelain", "--ignored").count("\n") == 1


@pytest.mark.parametrize("changelog", ["CHANGES.md", "CHANGES.rst", "changelog/1234.bugfix.rst", "docs/history.rst"])
def test_tests_and_a_changelog_line_are_on_goal(project, changelog):
    project.commit(FILES)
    tests = {
        "tests/test_moves.py": FILES["tests/test_moves.py"] + "def test_see_other():\n    assert shop.redirect('/')\n",
        "tests/test_helpers.py": "def test_it():\n    assert True\n",
    }
    result = judged(project.write(ON_GOAL | tests | {changelog: "- Browsers now follow up with GET.\n"}))
    assert (result.off_goal, len(result.on_goal)) == ([], 4)


@pytest.mark.parametrize("goal", [GOAL, "fix the login validation", "Add rate limiting", "Change send_file"])
def test_a_change_that_is_all_about_something_else_is_drift(project, goal):
    project.commit(FILES)
    assert judged(project.write(STRAY), goal).off_goal == [LOGGER]


def test_the_goal_is_stored_shown_used_and_cleared(project, tmp_path):
    project.commit(FILES)
    assert project.forge("anchor", "--json").status == 2
    assert project.forge("anchor", "set", GOAL, cwd="src").status == 0
    assert Project(tmp_path).forge("anchor", "show", "--repo", project.root).out == GOAL + "\n"
    project.write(ON_GOAL | STRAY)
    answer = project.forge("substrate", "Give LoggerConfig a colour", "--json").json["goalAnchor"]
    assert (answer["goal"], answer["stored"], answer["offGoal"]) == (GOAL, True, [LOGGER])
    assert project.forge("anchor", "--json").json["offGoal"] == [LOGGER]
    assert [project.forge("anchor", "clear", "--json").json["cleared"] for _ in range(2)] == [True, False]
    assert project.forge("anchor", "show", "--json").json["goal"] is None
    assert not (project.root / ".forge").exists()


def test_a_caller_and_a_document_of_what_changed_are_on_goal(project):
    project.commit(FILES | {"docs/api.md": "`send_file` sends a file.\n"})
    renamed = {
        HELPERS: FILES[HELPERS].replace("def redirect", "def forward"),
        "src/shop/__init__.py": "from .helpers import forward as forward\n",
        "src/shop/views.py": FILES["src/shop/views.py"].replace("redirect", "forward"),
        "docs/api.md": "`send_file` sends a file, and `forward` sends the browser on.\n",
    }
    assert judged(project.write(renamed | STRAY), "Find clearer names in helpers.py").off_goal == [LOGGER]


def test_a_file_that_the_commit_check_expects_is_on_goal(project):
    project.commit(FILES | {"deploy/routes.conf": ""})
    for turn in range(8):
        project.commit({HELPERS: f"{FILES[HELPERS]}# {turn}\n", "deploy/routes.conf": f"{turn}\n"})
        project.commit({"README.md": f"{turn}\n"})
    project.write(ON_GOAL)
    assert [one["path"] for one in project.forgot("check", HELPERS, "--json").json["missing"]] == ["deploy/routes.conf"]
    large = "".join(f"listen_{n} {n}\n" for n in range(300))
    assert judged(project.write({"deploy/routes.conf": large} | STRAY)).off_goal == [LOGGER]


def test_new_deleted_and_renamed_files_are_judged_and_what_tools_write_is_not(project):
    project.commit(FILES | {".forge/forge.config.json": '{"atlas": {"exclude": ["dist/"]}}'})
    project.git("mv", HELPERS, "src/shop/http.py")
    of_tools = dict.fromkeys([".forge/ledger/a.json", ".mcp.json", "AGENTS.md", ".vscode/a.json", "dist/a.js"], "{}")
    project.write({"README.md": None, "art/theme.css": "a { color: red }\n"} | of_tools)
    result = judged(project, "Rename helpers.py")
    assert (result.on_goal, result.off_goal) == (["src/shop/http.py"], ["README.md", "art/theme.css"])


@pytest.mark.parametrize(
    "clause", ["don't touch logger.py", "without changing src/shop/logger.py", "leave logger.py alone"]
)
def test_a_file_that_the_goal_spares_is_off_goal(project, clause):
    project.commit(FILES)
    result = judged(project.write(ON_GOAL | STRAY), f"{GOAL}, {clause}.")
    assert (result.off_goal, result.reasons[LOGGER]) == ([LOGGER], "the goal says to leave it alone")
    assert not judged(project, f"{GOAL}. Don't change the interface of logger.py").drift


def test_a_goal_that_could_mean_any_file_rules_none_out(project):
    project.commit(FILES)
    assert not any(judged(project.write(STRAY), goal).drift for goal in ("fix typo", "clean up", "wip"))


def test_each_edit_revert_and_commit_is_seen_at_once(project):
    project.commit(FILES | {"logo.png": b"\0\1"})
    steps = [
        (lambda: None, []),
        (lambda: project.write(STRAY), [LOGGER]),
        (lambda: project.write({"logo.png": b"\0\2", "README.md": ""}), ["README.md", "logo.png", LOGGER]),
        (lambda: project.git("checkout", "logo.png", "README.md"), [LOGGER]),
        (project.stage, [LOGGER]),
        (project.commit, []),
        (lambda: project.git("reset", "HEAD~"), [LOGGER]),
    ]
    for step, changed in steps:
        step()
        for _ in range(2):
            assert [change.path for change in judged(project).work.changes] == changed


def test_two_agent_sessions_each_see_only_their_own_changes(project):
    project.commit(FILES)
    project.write({"README.md": "Older dirt\n"})
    one, other = Agent(project, "one"), Agent(project, "other")
    as_one, as_other = {"FORGE_SESSION_ID": "one"}, {"CLAUDE_CODE_SESSION_ID": "other"}
    one.edit(ON_GOAL)
    before = project.forge("substrate", GOAL, "--json", env=as_other).json
    assert (before["minimality"]["note"], before["goalAnchor"]["changed"]) == ("pre-existing diff (not measured)", [])
    assert project.forge("lean", GOAL, env=as_other).out == "minimality: pre-existing diff (not measured)\n"
    other.edit(STRAY)
    answer = project.forge("substrate", GOAL, "--json", env=as_one).json
    assert (answer["goalAnchor"]["changed"], answer["goalAnchor"]["drift"]) == ([HELPERS], False)
    assert (answer["minimality"]["scope"], answer["minimality"]["footprint"]["files"]) == ("session", 1)
    assert project.forge("anchor", GOAL, "--json", env=as_other).json["changed"] == [LOGGER]
    assert project.forge("lean", GOAL, "--json").json["footprint"]["files"] == 3


def test_a_session_that_the_user_names_begins_with_its_first_substrate(project):
    project.commit(FILES)
    named = {"FORGE_SESSION_ID": "mine"}
    assert project.write(STRAY).forge("substrate", GOAL, "--json", env=named).json["goalAnchor"]["changed"] == []
    assert project.write(ON_GOAL).forge("anchor", GOAL, "--json", env=named).json["changed"] == [HELPERS]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_goal_file_may_be_saved_in_any_common_way(project, encoding):
    project.write({goal_file.PATH: "# Goal\r\n\r\nServe the café\r\n".encode(encoding)})
    assert goal_file.read(str(project.root)) == "Serve the café"


def test_a_goal_is_neither_read_nor_written_through_a_link_and_keeps_no_secret(project, tmp_path):
    (private := tmp_path / "private.txt").write_text("not for the agent")
    (project.root / ".forge").mkdir()
    (project.root / goal_file.PATH).symlink_to(private)
    assert goal_file.read(str(project.root)) == ""
    use_case.store_goal(open_project(str(project.root)), f"Replace ghp_{'a1B2' * 9} in the script")
    assert (goal_file.read(str(project.root)), private.read_text()) == (
        "Replace [redacted] in the script",
        "not for the agent",
    )


def test_bad_input_is_named_and_substrate_still_answers(project, tmp_path):
    project.commit(FILES)
    for words, cause in ((["set"], "needs the goal"), ([" "], "is empty"), (["set", "x" * 20_000], "longer than")):
        done = project.forge("anchor", *words, "--json")
        assert (done.status, cause in done.json["error"]) == (2, True)
    outside = Project(tmp_path / "plain").forge("anchor", GOAL)
    assert (outside.status, "not in a git repository" in outside.err) == (2, True)
    answer = project.write(STRAY | {goal_file.PATH: b"\0\1\2"}).forge("substrate", GOAL, "--json").json
    assert (answer["goalAnchor"]["offGoal"], "is not text" in answer["degraded"][0]["detail"]) == ([LOGGER], True)


def test_many_changed_files_with_odd_names_give_a_small_safe_answer(project):
    project.commit(FILES)
    project.write(ON_GOAL | {f"art/{'long name ' * 8}\x1b[2J{n}.css": f"a{n} {{}}\n" for n in range(150)})
    done = project.forge("substrate", GOAL, "--json")
    assert (len(done.out) < 8000, done.json["goalAnchor"]["totals"]["offGoal"]) == (True, 150)
    out = project.forge("anchor", GOAL).out
    assert ("\x1b" in out, "... and 120 more" in out) == (False, True)


def test_the_words_of_a_language_tie_no_files_together(project):
    project.commit(AUTH)
    appended = {"src/auth.js": "export const least = 20;\n", "src/math.js": "export const rate = 2;\n"}
    project.write({path: AUTH[path] + line for path, line in appended.items()})
    assert judged(project, "Change verifyToken to require length > 20").off_goal == ["src/math.js"]


def test_upkeep_of_one_named_file_explains_no_other(project):
    project.commit(FILES)
    assert judged(project.write({LOGGER: FILES[LOGGER] + "# colour\n"}), "Fix a typo in helpers.py").drift


def test_the_folders_of_a_named_file_explain_no_other_and_another_language_is_no_drift(project):
    project.commit(FILES)
    assert judged(project.write(STRAY), "Make src/shop/helpers.py answer with 303").off_goal == [LOGGER]
    assert not any(judged(project, goal).drift for goal in ("给日志加上颜色", "Die Ausgabe soll bunt und lesbar sein"))


def test_what_a_merge_in_progress_brings_is_not_held_against_a_task(project):
    project.commit(FILES)
    project.git("checkout", "-qb", "theirs")
    project.commit(STRAY)
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "theirs")
    answer = project.forge("substrate", GOAL, "--json").json
    assert (answer["goalAnchor"]["drift"], [gap["code"] for gap in answer["degraded"]]) == (False, ["in-progress"])


def test_a_large_file_is_not_on_goal_for_a_word_far_from_its_change(project):
    text = "# status, default\n" + "\n" * 40 + FILES[LOGGER]
    project.commit(FILES | {LOGGER: text})
    assert judged(project.write({LOGGER: text + "    colour = True\n"})).off_goal == [LOGGER]


@pytest.mark.parametrize(
    "goal",
    [
        "Raise max_token=4096 in the summariser",
        "Reset password: send the link by mail",
        "Make the API key: optional for local models",
        "Rotate the secret=settings.SECRET_KEY argument of the signer",
    ],
)
def test_a_goal_that_speaks_of_secrets_is_kept_word_for_word(project, goal):
    project.commit(FILES)
    answer = project.forge("anchor", "set", goal, "--json").json
    assert (goal in (project.root / ".forge/goal.md").read_text(), answer["degraded"]) == (True, [])


def test_a_secret_in_a_goal_is_replaced_and_the_user_is_told(project):
    project.commit(FILES)
    answer = project.forge("anchor", "set", "Log in with password=q7Lm2Xw9Rt4z", "--json").json
    assert "Log in with password=[redacted]" in (project.root / ".forge/goal.md").read_text()
    assert [note["code"] for note in answer["degraded"]] == ["redacted"]


def test_a_goal_on_standard_input_keeps_its_accents_in_a_code_page(project):
    command = [SCRIPTS / "forge", "anchor", "set", "-"]
    subprocess.run(command, cwd=project.root, input="Fix the résumé page".encode("cp1252"), check=True)
    assert project.forge("anchor", "show", "--json").json["goal"] == "Fix the résumé page"
