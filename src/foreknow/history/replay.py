"""Replays a history, giving each chosen commit a timeline of its ancestors only."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from foreknow.base.git.log import Commit
from foreknow.base.store.database import pack, unpack
from foreknow.history.timeline import HistoryLimits, Timeline


def timelines_before(
    commits: Sequence[Commit], parents: Mapping[str, Sequence[str]], chosen: Sequence[int], limits: HistoryLimits
) -> Iterator[tuple[Commit, Timeline]]:
    """Yields each chosen commit with the timeline before it, which is valid until the next is yielded.

    `commits` are oldest first, and `chosen` are rising indexes into them. An earlier commit of another branch is left
    out, since it may be the same change, cherry-picked.
    """
    ancestors = _ancestors(commits, parents, {commits[index].sha for index in chosen})
    masks = [ancestors[commits[index].sha] for index in chosen]
    # How many of the oldest commits are ancestors of this one and of all later ones.
    prefix_lengths = [(~mask & (mask + 1)).bit_length() - 1 for mask in masks]
    common_prefixes = list(accumulate(reversed(prefix_lengths), min))[::-1]
    base, size = Timeline(limits), 0
    for index, mask, common in zip(chosen, masks, common_prefixes, strict=True):
        for commit in commits[size:common]:
            base.append(commit)
        size = common
        rest = [commits[older] for older in range(size, mask.bit_length()) if mask >> older & 1]
        timeline = Timeline.restore(unpack(pack(base.state()))) if rest else base
        for commit in rest:
            timeline.append(commit)
        yield commits[index], timeline


def _ancestors(commits: Sequence[Commit], parents: Mapping[str, Sequence[str]], wanted: set[str]) -> dict[str, int]:
    """The ancestors of each wanted commit, as a mask with one bit for each index of `commits`."""
    bits = {commit.sha: 1 << index for index, commit in enumerate(commits)}
    masks: dict[str, int] = {}
    for sha, parent_shas in parents.items():
        masks[sha] = 0
        for parent in parent_shas:
            masks[sha] |= masks.get(parent, 0) | bits.get(parent, 0)
    return {sha: masks[sha] for sha in wanted}
