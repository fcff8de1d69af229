"""`forgot why` says what `forgot check` says, and a list that is cut says how long it is."""

import shlex

import pytest

from tests.support.check_reports import check, entry, replace
from tests.support.histories import edit, named, record

VIEWS = [f"views/page_{number}.py" for number in range(8)]


@pytest.fixture
def renamed(project):
    project.commit({"urls.py": "def reverse(): ...\n"} | dict.fromkeys(VIEWS, "from urls import reverse\nreverse()\n"))
    return replace(project, "reverse", "url_for", "urls.py")


def why(project, *args):
    return project.forgot("why", *args, "--json").json


def test_a_cut_list_says_its_total_in_every_format(renamed):
    outcome = check(renamed)
    assert (named(outcome), outcome.json["missing_total"]) == (VIEWS[:5], 8)
    text = renamed.forgot().err
    assert text.startswith("forgot: 8 files may be missing")
    for report in (text, *(renamed.forgot("--format", form).out for form in ("github", "sarif"))):
        assert "and 3 more (--top-k 8 lists all)" in report
    assert named(check(renamed, "--top-k", "8")) == VIEWS


def test_a_file_beyond_the_cut_is_said_to_be_found(renamed):
    answer = why(renamed, "urls.py", VIEWS[7])
    assert answer["held_back"] == ["it is one of 8 files that the check finds, and --top-k 8 lists them all"]
    assert answer["evidence"][0]["kind"] == "leftover"
    assert why(renamed, "urls.py", VIEWS[7], "--top-k", "8")["held_back"] == []


def test_a_staged_file_is_explained_as_the_check_sees_it(renamed):
    renamed.stage(dict.fromkeys(VIEWS[1:], "import urls\n") | {VIEWS[0]: "from urls import reverse\n\nreverse()\n"})
    answer = why(renamed, "urls.py", VIEWS[0])
    assert (answer["held_back"], answer["evidence"]) == ([], entry(check(renamed), VIEWS[0])["evidence"])
    assert why(renamed, "urls.py", VIEWS[1])["held_back"] == ["it is already in the change"]


def test_cut_evidence_says_its_total_and_why_has_it_all(project):
    names = ["one", "two", "three", "four", "five"]
    calls = "import lib\n" + "".join(f"lib.{name}()\n" for name in names)
    project.commit({"lib.py": "".join(f"def {name}(): ...\n" for name in names), "app.py": calls})
    facts = entry(check(project.stage({"lib.py": "\n"})), "app.py")["evidence"]
    assert facts[3]["detail"] == "another place, of 5 in all"
    facts = why(project, "lib.py", "app.py")["evidence"]
    assert [fact["line"] for fact in facts if fact["kind"] == "leftover"] == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("model", ["ranked", "classic"])
def test_a_file_that_another_change_brings_up_is_not_called_silenced(project, model):
    record(project, [["a", "b", "c"], ["z"]] * 10 + [["b", "c"], ["z"]] * 5)
    edit(project, "a", "b").stage().write({".forgotignore": "a -> c\n"})
    assert named(check(project, "--model", model))[0] == "c"
    assert why(project, "a", "c", "--model", model)["held_back"] == []


@pytest.mark.parametrize("args", [["--min-confidence", "0"], ["a", "b", "--min-confidence", "0"], ["--half-life", "0"]])
def test_the_printed_command_asks_the_same_question(project, args):
    record(project, [["a", "c"], ["a"], ["a"], ["b", "c"], ["b"], ["b"], ["z"], ["z"], ["z"], ["z"]] * 4)
    edit(project, "a", "b").stage()
    first = check(project, *args).json["missing"][0]
    line = next(line for line in project.forgot("check", *args).err.splitlines() if "forgot why" in line)
    answer = why(project, *shlex.split(line.partition("forgot why")[2]))
    assert (answer["path"], answer["held_back"]) == (first["path"], [])
    assert "--half-life" in args or answer["confidence"] == first["confidence"]


def test_the_cut_never_hides_a_file_that_blocks(project):
    record(project, [["README.md"], ["a.py", "notes.txt"]] * 20)
    project.commit({"b.py": "import a\na.run()\n"})
    project.commit({"a.py": "def run(): ...\n", "notes.txt": "run\n"})
    replace(project, "run", "start", "a.py")
    outcome = check(project, "--top-k", "1")
    assert (outcome.status, named(outcome)) == (1, ["b.py"])
