"""Set cover: picks few tests that together reach everything which any test reaches."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def smallest_cover(covered_by: Mapping[Item, Sequence[str]], order: Sequence[str]) -> list[str]:
    """Returns a greedy cover, pruned so that no test is redundant. Ties go to the test that is earlier in `order`."""
    covers: dict[str, set[Item]] = {}
    for item, tests in covered_by.items():
        for test in tests:
            covers.setdefault(test, set()).add(item)
    rank = {test: index for index, test in enumerate(dict.fromkeys([*order, *sorted(covers)]))}
    uncovered = {item for item, tests in covered_by.items() if tests}
    chosen = []
    while uncovered:
        chosen.append(min(covers, key=lambda test: (-len(covers[test] & uncovered), rank[test])))
        uncovered -= covers[chosen[-1]]
    for test in sorted(chosen, key=lambda test: -rank[test]):
        if all(any(item in covers[other] for other in chosen if other != test) for item in covers[test]):
            chosen.remove(test)
    return sorted(chosen, key=rank.__getitem__)
