"""Findings as the commit check reports them: in each format, silenced, on a first run, and on bad input."""

import json
import random

import pytest

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import check as use_case
from foreknow.usecases.commit import ranked, scanned_sources
from foreknow.usecases.commit.check_input import CheckScope
from foreknow.usecases.commit.check_options import CheckOptions
from tests.support.check_reports import check, replace
from tests.support.findings import staged_findings, without_an_index
from tests.support.histories import codes
from tests.support.hook_runs import Agent

MODELS = "from django.db import models\n\n\nclass Boat(models.Model):\n    def tag_list(self):\n        return []\n"
PAGE, GUIDE, VIEW = "templates/boat.html", "docs/boats.md", "fleet/views.py"
FILES = {
    "fleet/models.py": MODELS,
    "fleet/migrations/__init__.py": "",
    "fleet/migrations/0001_initial.py": "operations = []\n",
    PAGE: "<h1>Boat</h1>\n<b>{{ boat.tag_list }}</b>\n",
    GUIDE: "Call `tag_list`.\n",
}
CALLER = {VIEW: "from fleet.models import Boat\n\nBoat().tag_list()\n"}
RENAMED = {"fleet/models.py": MODELS.replace("tag_list", "tag_names")}
WITH_A_FIELD = {"fleet/models.py": MODELS.replace("    def", "    berth = models.IntegerField()\n\n    def")}


@pytest.fixture
def renamed(project):
    project.commit(FILES)
    return project.stage(RENAMED)


def places(findings):
    return {(place["file"], place["line"]) for finding in findings for place in finding["places"]}


def test_a_finding_has_its_cause_places_and_fix(renamed):
    answer = check(renamed).json
    assert answer["findings"] == [
        {
            "rule": "leftover",
            "level": "warn",
            "detail": "`tag_list` is gone from `fleet/models.py`, and is still named",
            "because_of": {"file": "fleet/models.py", "line": 5},
            "places": [
                {"file": GUIDE, "line": 1, "text": "Call `tag_list`."},
                {"file": PAGE, "line": 2, "text": "<b>{{ boat.tag_list }}</b>"},
            ],
            "total_places": 2,
            "fix": "Rename it to `tag_names` there.",
        }
    ]
    assert {file["path"] for file in answer["missing"][:2]} == {GUIDE, PAGE} and not answer["blocked"]


def test_the_text_leads_with_findings_and_has_no_percentage(renamed):
    lines = renamed.forgot().err.split("\n")
    assert lines[2:6] == [
        "  leftover: `tag_list` is gone from `fleet/models.py`, and is still named",
        "    docs/boats.md:1  Call `tag_list`.",
        "    templates/boat.html:2  <b>{{ boat.tag_list }}</b>",
        "    Fix: Rename it to `tag_names` there.",
    ]
    assert not any("%" in line for line in lines)


@pytest.mark.parametrize(("flags", "status", "level"), [((), 1, "block"), (("--warn-only",), 0, "warn")])
def test_a_finding_is_at_the_level_block_only_if_it_blocks(project, flags, status, level):
    project.commit(FILES | CALLER)
    outcome = check(project.stage(RENAMED), *flags)
    assert (outcome.status, [finding["level"] for finding in outcome.json["findings"]]) == (status, [level, "warn"])


def test_a_new_file_is_asked_for_by_its_folder(project):
    project.commit(FILES)
    answer = check(project.stage(WITH_A_FIELD)).json
    assert places(answer["findings"]) == {("fleet/migrations/", None)}
    assert "fleet/migrations/0001_initial.py" not in json.dumps(answer)
    assert "Fix: python manage.py makemigrations fleet" in project.forgot().err
    assert "file=fleet/models.py,line=5" in project.forgot("check", "--format", "github").out
    why = project.forgot("why", "fleet/models.py", "fleet/migrations/", "--json").json
    assert (why["findings"], why["held_back"]) == (answer["findings"], [])


def test_every_surface_names_the_same_places(project):
    project.commit(FILES | CALLER)
    expected = {(GUIDE, 1), (PAGE, 2), (VIEW, 3)}
    agent = Agent(project).start()
    for said in (agent.edit(RENAMED), agent.stop()):
        assert all(f"`{file}:{line}`" in said for file, line in expected)
    assert places(check(project, "--worktree").json["findings"]) == expected
    deep = project.forge("verify", "--deep", "--json").json["findings"]
    assert {(one["file"], one["line"]) for one in deep} >= expected
    project.commit()
    assert places(check(project, "--base", "HEAD~").json["findings"]) == expected
    results = json.loads(project.forgot("check", "--base", "HEAD~", "--format", "sarif").out)["runs"][0]["results"]
    at = [result["locations"][0]["physicalLocation"] for result in results if result["ruleId"] == "leftover"]
    assert {(one["artifactLocation"]["uri"], one["region"]["startLine"]) for one in at} == expected


