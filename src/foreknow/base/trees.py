"""Boosted decision trees, scored in plain Python.

A model file is a line of feature names, then little-endian numbers: the counts of trees and nodes (two uint32),
each tree's root (int32), and for all nodes their feature (int16), left and right child (int32) and value (float32).
A node sends a candidate left if its feature is at most the value. A leaf has feature -1, and its value is a term of
the log-odds. A feature that a candidate lacks is 0.
"""

import math
import struct
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_STAGE = 40  # trees


class Forest(NamedTuple):
    names: Sequence[str]
    roots: Sequence[int]
    features: Sequence[int]
    lefts: Sequence[int]
    rights: Sequence[int]
    values: Sequence[float]

    def probability(self, described: Mapping[str, float], hopeless: float = 0.0) -> float:
        """Gives up on a candidate whose chance so far is below `hopeless`. Later trees only make small corrections."""
        give_up = math.log(hopeless) if hopeless else -math.inf
        row = [described.get(name, 0) for name in self.names]
        _, roots, features, lefts, rights, values = self
        total = 0.0
        for start in range(0, len(roots), _STAGE):
            for node in roots[start : start + _STAGE]:
                while (feature := features[node]) >= 0:
                    node = lefts[node] if row[feature] <= values[node] else rights[node]
                total += values[node]
            if total < give_up:
                break
        return 1 / (1 + math.exp(-total))

    def to_bytes(self) -> bytes:
        counts = len(self.roots), len(self.values)
        numbers = (*counts, *self.roots, *self.features, *self.lefts, *self.rights, *self.values)
        return " ".join(self.names).encode() + b"\n" + struct.pack("<2I{0}i{1}h{1}i{1}i{1}f".format(*counts), *numbers)


def from_bytes(data: bytes) -> Forest:
    names, _, body = data.partition(b"\n")
    trees, nodes = struct.unpack_from("<2I", body)
    columns: list[Any] = []
    at = 8
    for count, code in zip((trees, *[nodes] * 4), "ihiif", strict=True):
        layout = f"<{count}{code}"
        column: Any = memoryview(body)[at : (at := at + struct.calcsize(layout))]
        # A view costs nothing, and a check reads few of the nodes.
        columns.append(column.cast(code) if sys.byteorder == "little" else struct.unpack(layout, column))
    return Forest(names.decode().split(), *columns)


def load(path: str) -> Forest:
    with open(path, "rb") as file:
        return from_bytes(file.read())
