"""What depends on a task's targets: the files that use them directly, or all that a short walk reaches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreknow.domain.task.grounding import Place
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.reach import Target
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight

if TYPE_CHECKING:
    from foreknow.usecases.impact.affected_files import Impact

_MOST_WORK = 3500  # rows of the graph; fewer than for `forge impact`, because this runs for every task
_MOST_WORK_FROM_A_GUESS = 1200  # half of the guesses are wrong, and so is their every chain


def direct_users(graph: CodeGraph, targets: Sequence[Place]) -> list[str]:
    """Returns the other files that use a target or one of its members, sorted. No guess counts."""
    users = {user for path, name in targets for user in graph.files_using(path, name)}
    return sorted(users.difference(path for path, _ in targets))


def impact_of_task(project: Project, graph: CodeGraph, checked: Preflight, all_relations: bool) -> "Impact":
    """Returns the impact of editing the task's targets, from a shorter walk than that of `forge impact`."""
    from foreknow.usecases.impact.affected_files import find_impact  # the prompt hook seldom needs the walk

    targets = [Target(*place) for place in checked.targets]
    most_work = _MOST_WORK_FROM_A_GUESS if checked.targets_are_guessed else _MOST_WORK
    return find_impact(graph, targets, all_relations, project.settings.impact_threshold, most_work=most_work)
