"""An impact as a forest, which both pictures draw: each file hangs from the file before it in its chain."""

from typing import NamedTuple

from foreknow.graph.traverse.reach import Reached
from foreknow.usecases.impact.impact import Impact

TARGET = "target"


class Node(NamedTuple):
    path: str
    parent: int | None  # a place in the list, always an earlier one
    names: tuple[str, ...]  # of a target: the definitions that change
    reached: Reached | None  # None for a target

    @property
    def relation(self) -> str:
        return self.reached.relation if self.reached else TARGET


def forest(impact: Impact, limit: int = 0) -> list[Node]:
    """The targets' files, then the best `limit` of the others; 0 for all."""
    changing: dict[str, list[str]] = {}
    for target in impact.targets:
        changing.setdefault(target.path, []).extend([target.qualname] if target.qualname else [])
    nodes = [Node(path, None, tuple(names), None) for path, names in changing.items()]
    places = {node.path: at for at, node in enumerate(nodes)}
    waiting = {one.path: one for one in others(impact)[: limit or None]}

    def place(reached: Reached) -> None:
        # Chains run between definitions, so two files may each lie on the other's. The first to be placed wins.
        for hop in reached.chain:
            if hop.path in waiting:
                place(waiting.pop(hop.path))
        parent = next((places[hop.path] for hop in reversed(reached.chain) if hop.path in places), None)
        places[reached.path] = len(nodes)
        nodes.append(Node(reached.path, parent, (), reached))

    for path in list(waiting):
        if path in waiting:
            place(waiting.pop(path))
    return nodes


def others(impact: Impact) -> list[Reached]:
    """The impacted files that hold no target."""
    changing = {target.path for target in impact.targets}
    return [reached for reached in impact.files if reached.path not in changing]
