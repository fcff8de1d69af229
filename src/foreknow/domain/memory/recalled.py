"""The claims that memory returns for a task."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded


class RecalledClaim(NamedTuple):
    """A claim, as it is shown with a task."""

    id: str
    kind: str
    source: str  # the ledger that holds it
    by: str
    text: str
    about: list[str]  # the labels of its pins
    confidence: float
    state: str


class ReusableCode(NamedTuple):
    """Minted code that matches the task, and is still proven."""

    item: RecalledClaim
    tier: str
    overlap: float


class Recalled(NamedTuple):
    items: Sequence[RecalledClaim] = ()  # at most three; none is stale
    stale: Sequence[tuple[str, str]] = ()  # the id of each relevant claim that is stale, and why
    reuse: ReusableCode | None = None  # also among the items
    degraded: Sequence[Degraded] = ()
