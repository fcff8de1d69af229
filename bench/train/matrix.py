"""Turns the product's sparse features into the dense rows that a model is fitted on, and back."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from foreknow.base.trees import FeatureColumns


def from_features(names: Sequence[str], described: Iterable[Mapping[str, float]]) -> np.ndarray:
    """A row for each of `described`, with a column for each declared name. An undeclared feature is an error."""
    columns = FeatureColumns(names)
    return np.array([columns.row(features) for features in described], np.float32).reshape(-1, len(names))


def to_features(names: Sequence[str], rows: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]
