"""What uncommitted work holds: its lines, the tests that it affects, and the names in it that resolve nowhere."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from foreknow.base.git import work as git_work
from foreknow.base.git.state import CodeState
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.domain.findings.rules import unknown_names
from foreknow.domain.findings.rules.unknown_names import Unknown
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import Target
from foreknow.graph.traverse.selection import is_collected
from foreknow.usecases.impact import diff_targets
from foreknow.usecases.impact.impact import Impact, impact_of
from foreknow.usecases.shared.project import Project

_MOST_FILES = 500
_MOST_WORK = 3000  # rows of the atlas, for each file
_MOST_INDIRECT = 3  # test files
# Of a chain's confidence: a direct use, then about two files between, then also a call on a value of unknown type.
_NEAR = (0.7, 0.5, 0.3)


class Work(NamedTuple):
    base: str  # the commit that it is measured from
    changes: Sequence[FileChange] = ()
    tests: Sequence[str] = ()  # best first
    closest: Mapping[str, Sequence[str]] = {}  # of those, the files nearest the change, each with its tests that are
    unknown: Sequence[Unknown] = ()
    names_checked: int = 0
    gone: Sequence[Target] = ()
    degraded: Sequence[Degraded] = ()
    tests_by_file: Mapping[str, Sequence[str]] = {}  # those that reach each changed file, where they were asked for


def lines_of(project: Project, state: CodeState, base: str) -> Work:
    """Needs git alone."""
    if project.repo is None:
        return Work("", degraded=[Degraded("no-git", "without git, what changed is not known")])
    found, degraded = git_work.changes(project.repo, base)
    # The state leaves out what tools wrote.
    own = [change for change in found if change.status == "D" or change.path in state.entries]
    return Work(base, own, degraded=degraded)


@reruns_on_cache_fault
def with_graph(project: Project, work: Work, by_file: bool = False) -> Work:
    if not work.changes:
        return work
    with project.open_graph() as graph:
        found, checked = find_unknown_names(project, graph, work.changes)
        is_head = project.repo is not None and work.base == project.repo.head
        resolved = diff_targets.of_diff(project, graph, "HEAD" if is_head else work.base)
        reader = CachedGraph(graph)
        tests = [
            change.path for change in work.changes if graph.has_file(change.path) and is_collected(reader, change.path)
        ]
        present = resolved.present + _whole_files(graph, work.changes, resolved.present)
        impact = impact_of(graph, present)
        closest = _closest(graph, impact)
        reaching = _tests_by_file(graph, present) if by_file else {}
        defined: set[Target] = set()
        if resolved.gone:
            with graph.at(project.work_tree(resolved.overlay)):
                of_gone = impact_of(graph, resolved.gone)
                tests += of_gone.tests
                closest = _closest(graph, of_gone) | closest
                for path, own in _tests_by_file(graph, resolved.gone).items() if by_file else ():
                    reaching.setdefault(path, []).extend(own)
                # An import that went is no definition that went.
                defined = {Target(path, one.qualname) for path in resolved.overlay for one in graph.symbols_in(path)}
        for change in work.changes:
            reaching.setdefault(change.path, []).extend(
                reaching.get(change.old_path, ()) if change.status == "R" else ()
            )
        # Ranked among all the change's tests, those of one file may have been cut.
        others = [own[0] for own in reaching.values() if own and set(own).isdisjoint([*tests, *impact.tests])]
        deleted = {change.old_path for change in work.changes if change.status in "DR"}
        tests = [test for test in dict.fromkeys([*tests, *impact.tests, *others]) if test not in deleted]
        gone = [target for target in resolved.gone if not target.qualname or target in defined]
        return work._replace(
            tests=tests, closest=closest, unknown=found, names_checked=checked, gone=gone, tests_by_file=reaching
        )


def find_unknown_names(project: Project, graph: CodeGraph, edits: Sequence[FileChange]) -> tuple[list[Unknown], int]:
    """And how many names were looked up."""
    read = cache(lambda path: read_text(project.root, path) or "")
    unread = graph.problems()
    found, checked = [], 0
    for diff in work_tree_diffs(project.repo, edits[:_MOST_FILES]) if project.repo else ():
        path = diff.path
        if diff.added_lines and unknown_names.is_checked(path) and graph.size(path) and path not in unread:
            search = unknown_names.NameSearch(diff, graph, read)
            found += search.find()
            checked += len(search.checked)
    return found, checked


def _tests_by_file(graph: CodeGraph, targets: Sequence[Target]) -> dict[str, list[str]]:
    """For each file, the tests that reach its targets, best first. One that only uses something else in it does not."""
    found = {}
    for path in list(dict.fromkeys(target.path for target in targets))[:_MOST_FILES]:
        impact = impact_of(graph, [target for target in targets if target.path == path], most_work=_MOST_WORK)
        reached = {path, *(file.path for file in impact.files)}
        found[path] = [test for test in impact.tests if test in reached]
    return found


def _whole_files(graph: CodeGraph, edits: Sequence[FileChange], targets: Sequence[Target]) -> list[Target]:
    """A new import touches no definition, yet it can break every user of the file."""
    known = {target.path for target in targets}
    code = (change for change in edits if change.path not in known and language_of(change.path))
    return [Target(change.path) for change in code if graph.has_file(change.path)]


def _closest(graph: CodeGraph, impact: Impact) -> dict[str, Sequence[str]]:
    for cut_off in _NEAR:
        near = impact_of(graph, impact.targets, cut_off=cut_off).files
        if found := {file.path: file.symbols for file in near if file.path in impact.tests and any(file.symbols)}:
            ranked = [test for test in impact.tests if test in found]
            return {test: found[test] for test in ranked[: None if cut_off == _NEAR[0] else _MOST_INDIRECT]}
    return {}
