"""What training and the backtest see of a past commit: all that the check saw then, and nothing more."""

import random

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.base.trees import Forest, from_bytes
from foreknow.domain.ranking import grading, ranked
from foreknow.domain.ranking.features import compute_features
from foreknow.domain.ranking.grading import COMPLETE, KNOWN, SHORT, Guess, Trial
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.evaluate import replay
from foreknow.usecases.evaluate.eval_cases import make_cases
from tests.support.histories import record, touch
from tests.support.projects import Project

NAMES = ["src/auth.py", "src/cart.py", "src/tax.py", "tests/test_auth.py", "tests/test_cart.py", "CHANGES.md"]


def source(chooser):
    module, name = chooser.choice(["auth", "cart", "tax"]), f"rule_{chooser.randrange(4)}"
    return (
        f"import {module}\n\ndef rule_{chooser.randrange(4)}():\n    return {module}.{name}('v1.{chooser.random()}')\n"
    )


def grown(project, seed, commits=8):
    chooser = random.Random(seed)
    project.commit({name: source(chooser) for name in NAMES})
    for _ in range(commits):
        project.commit({name: source(chooser) for name in chooser.sample(NAMES, chooser.randint(1, 3))})
    return project


def studied(project, sha, study):
    """Replays the whole history, and gives what `study` makes of each question about one commit."""
    repo = open_repo(str(project.root))
    log = cache.read_log(repo, 5000).commits

    def each(scene):
        past = HistoryStats(scene.timeline, scene.commit.email)
        asked = make_cases(scene) if scene.commit.sha == sha else ()
        return {(quiz.case, *sorted(quiz.wanted)): study(past, quiz, scene.tree.__contains__) for quiz in asked}

    return next(filter(None, replay.replay(repo, log, replay.eligible(log, HistoryLimits()), HistoryLimits(), each)))


def features(past, quiz, is_open):
    table = compute_features(past, quiz.changed, quiz.findings, is_open)
    assert table.candidates
    return table.shared, {candidate.path: candidate.features for candidate in table.candidates}


def test_no_feature_sees_a_later_commit_or_another_branch(project):
    grown(project, 1)
    project.git("branch", "side")
    project.clock += 10 * 86_400
    sha = project.commit({"src/auth.py": "def login(): ...\n", "src/cart.py": "import auth\nauth.login()\n"})
    before = studied(project, sha, features)
    project.git("switch", "-q", "side")
    project.clock -= 10 * 86_400  # dated earlier, but no ancestor
    project.commit({"src/auth.py": "def login(): ...\n", "src/cart.py": "import auth\nauth.login()\n", "new.py": ""})
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-edit", "side")
    assert studied(grown(project, 2), sha, features) == before


def test_no_feature_sees_the_change_of_the_file_that_is_held_back(tmp_path):
    seen = []
    for number, hidden in enumerate(["import auth\nauth.login_user()\n", "# nothing of the kind\n"]):
        project = grown(Project(tmp_path / str(number)).init(), 3)
        sha = project.commit({"src/auth.py": "def login_user(): ...\n", "src/cart.py": hidden})
        seen.append(studied(project, sha, features))
    assert seen[0][SHORT, "src/cart.py"] == seen[1][SHORT, "src/cart.py"]
    assert seen[0][KNOWN, "src/cart.py"] == seen[1][KNOWN, "src/cart.py"]
    assert seen[0][COMPLETE,] != seen[1][COMPLETE,]


@pytest.mark.parametrize("seed", range(3))
def test_the_backtest_gives_the_confidences_of_the_real_check(project, seed):
    chooser = random.Random(seed)
    held, *staged = chooser.sample(NAMES, 3)
    change = {name: source(chooser) for name in staged}
    live = grown(project, seed).stage(change).forgot("--json", "--min-confidence", "0", "--top-k", "9").json["missing"]
    sha = project.commit({held: source(chooser)})
    replayed = studied(
        project,
        sha,
        lambda past, quiz, is_open: ranked.score_files("commit", past, quiz.changed, quiz.findings, is_open),
    )
    assert len(live) > 1
    assert {one["path"]: one["confidence"] for one in live} == {
        one.path: one.confidence for one in replayed[SHORT, held]
    }


def test_a_forest_survives_its_file():
    forest = Forest(["a", "b"], [0, 3], [1, -1, -1, -1], [1, 0, 0, 0], [2, 0, 0, 0], [0.5, -2, 1, -1])
    loaded = from_bytes(forest.to_bytes())
    assert loaded.probability({"b": 0.75}) == 0.5
    assert loaded.probability({"b": 0.5}) == loaded.probability({}) == pytest.approx(0.0474, abs=1e-4)


def test_rates_and_calibration():
    trials = [
        Trial(COMPLETE, 1, 0, [Guess(0.95, False, may_block=False)]),
        Trial(COMPLETE, 1, 0, []),
        Trial(SHORT, 0.75, 1, [Guess(0.95, False), Guess(0.25, True)]),
        Trial(SHORT, 0.25, 1, [Guess(0.25, True)]),
        Trial(KNOWN, 1, 4, [Guess(0.95, True), Guess(0.25, False)]),
        Trial(KNOWN, 3, 1, []),
    ]
    assert grading.grade(trials, 0.9) == (0.5, 1, 0, 0.75, 0.25, 0.5, 0.25, 1)
    bins = grading.calibration(trials)
    assert [(one.low, one.weight, one.right) for one in bins] == [(0.2, 2, 0.5), (0.9, 2.75, 1 / 2.75)]
    assert grading.calibration_error(bins) == pytest.approx((0.5 + 0.95 * 2.75 - 1) / 4.75)


def test_eval_grades_all_strategies_side_by_side(project, tmp_path):
    record(project, [["a.py", "test_a.py"], ["x", "y"], ["z"], ["z"]] * 20)
    touch(project, "a.py")
    page = tmp_path / "page.html"
    result = project.forgot("eval", "--json", "--commits", "9", "--label", "<b>x", "--html", str(page)).json
    scores = result["strategies"]
    assert (result["test_commits"], list(scores)) == (9, ["ranked", "cochange", "naming", "popularity"])
    assert (scores["cochange"]["caught"], scores["cochange"]["warns"]) == (1, round(1 / 9, 4))
    assert (scores["naming"]["caught"], scores["popularity"]["warns"]) == (0.5, 1)
    assert (scores["ranked"]["caught"], scores["ranked"]["precision"]) == (1, 1)
    assert sum(row["weight"] for row in result["calibration"]) >= 8
    assert "<polyline" in page.read_text()
    assert "<b>" not in page.read_text()
    assert "Expected calibration error" in project.forgot("eval", "--commits", "2").out
    assert project.forgot("eval", "--commits", "2", "--html", str(tmp_path / "no/page.html")).status == 2
