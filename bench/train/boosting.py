"""Converts LightGBM's trees to the model file that ships, and compares two such files."""

from collections.abc import Sequence

import lightgbm
import numpy as np

from bench.train import matrix
from bench.train.record import ShippedModel
from foreknow.base.trees import Forest, from_bytes

# The parameters with which LightGBM gives the same trees in every run.
REPEATABLE = {"deterministic": True, "force_col_wise": True, "num_threads": 1, "seed": 0, "verbose": -1}


def export(booster: lightgbm.Booster, names: Sequence[str], sample: np.ndarray) -> bytes:
    """The model file, checked to score the `sample` rows as LightGBM does. It takes no missing or category values."""
    nodes: list[list[float]] = []

    def add(node: dict) -> int:
        index = len(nodes)
        nodes.append([-1, 0, 0, node.get("leaf_value", 0.0)])
        if "split_feature" in node:
            nodes[index] = [node["split_feature"], add(node["left_child"]), add(node["right_child"]), node["threshold"]]
        return index

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    data = Forest(names, roots, *zip(*nodes, strict=True)).to_bytes()
    # Thresholds are rounded as they are stored, so a rare row may take another branch.
    if (gap := np.abs(scores(data, names, sample) - booster.predict(sample)).mean()) > 1e-4:
        raise SystemExit(f"the exported trees differ from LightGBM's by {gap:.5f} on average")
    return data


def scores(data: bytes, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
    """The probability that the product computes for each row from a model file."""
    forest = from_bytes(data)
    return np.array([forest.probability(features) for features in matrix.to_features(names, rows)])


def score_gap(model: ShippedModel, data: bytes, rows: np.ndarray) -> float:
    """The largest difference over `rows` between the scores of a model file and those of the shipped one."""
    refitted, shipped = (scores(file, model.features, rows) for file in (data, model.file.read_bytes()))
    return float(np.abs(refitted - shipped).max())
