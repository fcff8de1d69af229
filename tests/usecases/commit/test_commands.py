"""`forgot check`, `why` and `cache` as a user runs them."""

import os
import subprocess
import sys

import pytest

from foreknow.usecases.commit.companions import companions_of_each
from foreknow.usecases.shared.project import open_project
from tests.support.histories import classic, codes, counts, edit, named, paired, record, touch
from tests.support.projects import SCRIPTS, listing_modules

AUTH, TEST = "src/auth.py", "tests/test_auth.py"


@pytest.fixture
def short(project):
    """A staged edit that lacks its usual partner."""
    return edit(paired(project), AUTH).stage()


def test_json_has_the_keys_that_scripts_rely_on(short):
    outcome = classic(short, "--half-life", "0")
    evidence = [{"kind": "co-change", "detail": f"changed with {AUTH} in 6 of 6 commits"}]
    entry = {"path": TEST, "confidence": 1, "lift": 2, "because_of": AUTH, "co_commits": 6, "total_commits": 6}
    assert (outcome.status, outcome.err) == (1, "")
    assert outcome.json["missing"] == [entry | {"evidence": evidence, "state": "untouched"}]
    assert [outcome.json[key] for key in ("staged", "commits_analyzed", "degraded")] == [[AUTH], 12, []]
    assert "confidence" in outcome.json["note"]


@pytest.mark.parametrize("args", [["check", "--model", "classic"], ["--model=classic"], [AUTH, "--model", "classic"]])
def test_check_is_implied_and_reports_on_standard_error(short, args):
    outcome = short.forgot(*args)
    assert (outcome.status, outcome.out) == (1, "")
    assert f"  {TEST}  100%  untouched\n    changed with {AUTH} in 6 of 6 commits\n" in outcome.err
    assert f"forgot why {AUTH} {TEST}" in outcome.err
    assert "\x1b" not in outcome.err


def test_a_complete_commit_passes_in_silence(short):
    assert edit(short, TEST).stage().forgot("--model", "classic") == (0, "", "")


def test_nothing_staged_is_an_empty_answer(project):
    outcome = paired(project).forgot("check", "--json")
    assert (outcome.status, outcome.json["staged"], named(outcome), codes(outcome)) == (0, [], [], [])


@pytest.mark.parametrize(
    ("args", "status", "found"),
    [
        ([], 1, ["b", "c"]),
        (["--fail-under", "0.7501"], 0, ["b", "c"]),
        (["--warn-only"], 0, ["b", "c"]),
        (["--top-k", "1"], 1, ["b"]),
        (["--min-confidence", "0.6"], 1, ["b"]),
        (["--min-support", "9"], 0, []),
        (["--min-co-count", "5"], 1, ["b"]),
        (["--min-lift", "2.1"], 0, []),
        (["--max-commits", "12"], 0, []),
        (["--max-files-per-commit", "2", "--min-support", "4", "--min-co-count", "2"], 0, ["b"]),
    ],
)
def test_each_flag_moves_the_answer(project, args, status, found):
    record(project, ["abc"] * 4 + ["ab"] * 2 + ["a"] * 2 + ["z"] * 8)
    outcome = classic(project, "a", "--half-life", "0", *args)
    assert (outcome.status, named(outcome)) == (status, found)


def test_only_tracked_files_are_suggested(project):
    paired(project).commit({TEST: None})
    assert named(classic(project.write({TEST: "untracked"}), AUTH)) == []


def test_a_folder_stands_for_its_files(short):
    outcome = classic(short, "src/")
    assert (outcome.json["staged"], named(outcome)) == ([AUTH], [TEST])


@pytest.mark.parametrize("path", ["src/auht.py", "../elsewhere.py", ""])
def test_an_unknown_path_does_not_pass_for_nothing_missing(short, path):
    outcome = short.forgot("check", "--json", path)
    assert (outcome.status, named(outcome), codes(outcome)) == (0, [], ["unknown-path"])
    assert "is not a file of this repository" in short.forgot("check", path).err


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["chek"], "Did you mean `forgot check`?"),
        (["check", "--top-k", "many"], "'many' is not a whole number"),
        (["--combine", "sum"], "noisy-or, max, mean"),
        (["--min-confidence", "40"], "from 0 to 1"),
        (["--format", "xml"], "text, json, github, sarif"),
        (["src", "--worktree"], "not both"),
        (["--base", "main"], "this branch has none yet"),
        (["--nope"], "--nope"),
        (["why", "one"], "required"),
    ],
)
def test_misuse_exits_2_and_names_the_cause(project, args, words):
    outcome, as_json = project.forgot(*args), project.forgot(*args, "--json")
    assert (outcome.status, as_json.status) == (2, 2)
    assert words in outcome.err
    assert words in as_json.json["error"]


