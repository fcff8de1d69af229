"""A model's code, its computed features and its file must agree on the names of the features."""

import os

import pytest

from foreknow.base import trees
from foreknow.base.trees import FeatureColumns, FeatureMismatch, Forest
from foreknow.domain.drift import drift_features, verdict
from foreknow.domain.ranking import features, policy, ranked

FOREST = Forest(["a", "b"], [0], [1, -1, -1], [1, 0, 0], [2, 0, 0], [0.5, -2, 0])


@pytest.fixture
def model_file(tmp_path):
    (tmp_path / "model.bin").write_bytes(FOREST.to_bytes())
    return str(tmp_path / "model.bin")


def test_a_computed_feature_that_is_not_declared_is_an_error(model_file):
    forest = trees.load(model_file, ["b", "a"])
    assert forest.probability({"b": 1}) == 0.5
    with pytest.raises(FeatureMismatch, match=r"undeclared features: c$"):
        forest.probability({"b": 1, "c": 1})


def test_a_file_with_a_feature_that_is_not_declared_is_refused(model_file):
    with pytest.raises(FeatureMismatch, match="undeclared features: b; it lacks: none"):
        trees.load(model_file, ["a"])


def test_a_file_that_lacks_a_declared_feature_is_refused(model_file):
    with pytest.raises(FeatureMismatch, match="undeclared features: none; it lacks: c"):
        trees.load(model_file, ["a", "b", "c"])


def test_a_trainer_fills_rows_and_names_its_trees_from_the_declared_list():
    assert FeatureColumns(["c", "b", "a"]).row({"a": 2, "c": 1}) == [1, 0, 2]
    saved = FOREST.with_names(["c", "b", "a"])
    assert (sorted(saved.names), saved.probability({"b": 1, "c": 9})) == (["a", "b", "c"], 0.5)
    with pytest.raises(FeatureMismatch):
        FOREST.with_names(["a"])


@pytest.mark.parametrize(
    ("path", "declared"),
    [
        (os.path.join(ranked.MODELS_FOLDER, f"{policy.COMMIT}.bin"), features.FEATURES),
        (os.path.join(ranked.MODELS_FOLDER, f"{policy.PATHS}.bin"), features.FEATURES),
        (verdict.MODEL_FILE, drift_features.FEATURES),
    ],
    ids=["commit", "paths", "drift"],
)
def test_the_shipped_models_list_each_declared_feature_once(path, declared):
    assert len(trees.load(path, declared).names) == len(declared) == len(set(declared))
