import base64
import random
import subprocess

import pytest

from foreknow.usecases.task.preflight import LONGEST_TASK
from tests.support.projects import SCRIPTS, Project
from tests.support.shop import FILES

AUTH = {
    "src/auth.js": "export function verifyToken(token) {\n  return token.length > 10;\n}\nexport function other() {}\n",
    "src/login.js": "import { verifyToken } from './auth.js';\nexport const login = (token) => verifyToken(token);\n",
    "src/session.js": "import { verifyToken } from './auth.js';\nexport const resume = (id) => verifyToken(id);\n",
    "src/math.js": "export function computeTax(sum) {\n  return sum * 0.2;\n}\n",
    "src/invoice.js": "import { computeTax } from './math.js';\nexport const bill = (sum) => computeTax(sum);\n",
}
CLEAR = "Change verifyToken in src/auth.js to require length > 20; update tests"
REDIRECT = "Make redirect default to status 303 instead of 302"


def substrate(project, task, *flags, **options):
    done = project.forge("substrate", task, "--json", *flags, **options)
    assert done.status == 0, done.out
    return done.json


def test_a_vague_task_asks_first_and_predicts_nothing(project):
    project.commit(AUTH)
    answer = substrate(project, "make the auth better")
    assert (answer["okToProceed"], answer["assumption"]["risk"]) == (False, "high")
    assert answer["assumption"]["hardUnderspecified"]
    assert answer["impact"]["impactedFiles"] == []
    done = project.forge("substrate", "make the auth better")
    assert done.status == 0
    assert done.out.startswith("proceed: ASK FIRST\n")


def test_a_clear_task_proceeds_and_names_the_importers(project):
    project.commit(AUTH)
    answer = substrate(project, CLEAR)
    assert (answer["okToProceed"], answer["assumption"]["risk"], answer["route"]["tier"]) == (True, "low", "simple")
    assert answer["entities"] == {"symbols": ["verifyToken"], "files": ["src/auth.js"]}
    assert answer["impact"]["fileRelations"] == dict.fromkeys(
        ["src/auth.js", "src/login.js", "src/session.js"], "reverse"
    )
    assert "impact: 3 files predicted (3 reverse)" in project.forge("substrate", CLEAR).out


def test_a_bare_refactor_asks_for_constraints_and_still_shows_its_reach(project):
    answer = substrate(project.write(AUTH), "refactor computeTax in math.js")
    assert [gap["key"] for gap in answer["assumption"]["missing"]] == ["constraints"]
    assert sorted(answer["impact"]["impactedFiles"]) == ["src/invoice.js", "src/math.js"]


def test_each_file_has_its_relation(project):
    project.write(
        {
            "rates.py": "def rate(): ...\n",
            "cart.py": "from rates import rate\ndef total():\n    return rate()\n",
            "quote.py": "from rates import rate\ndef quote():\n    return rate()\n",
            "test_bill.py": "from cart import total\ndef test_bill():\n    total()\n",
        }
    )
    impact = substrate(project, "Make total() round to 2 places")["impact"]
    expected = {"cart.py": "reverse", "test_bill.py": "reverse", "quote.py": "sibling", "rates.py": "forward"}
    assert impact["fileRelations"] == {one["file"]: one["relation"] for one in impact["impacted"]} == expected
    assert impact["relationCounts"] == {"reverse": 2, "sibling": 1, "forward": 1}
    assert impact["predictedTests"] == ["test_bill.py"]


def test_history_adds_only_the_files_that_the_graph_lacks(project):
    project.commit(FILES)
    together = ("src/shop/helpers.py", "src/shop/views.py", "CHANGES.md")
    for turn in range(8):
        project.commit({path: f"{FILES[path]}# {turn}\n" for path in together})
        project.commit({"README.md": f"{turn}\n"})
    impact = substrate(project, REDIRECT)["impact"]
    companions = [one["path"] for one in impact["companions"]]
    assert companions[0] == "CHANGES.md"
    assert impact["companions"][0]["evidence"]
    assert "src/shop/views.py" in set(impact["impactedFiles"]) - set(companions)
    assert "\n  - CHANGES.md (" in project.forge("substrate", REDIRECT).out


@pytest.mark.parametrize("state", ["no repository", "no commits", "no git"])
def test_without_history_the_graph_still_answers(tmp_path, state):
    project = Project(tmp_path / "shop").write(FILES)
    if state != "no repository":
        project.init()
    if state == "no git":
        project.commit()
    answer = substrate(project, REDIRECT, env={"PATH": ""} if state == "no git" else {})
    assert answer["impact"]["predictedTests"] == ["tests/test_moves.py"]
    assert answer["impact"]["companions"] == []
    assert [entry["code"] for entry in answer["degraded"]] == ["thin-history"]


