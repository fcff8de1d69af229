"""The classic model's arithmetic, on histories small enough to work out by hand."""

import pytest

from foreknow.base.git.log import Commit
from foreknow.domain.ranking.baselines import NamingPairs
from foreknow.domain.ranking.classic import ClassicModel, ClassicOptions
from foreknow.history.timeline import HistoryLimits, Timeline
from tests.support.projects import DAY, START


def model(commits, days=None, **options):
    """Each commit is a string with one letter for each file."""
    timeline = Timeline(HistoryLimits())
    for number, names in enumerate(commits):
        time = START + DAY * (days[number] if days else 0)
        timeline.append(Commit(str(number), (), time, "", "", "", tuple(("M", name, "") for name in names)))
    return ClassicModel(timeline, ClassicOptions(**options))


def ask(model, names):
    return [(one.path, one.confidence) for one in model.suggest({name: name for name in names})]


def test_confidence_is_the_share_of_the_changed_files_commits():
    (found,) = model(["ab"] * 6 + ["a"] * 2 + ["b"] * 2 + ["z"] * 10).suggest({"a": "a"})
    assert found[:6] == ("b", 0.75, 1.88, "a", 6, 8)
    assert [evidence.detail for evidence in found.evidence] == ["changed with a in 6 of 8 commits"]


@pytest.mark.parametrize(("half_life", "confidence"), [(180, 0.3333), (90, 0.2), (0, 0.5)])
def test_a_commit_counts_half_after_each_half_life(half_life, confidence):
    scorer = model(["ab"] * 3 + ["a"] * 3 + ["z"] * 9, [0] * 3 + [180] * 12, half_life=half_life, min_confidence=0)
    assert ask(scorer, "a") == [("b", confidence)]


def test_a_commit_thirty_half_lives_old_is_in_no_count():
    scorer = model(["ab"] * 7 + ["z"] * 9, [0] * 2 + [30 * 180] * 14)
    assert (scorer.commits_analyzed, scorer.pairs("a")["b"]) == (14, (1.0, 5, 5))


@pytest.mark.parametrize(("combine", "confidence"), [("noisy-or", 0.8), ("max", 0.6), ("mean", 0.55)])
def test_pairs_combine(combine, confidence):
    scorer = model(["ac"] * 3 + ["a"] * 2 + ["bc"] * 3 + ["b"] * 3 + ["z"] * 20, combine=combine)
    assert ask(scorer, "ab") == [("c", confidence)]


def test_lift_comes_from_the_strongest_pair_so_a_busy_file_stays_out():
    history = ["ac", "a", "bc", "b", "zc", "z"] * 4
    assert ask(model(history), "ab") == []
    assert ask(model(history, min_lift=1), "ab") == [("c", 0.75)]


def test_floors_use_raw_counts():
    assert ask(model(["ab"] * 4 + ["z"] * 9), "a") == []
    assert ask(model(["ab"] * 4 + ["z"] * 9, min_support=4), "a") == [("b", 1)]
    assert ask(model(["ab"] * 2 + ["a"] * 3 + ["z"] * 9), "a") == []
    assert ask(model(["ab"] * 2 + ["a"] * 3 + ["z"] * 9, min_co_count=2), "a") == [("b", 0.4)]


def test_order_is_confidence_then_lift_then_path():
    scorer = model(["aedcb"] * 4 + ["aedc", "c"] + ["z"] * 9)
    assert [path for path, _ in ask(scorer, "a")] == ["d", "e", "c", "b"]


def test_a_commit_of_over_fifty_files_is_dropped():
    others = [f"f{number}" for number in range(49)]
    assert model([["a", *others], ["a", "b", *others]]).commits_analyzed == 1


@pytest.mark.parametrize("place", [3, 15])
def test_one_commit_dated_far_ahead_does_not_age_the_rest(place):
    days = [*range(16)]
    days[place] = 40 * 365
    scorer = model(["ab", "z"] * 8, days)
    assert (ask(scorer, "a"), scorer.commits_analyzed) == ([("b", 1)], 16)


@pytest.mark.parametrize(
    ("path", "partners"),
    [
        ("src/pkg/auth.py", ["checks/pkg/test_auth.py"]),
        ("checks/other/test_auth.py", ["src/other/auth.py"]),
        ("lib/io.c", ["include/io.h"]),
        ("main/java/Tag.java", ["test/java/TagTest.java"]),
        ("ui/menu/index.ts", ["ui/menu/index.test.ts"]),
        ("alone.go", []),
    ],
)
def test_the_naming_baseline_knows_conventions_in_any_folder(path, partners):
    layout = """src/pkg/auth.py src/other/auth.py checks/pkg/test_auth.py checks/other/test_auth.py lib/io.c
        include/io.h main/java/Tag.java test/java/TagTest.java ui/menu/index.ts ui/menu/index.test.ts
        ui/list/index.test.ts alone.go"""
    assert NamingPairs(layout.split()).partners(path) == partners
