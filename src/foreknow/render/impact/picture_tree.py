"""Arranges an impact as trees for both pictures. A file's parent is the file before it in its chain."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.traverse.reach import ReachedFile
from foreknow.usecases.impact.affected_files import Impact

TARGET = "target"


class PictureNode(NamedTuple):
    path: str
    parent: int | None  # the index of an earlier node
    names: tuple[str, ...]  # for a target's file, the definitions that change
    reached: ReachedFile | None  # None for a target

    @property
    def relation(self) -> str:
        return self.reached.relation if self.reached else TARGET


def build_forest(impact: Impact, limit: int = 0) -> list[PictureNode]:
    """Returns nodes for the targets' files, then for the best `limit` other files (0 for all). Parents come first."""
    changing: dict[str, list[str]] = {}
    for target in impact.targets:
        changing.setdefault(target.path, []).extend([target.qualname] if target.qualname else [])
    nodes = [PictureNode(path, None, tuple(names), None) for path, names in changing.items()]
    index_by_path = {node.path: index for index, node in enumerate(nodes)}
    unplaced = {file.path: file for file in non_target_files(impact)[: limit or None]}

    def place(reached: ReachedFile) -> None:
        # Chains run between definitions, so two files may each be in the other's chain. The first placed wins.
        for hop in reached.chain:
            if hop.path in unplaced:
                place(unplaced.pop(hop.path))
        parent = next((index_by_path[hop.path] for hop in reversed(reached.chain) if hop.path in index_by_path), None)
        index_by_path[reached.path] = len(nodes)
        nodes.append(PictureNode(reached.path, parent, (), reached))

    for path in list(unplaced):
        if path in unplaced:
            place(unplaced.pop(path))
    return nodes


def non_target_files(impact: Impact) -> list[ReachedFile]:
    """Returns the impacted files that contain no target."""
    changing = {target.path for target in impact.targets}
    return [reached for reached in impact.files if reached.path not in changing]