def test_it_answers_alike_from_anywhere_and_writes_nothing(project, tmp_path):
    project.commit(FILES)
    expected = substrate(project, REDIRECT)
    assert substrate(project, REDIRECT, cwd="src/shop/auth") == expected
    assert substrate(Project(tmp_path), REDIRECT, "--repo", project.root) == expected
    assert substrate(project, "-", feed=REDIRECT) == expected
    assert project.forge("substrate", *REDIRECT.split(), "--json").json == expected
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_long_lists_are_cut_with_their_totals(project):
    project.write(FILES | {f"tests/test_{n}.py": FILES["tests/test_moves.py"] for n in range(300)})
    done = project.forge("substrate", REDIRECT, "--json")
    assert len(done.out) < 8000
    assert done.json["impact"]["totals"]["predictedTests"] == 301
    whole = substrate(project, REDIRECT, "--limit", "0")["impact"]
    assert len(whole["impactedFiles"]) == done.json["impact"]["totals"]["impactedFiles"] > 301
    shown = done.json["impact"]["impactedFiles"]
    assert shown == whole["impactedFiles"][: len(shown)]
    assert len(project.forge("substrate", REDIRECT, "--json", "--limit", str(len(shown) + 3)).out) >= 8000
    assert whole["impactedFiles"][:15] == substrate(project, REDIRECT, "--limit", "15")["impact"]["impactedFiles"]
    assert len(project.forge("substrate", REDIRECT).out.splitlines()) <= 40


def test_long_paths_shorten_the_lists_and_not_the_likely_files(project):
    deep = "tests/" + "a_folder_with_a_long_name/" * 5
    project.write(FILES | {f"{deep}test_{n}.py": FILES["tests/test_moves.py"] for n in range(20)})
    done = project.forge("substrate", REDIRECT, "--json")
    assert len(done.out) < 8000 < len(project.forge("substrate", REDIRECT, "--json", "--limit", "15").out)
    assert len(done.json["likelyFiles"]) == 10


def test_the_impact_threshold_is_a_setting(project):
    project.write(FILES | {".forge/forge.config.json": '{"defaults": {"impactThreshold": 1}}'})
    assert "src/shop/views.py" not in substrate(project, REDIRECT)["impact"]["impactedFiles"]


MEGABYTES = {
    "log": lambda: "".join(f"2024-01-01 10:00:00 ERROR job_{n} failed in lib/job_{n}.py:7\n" for n in range(17_000)),
    "code": lambda: "".join(f"def step_{n}(someValue):\n    return lib.call_{n}(someValue)\n" for n in range(17_000)),
    "base64": lambda: base64.b64encode(random.Random(1).randbytes(800_000)).decode(),
    "wrapped base64": lambda: base64.encodebytes(random.Random(1).randbytes(800_000)).decode(),
    "one sign": lambda: "a." * 250_000 + "`" * 250_000 + "/" * 250_000,
}


@pytest.mark.parametrize("paste", MEGABYTES)
@pytest.mark.parametrize("order", ["{0}\n\n{1}", "{1}\n\n{0}"])
def test_a_megabyte_prompt_gets_a_small_right_answer(project, paste, order):
    task = order.format("Make send_file() return None when this happens", MEGABYTES[paste]())
    done = project.write(FILES).forge("substrate", "-", "--json", feed=task)
    assert len(task) > 1_000_000
    assert len(done.out) < 8000
    assert done.json["okToProceed"]
    assert done.json["impact"]["targets"] == ["src/shop/helpers.py:send_file"]
    assert "long-task" in [entry["code"] for entry in done.json["degraded"]]


@pytest.mark.parametrize("command", ["substrate", "preflight", "route"])
def test_an_empty_or_oversized_task_is_refused(project, command):
    for task, cause in ((" \n", "the task is empty"), ("x" * (LONGEST_TASK + 1), "longer than 8,000,000 characters")):
        done = project.forge(command, "-", "--json", feed=task)
        assert done.status == 2
        assert cause in done.json["error"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_standard_input_may_be_in_any_common_encoding(project, encoding):
    task = "Make send_file() accept café\r\n".encode(encoding)
    command = [SCRIPTS / "forge", "substrate", "-"]
    done = subprocess.run(command, cwd=project.write(FILES).root, input=task, capture_output=True, check=True)
    assert b"targets: src/shop/helpers.py:send_file" in done.stdout


def test_a_file_name_cannot_steer_the_terminal(project):
    project.write(FILES | {"src/shop/\x1b[2Jodd\n.py": "import shop\nshop.redirect(1)\n"})
    out = project.forge("substrate", "Rename redirect in helpers.py to send_to").out
    assert "src/shop/\\x1b[2Jodd\\n.py:2 (90%)" in out and "\x1b" not in out
