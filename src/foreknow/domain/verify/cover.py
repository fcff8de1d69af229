"""The fewest tests that reach everything which any test reaches."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def smallest(covered_by: Mapping[Item, Sequence[str]], order: Sequence[str]) -> list[str]:
    """Greedy, then pruned, so that no test can be left out. Ties go to the test that is earlier in `order`."""
    covers: dict[str, set[Item]] = {}
    for item, tests in covered_by.items():
        for test in tests:
            covers.setdefault(test, set()).add(item)
    rank = {test: at for at, test in enumerate(dict.fromkeys([*order, *sorted(covers)]))}
    left = {item for item, tests in covered_by.items() if tests}
    chosen = []
    while left:
        chosen.append(min(covers, key=lambda test: (-len(covers[test] & left), rank[test])))
        left -= covers[chosen[-1]]
    for test in sorted(chosen, key=lambda test: -rank[test]):
        if all(any(item in covers[other] for other in chosen if other != test) for item in covers[test]):
            chosen.remove(test)
    return sorted(chosen, key=rank.__getitem__)
