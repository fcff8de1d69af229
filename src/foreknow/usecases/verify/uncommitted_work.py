"""Describes uncommitted work for `forge verify`: its changes, the tests that they affect, and unknown names."""

from collections.abc import Mapping, Sequence
from functools import cache

from foreknow.base.git import work_tree_diff as git_work
from foreknow.base.git.state import CodeState
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.domain.findings.rules import unknown_names
from foreknow.domain.findings.rules.unknown_names import UnknownName
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import Target
from foreknow.graph.traverse.selection import is_collected
from foreknow.graph.traverse.widening import Widening
from foreknow.usecases.impact import diff_targets
from foreknow.usecases.impact.affected_files import MOST_WORK, Impact, find_impact
from foreknow.usecases.shared.project import Project

_MOST_FILES = 500
_MOST_ROWS = 3000  # of the graph, read for each file
_MOST_ROWS_IF_PARTIAL = 100_000  # for the whole change. A test that the walk misses is then never run
_MOST_INDIRECT = 3  # test files
# Least confidences of a chain: a direct use, then about two files between, then also a call on an untyped value.
_CUT_OFFS = (0.7, 0.5, 0.3)


class UncommittedWork(NamedTuple):
    """The changes since a base commit, and what the graph says of them."""

    base: str  # the commit that it is measured from
    changes: Sequence[FileChange] = ()
    tests: Sequence[str] = ()  # best first
    closest: Mapping[str, Sequence[str]] = {}  # the test files nearest the change, each with its nearest tests
    unknown: Sequence[UnknownName] = ()
    names_checked: int = 0
    gone: Sequence[Target] = ()
    degraded: Sequence[Degraded] = ()
    tests_by_file: Mapping[str, Sequence[str]] = {}  # those that reach each changed file, where they were asked for
    widened: Sequence[Widening] = ()  # why `tests` has some that no chain reaches


def read_changes(project: Project, state: CodeState, base: str) -> UncommittedWork:
    """The changes since `base`, from git alone."""
    if project.repo is None:
        return UncommittedWork("", degraded=[Degraded("no-git", "without git, what changed is not known")])
    changes, degraded = git_work.changes(project.repo, base)
    # The state leaves out what tools wrote.
    kept = [change for change in changes if change.status == "D" or change.path in state.entries]
    return UncommittedWork(base, kept, degraded=degraded)


@reruns_on_cache_fault
def with_graph_facts(project: Project, work: UncommittedWork, by_file: bool = False) -> UncommittedWork:
    """Adds the affected tests, the unknown names and what was removed. `by_file` also fills in `tests_by_file`."""
    if not work.changes:
        return work
    with project.open_graph() as graph:
        unknown, checked = find_unknown_names(project, graph, work.changes)
        is_head = project.repo is not None and work.base == project.repo.head
        resolved = diff_targets.resolve_diff(project, graph, "HEAD" if is_head else work.base)
        cached = CachedGraph(graph)
        tests = [
            change.path for change in work.changes if graph.has_file(change.path) and is_collected(cached, change.path)
        ]
        present = resolved.present + _whole_files(graph, work.changes, resolved.present)
        most_rows = _MOST_ROWS_IF_PARTIAL if by_file else MOST_WORK
        impact = find_impact(graph, present, most_work=most_rows)
        widened = list(impact.widened)
        closest = _closest_tests(graph, impact)
        reaching = _tests_by_file(graph, present) if by_file else {}
        defined: set[Target] = set()
        if resolved.removed:
            with graph.at(project.work_tree(resolved.overlay)):
                impact_of_removed = find_impact(graph, resolved.removed, most_work=most_rows)
                widened += [each for each in impact_of_removed.widened if each not in widened]
                tests += impact_of_removed.tests
                closest = _closest_tests(graph, impact_of_removed) | closest
                for path, file_tests in _tests_by_file(graph, resolved.removed).items() if by_file else ():
                    reaching.setdefault(path, []).extend(file_tests)
                # An import that went is no definition that went.
                defined = {Target(path, old.qualname) for path in resolved.overlay for old in graph.symbols_in(path)}
        for change in work.changes:
            reaching.setdefault(change.path, []).extend(
                reaching.get(change.old_path, ()) if change.status == "R" else ()
            )
        # Ranked among all the change's tests, those of one file may have been cut.
        others = [
            file_tests[0]
            for file_tests in reaching.values()
            if file_tests and set(file_tests).isdisjoint([*tests, *impact.tests])
        ]
        deleted = {change.old_path for change in work.changes if change.status in "DR"}
        tests = [test for test in dict.fromkeys([*tests, *impact.tests, *others]) if test not in deleted]
        gone = [target for target in resolved.removed if not target.qualname or target in defined]
        return work._replace(
            tests=tests,
            closest=closest,
            unknown=unknown,
            names_checked=checked,
            gone=gone,
            tests_by_file=reaching,
            widened=widened,
        )


def find_unknown_names(
    project: Project, graph: CodeGraph, changes: Sequence[FileChange]
) -> tuple[list[UnknownName], int]:
    """The names in added lines that resolve nowhere, and how many names were looked up."""
    read = cache(lambda path: read_text(project.root, path) or "")
    unread = graph.problems()
    unknown, checked = [], 0
    for diff in work_tree_diffs(project.repo, changes[:_MOST_FILES]) if project.repo else ():
        path = diff.path
        if diff.added_lines and unknown_names.is_checked(path) and graph.size(path) and path not in unread:
            search = unknown_names.NameSearch(diff, graph, read)
            unknown += search.find()
            checked += len(search.checked)
    return unknown, checked


def _tests_by_file(graph: CodeGraph, targets: Sequence[Target]) -> dict[str, list[str]]:
    """For each file, the tests that reach its targets, best first. One that only uses something else in it does not."""
    tests = {}
    for path in list(dict.fromkeys(target.path for target in targets))[:_MOST_FILES]:
        impact = find_impact(graph, [target for target in targets if target.path == path], most_work=_MOST_ROWS)
        reached = {path, *(file.path for file in impact.files)}.union(*(each.tests for each in impact.widened))
        tests[path] = [test for test in impact.tests if test in reached]
    return tests


def _whole_files(graph: CodeGraph, changes: Sequence[FileChange], targets: Sequence[Target]) -> list[Target]:
    """The changed source files that have no target. A new import touches no definition, yet can break every user."""
    known = {target.path for target in targets}
    code = (change for change in changes if change.path not in known and language_of(change.path))
    return [Target(change.path) for change in code if graph.has_file(change.path)]


def _closest_tests(graph: CodeGraph, impact: Impact) -> dict[str, Sequence[str]]:
    """The test files nearest the change, each with its tests that reach it, at the first cut-off that finds any."""
    for cut_off in _CUT_OFFS:
        near = find_impact(graph, impact.targets, cut_off=cut_off).files
        if symbols_by_test := {
            file.path: file.symbols for file in near if file.path in impact.tests and any(file.symbols)
        }:
            ranked = [test for test in impact.tests if test in symbols_by_test]
            return {
                test: symbols_by_test[test] for test in ranked[: None if cut_off == _CUT_OFFS[0] else _MOST_INDIRECT]
            }
    return {}
