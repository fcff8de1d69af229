"""The backtest, on histories whose scores can be worked out by hand."""

import pytest

from tests.support.histories import record, touch

TRAINING = [["a.py", "test_a.py"], ["x", "y"], ["z"], ["z"]] * 15


def backtest(project, *args):
    return project.forgot("eval", "--json", "--model", "classic", "--top-k", "1", *args).json


@pytest.fixture
def history(project):
    """Sixty commits to learn from and fifteen to ask about."""
    return record(project, TRAINING + [["a.py", "test_a.py"], ["x", "z"], ["new", "newer"]] * 5)


def test_scores_and_false_alarms(history):
    result = backtest(history)
    assert [result[key] for key in ("train_commits", "test_commits", "queries")] == [60, 15, 20]
    assert result["strategies"] == {
        "cochange": {"coverage": 0.75, "precision": 0.6667, "recall": 0.6667, "hit_rate": 0.6667},
        "naming": {"coverage": 0.5, "precision": 1, "recall": 1, "hit_rate": 1},
        "popularity": {"coverage": 1, "precision": 0.5, "recall": 0.5, "hit_rate": 0.5},
    }
    assert result["complete_commits"] == {"warned": 0.3333, "blocked": 0.3333}
    assert backtest(history, "--fail-under", "1.1")["complete_commits"] == {"warned": 0.3333, "blocked": 0}


def test_nothing_is_learned_from_the_commits_that_it_is_asked_about(project):
    record(project, [["a"], ["b"], ["z"]] * 20 + [["a", "b"]] * 15)
    result = backtest(project)
    assert (result["queries"], result["strategies"]["cochange"]["coverage"]) == (30, 0)


def test_a_file_renamed_after_training_keeps_what_was_learned(project):
    record(project, TRAINING).git("mv", "x", "moved")
    touch(project, "y")
    result = backtest(record(project, [["moved", "y"]] * 14))
    assert (result["queries"], result["strategies"]["cochange"]["precision"]) == (30, 1)


def test_the_split_and_the_number_of_queries_can_be_set(history):
    result = backtest(history, "--train-frac", "0.7", "--max-queries", "7")
    assert [result[key] for key in ("train_commits", "test_commits", "queries")] == [52, 23, 7]


def test_tables(history):
    text = history.forgot("eval", "--model", "classic").out
    assert ["cochange", "75%", "67%", "67%", "67%"] in [line.split() for line in text.splitlines()]
    assert "15 complete commits: 33% warned about, 33% blocked" in text
    markdown = history.forgot("eval", "--model", "classic", "--markdown", "--label", "demo").out
    assert markdown.startswith("### demo\n")
    assert "| `cochange` | 75% | 67% | 67% | 67% |" in markdown


@pytest.mark.parametrize(("fraction", "split"), [("0.6", "45 and 30"), ("1", "75 and 0")])
def test_too_little_history_is_an_error(history, fraction, split):
    outcome = history.forgot("eval", "--train-frac", fraction)
    assert outcome.status == 2
    assert split in outcome.err