def test_a_file_named_like_a_mistyped_command_is_a_file(project):
    assert paired(project, "chek").forgot("chek", "--json").json["staged"] == ["chek"]


@pytest.mark.parametrize("command", ["check", "why", "eval", "cache"])
def test_help_has_an_example(project, command):
    outcome = project.forgot(command, "--help")
    assert outcome.status == 0
    assert f"example:\n  forgot {command}" in outcome.out


@pytest.mark.parametrize(("args", "coloured"), [([], True), (["--no-color"], False)])
def test_colour_on_a_terminal(short, args, coloured):
    screen, terminal = os.openpty()
    subprocess.run([SCRIPTS / "forgot", "--model", "classic", *args], cwd=short.root, stderr=terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert TEST.encode() in shown
    assert (b"\x1b[" in shown) == coloured


def test_the_classic_check_loads_no_costly_module(short):
    script = listing_modules("forgot")
    done = subprocess.run([sys.executable, "-c", script, "--model", "classic"], cwd=short.root, capture_output=True)
    loaded = set(done.stdout.decode().split())
    assert "foreknow.domain.ranking.classic" in loaded
    assert not loaded & {"shutil", "dataclasses", "subprocess", "rich", "tree_sitter", "difflib"}
    assert not loaded & {"foreknow.usecases.commit.ranked", "foreknow.graph", "foreknow.render.commit.annotations"}


def test_why_shows_the_counts_of_the_check_and_their_commits(project):
    record(paired(project), [[AUTH]])
    newest = touch(project, AUTH, TEST, message="ring \x07 the \x1b[31mbell")
    assert counts(classic(project, AUTH)) == [(TEST, 7, 8)]
    text = project.forgot("why", AUTH, TEST, "--limit", "2", "--model", "classic").out
    assert f"{TEST} changed in 7 of 8 commits touching {AUTH}: 88%" in text
    assert f"  {newest[:8]}  2020-09-27  ring \\x07 the \\x1b[31mbell\n" in text
    assert "and 5 more" in text
    answer = project.forgot("why", AUTH, TEST, "--json", "--limit", "0", "--model", "classic").json
    assert [commit["sha"] for commit in answer["commits"]] == project.git("rev-list", "HEAD", "--", TEST).split()
    assert answer["confidence"] == classic(project, AUTH).json["missing"][0]["confidence"]


def test_why_names_what_holds_a_pair_back(short):
    outcome = short.write({".forgotignore": "tests/"}).forgot("why", AUTH, TEST, "--json", "--min-co-count", "7")
    assert (outcome.status, outcome.json["held_back"]) == (0, ["6 is below --min-co-count 7", "it is in .forgotignore"])


def test_why_offers_near_names_for_an_unknown_file(short):
    outcome = short.forgot("why", "auth.py", TEST, "--json")
    assert (outcome.status, outcome.json["found"], outcome.json["near"]) == (2, False, [AUTH])


def test_the_cache_is_invisible_optional_and_can_be_cleared(short):
    stored = short.root / ".git/forgot/history.sqlite"
    assert named(classic(short, "--no-cache")) == [TEST]
    assert not stored.parent.exists()
    classic(short)
    assert short.git("status", "--porcelain", "--ignored") == f"M  {AUTH}"
    assert short.forgot("cache", "--json").json["bytes"] == stored.stat().st_size
    assert short.forgot("cache", "--clear").status == 0
    assert not stored.exists()


def test_companions_serve_other_commands(project):
    opened = open_project(str(paired(project).root))
    with opened.open_graph() as graph:
        [found], degraded = companions_of_each(opened.repo, graph, [[AUTH]], limit=5)
    assert ([(one.path, one.co_commits) for one in found], degraded) == ([(TEST, 6)], [])
