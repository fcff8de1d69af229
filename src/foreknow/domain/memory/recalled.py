"""The claims that memory returns for a task."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base.records import Degraded


class Item(NamedTuple):
    id: str
    kind: str
    source: str  # the ledger that holds it
    by: str
    text: str
    about: list[str]
    val: float
    state: str


class Reusable(NamedTuple):
    item: Item
    tier: str
    overlap: float


class Recalled(NamedTuple):
    items: Sequence[Item] = ()  # at most three; none is stale
    stale: Sequence[tuple[str, str]] = ()  # the id of each that would be here, and what changed
    reuse: Reusable | None = None  # also among the items
    degraded: Sequence[Degraded] = ()
