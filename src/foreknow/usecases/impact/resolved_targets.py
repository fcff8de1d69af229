"""The files and definitions selected by arguments or by `--diff`."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.traverse.reach import Target


class UnknownTarget(NamedTuple):
    """An argument that matches nothing, with similar names to suggest."""

    typed: str
    reason: str
    near: list[str]


class ResolvedTargets(NamedTuple):
    present: list[Target]
    removed: list[Target]  # deleted files and removed definitions
    overlay: dict[str, str]  # by path, the blobs that restore the removed targets
    ambiguous: list[str]  # the arguments that match several targets
    unknown: list[UnknownTarget]
