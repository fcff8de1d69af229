"""Boosted decision trees, scored in plain Python.

A model file is a line of feature names, then little-endian numbers: the counts of trees and nodes (two uint32),
each tree's root (int32), and for all nodes their feature (int16), left and right child (int32) and value (float32).
A node sends a candidate left if its feature is at most the value. A leaf has feature -1, and its value is a term of
the log-odds.

The code of each model declares its feature names, and the file lists exactly those, even the ones that no tree uses.
A candidate may omit a declared feature, which is then 0. An undeclared name is an error, so that a renamed feature
cannot silently score 0.
"""

import math
import struct
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_TREES_IN_A_STAGE = 40


class FeatureMismatch(ValueError):
    """Computed features, or those of a model file, differ from the declared ones."""


class FeatureColumns:
    """Turns named features into rows, for scoring and for training."""

    def __init__(self, names: Sequence[str]) -> None:
        self._columns = {name: column for column, name in enumerate(names)}

    def row(self, features: Mapping[str, float]) -> list[float]:
        """The values in the order of the names, with 0 for an omitted one. Raises `FeatureMismatch` for any other."""
        columns = self._columns
        row = [0.0] * len(columns)
        try:
            for name, value in features.items():
                row[columns[name]] = value
        except KeyError:
            raise FeatureMismatch(f"undeclared features: {_listed(features.keys() - columns.keys())}") from None
        return row


class Forest:
    """The trees of one model. `features`, `lefts`, `rights` and `values` have an entry for each node."""

    def __init__(
        self,
        names: Sequence[str],
        roots: Sequence[int],
        features: Sequence[int],
        lefts: Sequence[int],
        rights: Sequence[int],
        values: Sequence[float],
    ) -> None:
        self.names, self.roots = names, roots
        self.features, self.lefts, self.rights, self.values = features, lefts, rights, values
        self._columns = FeatureColumns(names)

    def probability(self, candidate: Mapping[str, float], give_up_below: float = 0.0) -> float:
        """Scores a candidate's features. It stops early below `give_up_below`: later trees only correct a little."""
        least = math.log(give_up_below) if give_up_below else -math.inf
        row = self._columns.row(candidate)
        roots, features, lefts, rights, values = self.roots, self.features, self.lefts, self.rights, self.values
        total = 0.0
        for start in range(0, len(roots), _TREES_IN_A_STAGE):
            for node in roots[start : start + _TREES_IN_A_STAGE]:
                while (feature := features[node]) >= 0:
                    node = lefts[node] if row[feature] <= values[node] else rights[node]
                total += values[node]
            if total < least:
                break
        return 1 / (1 + math.exp(-total))

    def with_names(self, declared: Sequence[str]) -> "Forest":
        """The same trees, also listing the declared features that they do not use. A trainer saves this."""
        if undeclared := set(self.names).difference(declared):
            raise FeatureMismatch(f"undeclared features: {_listed(undeclared)}")
        names = list(dict.fromkeys([*self.names, *declared]))
        return Forest(names, self.roots, self.features, self.lefts, self.rights, self.values)

    def to_bytes(self) -> bytes:
        counts = len(self.roots), len(self.values)
        numbers = (*counts, *self.roots, *self.features, *self.lefts, *self.rights, *self.values)
        return " ".join(self.names).encode() + b"\n" + struct.pack("<2I{0}i{1}h{1}i{1}i{1}f".format(*counts), *numbers)


def from_bytes(data: bytes) -> Forest:
    names, _, body = data.partition(b"\n")
    tree_count, node_count = struct.unpack_from("<2I", body)
    columns: list[Any] = []
    offset = 8
    for count, code in zip((tree_count, *[node_count] * 4), "ihiif", strict=True):
        layout = f"<{count}{code}"
        column: Any = memoryview(body)[offset : (offset := offset + struct.calcsize(layout))]
        # A view costs nothing, and a check reads few of the nodes.
        columns.append(column.cast(code) if sys.byteorder == "little" else struct.unpack(layout, column))
    return Forest(names.decode().split(), *columns)


def load(path: str, declared: Sequence[str]) -> Forest:
    """Reads a model file. Raises `FeatureMismatch` unless it lists exactly the declared features, in any order."""
    with open(path, "rb") as file:
        forest = from_bytes(file.read())
    if differing := set(forest.names).symmetric_difference(declared):
        undeclared, lacking = _listed(differing.difference(declared)), _listed(differing.intersection(declared))
        raise FeatureMismatch(f"{path} must be retrained: undeclared features: {undeclared}; it lacks: {lacking}")
    return forest


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names)) or "none"