def test_the_hook_tells_a_place_once_and_only_for_the_file_just_edited(project):
    project.commit(FILES | {"notes.py": "X = 1\n"})
    agent = Agent(project)
    project.write(RENAMED)
    assert agent.edit({"notes.py": "X = 2\n"}) == ""
    assert f"`{PAGE}:2`" in agent.edit(RENAMED)
    assert agent.edit({"fleet/models.py": f"{RENAMED['fleet/models.py']}\nY = 1\n"}) == ""


def test_the_gate_sends_an_agent_back_for_a_warning_once(project):
    project.commit(FILES)
    agent = Agent(project).start()
    agent.edit(RENAMED)
    assert PAGE in agent.stop()
    agent.edit({"fleet/models.py": f"{RENAMED['fleet/models.py']}\nY = 1\n"})
    assert PAGE not in agent.stop()


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("rule:leftover", set()),
        ("rule:leftover docs/  # written by hand", {PAGE}),
        ("rule:leftover fleet/models.py", set()),
        ("rule:sibling", {PAGE, GUIDE}),
        ("*.html", {GUIDE}),
        ("fleet/models.py -> docs/*", {PAGE}),
    ],
)
def test_a_rule_can_be_silenced(renamed, rule, left):
    answer = check(renamed.write({".forgotignore": f"{rule}\r\n"})).json
    assert {file for file, _ in places(answer["findings"])} == left
    assert {file["path"] for file in answer["missing"]} & {PAGE, GUIDE} == left


def test_an_unknown_rule_is_reported(renamed):
    outcome = check(renamed.write({".forgotignore": "rule:leftovers\n"}))
    assert "bad-rule" in codes(outcome) and outcome.json["findings"]


@pytest.mark.parametrize("step", ["open_graph", "Ranker"])
def test_a_first_run_blocks_though_there_is_no_time_for_the_model(project, monkeypatch, step):
    project.commit(FILES | CALLER)
    project.stage(RENAMED)

    def out_of_time(*_):
        raise DeadlinePassed("out of time while parsing")

    monkeypatch.setattr(ranked, step, out_of_time)
    options = CheckOptions(str(project.root), "ranked", HistoryLimits(), {}, 5, None, True)
    with without_an_index():
        report = use_case.check(options, CheckScope(), False, Deadline(60))
    assert report.blocking == [VIEW] and {entry.code for entry in report.degraded} - {"thin-history"} == {"capped"}


def test_with_no_time_to_follow_references_the_text_still_tells(project, monkeypatch):
    project.commit(FILES | {"a.ts": "export {}\n", "b.ts": "import './a'\n"})
    project.stage(RENAMED | {"a.ts": None})
    monkeypatch.setattr(scanned_sources, "_SHARE_FOR_INDEXING", 0)
    options = CheckOptions(str(project.root), "ranked", HistoryLimits(), {}, 5, None, True)
    report = use_case.check(options, CheckScope(), False, Deadline(60))
    assert {file for finding in report.findings for file, _, _ in finding.places} == {PAGE, GUIDE, "b.ts"}
    assert "capped" in {entry.code for entry in report.degraded}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_save_it(project, encoding):
    project.commit(FILES | {PAGE: "<h1>Båt</h1>\r\n{{ boat.tag_list }}\r\n".encode(encoding)})
    [finding] = staged_findings(project.stage(RENAMED))
    assert (PAGE, 2, "{{ boat.tag_list }}") in finding.places


def test_a_name_in_very_many_places_gives_a_short_report(project):
    project.commit(FILES | {f"templates/t{number}.html": "{{ boat.tag_list }}\n" * 300 for number in range(400)})
    outcome = check(project.stage(RENAMED))
    [finding] = outcome.json["findings"]
    assert finding["total_places"] > 1000 and len(outcome.out) < 8000 and "capped" in codes(outcome)


def test_large_binary_minified_and_generated_files_are_no_places(project):
    use = "boat.tag_list();"
    others = {
        "big.html": f"{use}\n" * 200_000,
        "a.bin": f"\0{use}".encode(),
        "bundle.js": use * 2000,
        "gen.html": f"<!-- Generated by a tool. DO NOT EDIT. -->\n{use}\n",
    }
    project.commit(FILES | others)
    assert {file for finding in staged_findings(project.stage(RENAMED)) for file, _, _ in finding.places} == {
        PAGE,
        GUIDE,
    }


