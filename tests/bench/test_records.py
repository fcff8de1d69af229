"""Each shipped model is the one that its record describes, and a check against a record notices a difference."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench import corpus
from bench.train import record
from bench.train.record import Inputs, RowSummary, ShippedModel

REPOSITORY = corpus.named("click")
ROWS = RowSummary(examples=2, rows=30, sha256="abc")
INPUTS = Inputs({REPOSITORY: ROWS}, {"trees": 3}, ())


@pytest.mark.parametrize("model", record.SHIPPED, ids=lambda model: model.name)
def test_the_shipped_model_matches_its_record(model):
    recorded, advice = record.read(model), f"retrain it: python -m {model.command}"
    assert recorded["file"]["sha256"] == record.checksum([model.file.read_bytes()]), advice
    assert recorded["features"] == record.feature_summary(model), advice
    commits = {name: entry["commit"] for name, entry in recorded["repositories"].items()}
    assert commits == {repository.name: repository.commit for repository in corpus.with_role(*model.roles)}, advice


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RECORDS", tmp_path)
    model = ShippedModel("toy", "bench.toy", tmp_path / "toy.bin", ("a", "b"))
    record.ship(model, b"weights", INPUTS)
    return model


def test_a_refit_passes_with_the_same_inputs_and_scores(shipped):
    assert record.check_refit(shipped, b"weights", INPUTS, 0)
    assert record.check_refit(shipped, b"rounded otherwise", INPUTS, record.SCORE_TOLERANCE / 2)


@pytest.mark.parametrize(
    ("inputs", "score_gap"),
    [
        (INPUTS, 0.01),
        (INPUTS._replace(parameters={"trees": 4}), 0),
        (INPUTS._replace(rows={REPOSITORY: ROWS._replace(sha256="abd")}), 0),
        (INPUTS._replace(rows={REPOSITORY._replace(commit="0" * 12): ROWS}), 0),
    ],
    ids=["scores", "parameters", "rows", "commit"],
)
def test_a_refit_fails_with_other_inputs_or_scores_and_writes_nothing(shipped, inputs, score_gap):
    assert not record.check_refit(shipped, b"other weights", inputs, score_gap)
    assert shipped.file.read_bytes() == b"weights"


def test_a_pinned_run_has_a_fixed_hash_seed_and_none_of_the_users_git_settings(tmp_path):
    (Path.home() / ".gitconfig").write_text("[diff]\nalgorithm = patience\n")
    (tmp_path / "probe.py").write_text(
        "import subprocess, sys\n"
        "from bench.shared import environment\n"
        "if not environment.is_pinned():\n"
        "    sys.exit(environment.rerun_pinned())\n"
        "settings = subprocess.run(['git', 'config', '--list'], capture_output=True, text=True).stdout\n"
        "print(sys.argv[1:], sys.flags.hash_randomization, repr(settings))\n"
        "sys.exit(3)\n"
    )
    user = {"PYTHONHASHSEED": "7", "GIT_CONFIG_PARAMETERS": "'diff.renames=false'"}
    env = os.environ | user | {"PYTHONPATH": str(Path(bench.__file__).parents[1])}
    done = subprocess.run([sys.executable, tmp_path / "probe.py", "--flag"], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "['--flag'] 0 ''\n")
