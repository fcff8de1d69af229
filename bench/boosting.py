"""From LightGBM's trees to the form that ships."""

import numpy as np

from foreknow.base.trees import Forest, from_bytes


def export(booster, names: list[str]) -> Forest:
    """For numeric features without missing values. Features that no tree uses are left out."""
    used: dict[str, int] = {}
    nodes: list[list[float]] = []

    def add(node: dict) -> int:
        at = len(nodes)
        nodes.append([-1, 0, 0, node.get("leaf_value", 0.0)])
        if "split_feature" in node:
            feature = used.setdefault(names[node["split_feature"]], len(used))
            nodes[at] = [feature, add(node["left_child"]), add(node["right_child"]), node["threshold"]]
        return at

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return from_bytes(Forest(list(used), roots, *zip(*nodes, strict=True)).to_bytes())


def check_export(booster, forest: Forest, names: list[str], rows: np.ndarray) -> None:
    """Thresholds are rounded as they are stored, so a rare row may take another branch."""
    ours = np.array([forest.probability(dict(zip(names, row.tolist(), strict=True))) for row in rows])
    if (gap := np.abs(ours - booster.predict(rows)).mean()) > 1e-4:
        raise SystemExit(f"the exported trees differ from LightGBM's by {gap:.5f} on average")