def test_a_quoted_line_has_no_secret_and_no_control_character(project):
    token = "ghp_" + "".join(random.Random(1).choices("abcdefghijKLMNOPQRST0123456789", k=36))
    line = f"    headers = build_headers(request, token='{token}', retries=3)\n"
    twins = {name: f"def {name[0]}(request):\n    audit(request)\n{line}" for name in ("a.py", "b.py")}
    project.commit(FILES | twins | {PAGE: "{{ boat.tag_list }}\x1b[2J\n::error::x"})
    replace(project.stage(RENAMED), "retries=3", "retries=4", "a.py")
    assert {finding["rule"] for finding in check(project).json["findings"]} == {"leftover", "same-edit"}
    for form in ("text", "json", "github", "sarif"):
        said = "".join(project.forgot("check", "--format", form)[1:])
        assert token[8:24] not in said and "\x1b" not in said


def test_an_old_migration_is_never_suggested(project):
    first = "fleet/migrations/0001_initial.py"
    for number in range(12):
        project.commit({"fleet/forms.py": f"X = {number}\n", first: f"X = {number}\n"})
        project.commit({"README.md": f"{number}\n"})
    assert check(project.stage({"fleet/forms.py": "X = 99\n"})).json["missing"] == []
    assert project.forgot("why", "fleet/forms.py", first, "--json").json["held_back"] == [
        "it is a record of a past change"
    ]


@pytest.mark.parametrize(
    ("source", "product", "idle", "needy"),
    [
        ("locale/en.yml", "locale/fr.yml", ("title: A", "title: B"), ("title: A", "title: A\nother: B")),
        ("package.json", "yarn.lock", ('"vite"', '"vite --open"'), ('"zod": "', '"zod": "^')),
    ],
)
def test_a_habit_holds_only_for_the_kind_of_edit_that_needs_it(project, source, product, idle, needy):
    for number in range(12):
        manifest = f'{{\n"scripts": {{\n"dev": "vite"\n}},\n"dependencies": {{\n"zod": "3.{number}"\n}}\n}}\n'
        text = manifest if source == "package.json" else f"title: A\nkey{number}: B\n"
        project.commit({source: text, product: text})
        project.commit({"README.md": f"{number}\n"})
    assert check(project.stage({source: text.replace(*idle)})).json["missing"] == []
    assert [file["path"] for file in check(project.stage({source: text.replace(*needy)})).json["missing"]] == [product]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def area(rows):\n    row_count = len(rows)\n    return row_count * 2\n"),
        ("a.go", "package a\n\nfunc area(rows []int) int {\n\trow_count := len(rows)\n\treturn row_count * 2\n}\n"),
        ("A.java", "class A {\n  int area() {\n    int row_count = size();\n    return row_count * 2;\n  }\n}\n"),
    ],
)
def test_a_renamed_local_variable_asks_for_nothing(project, path, text):
    for number in range(8):
        project.commit({path: text.replace("2", str(number + 3)), "page.html": f"{{{{ row_count }}}} {number}\n"})
    project.commit({path: text, "page.html": "{{ row_count }}\n"})
    assert check(project.stage({path: text.replace("row_count", "height")})).json["missing"] == []
    assert check(project.stage({path: text.replace("2", "20")})).json["missing"]


@pytest.mark.parametrize("seed", range(6))
def test_any_edit_gives_true_places_with_or_without_an_index(project, seed):
    chance = random.Random(seed)
    parts = [
        "def ",
        "class ",
        "row_count",
        "page-size",
        "MAX_ROWS",
        "(",
        ")",
        " = ",
        "'",
        '"',
        ":",
        "\n",
        "\n",
        "\n    ",
    ]
    parts += ["{", "}", ",", "/a/list", "import ", "b.html", "case ", "é", "\\", "interface ", " ", "func ", "."]
    names = ["a.py", "b.html", "c.ts", "d.go", "tests/test_e.rb", "f.json", "docs/g.md", "Makefile", "package.json"]

    def text():
        return "".join(chance.choices(parts, k=120)) + "\n"

    files = {name: text() for name in names}
    project.commit(files)
    change = {name: files[name][: chance.randrange(300)] + text()[:60] + "\n" for name in chance.sample(names, 4)}
    project.stage(change | {chance.choice(names): None})
    for finding in staged_findings(project):
        for file, line, quoted in (place for place in finding.places if place.line):
            assert quoted.strip(".") in (project.root / file).read_text().split("\n")[line - 1]
    assert "error" not in codes(check(project))
