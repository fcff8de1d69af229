"""Finds the references that a change leaves pointing at nothing, on a change of any size and within the deadline.

Files outside the change are judged from the graph of the code before it. Changed files are judged on their new text
(as staged, committed or in the work tree), which takes indexing, and so is done only if one may use a lost name.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import resolved_uses
from foreknow.domain.findings.resolved_uses import BrokenReference, FileUsage, Removals
from foreknow.graph.files import problems
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import LARGE, UNREADABLE
from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.parse.facts import simple_name
from foreknow.usecases.commit.lookups import MOST_FILES, Lookups, by_priority

_SHARE_FOR_READING = 0.5
_SHARE_FOR_CHANGED_FILES = 0.7
_TIME_TO_ANSWER = 0.3  # seconds, even if indexing the changed files overran its share
_FILES_AT_ONCE = 200
_MAY_HIDE_CALLERS = (LARGE, UNREADABLE, problems.FAILED, problems.SLOW, problems.UNLINKED)
_READING = "reading the change"
_SEARCHING = "looking for leftovers in the changed files"


def find_broken_references(
    repo: Repo, lookups: Lookups, changes: Sequence[FileChange], graph_files: Callable[[], Mapping[str, str]]
) -> tuple[list[BrokenReference], list[Degraded]]:
    """The broken references, and what could not be searched. `graph_files` returns the blobs that the graph has.

    A step that runs out of time is noted as `capped`, since what the other steps found is as sure as ever.
    """
    ordered = by_priority(changes, repo.deadline)
    first = [_usage(lookups, change) for change in ordered[:MOST_FILES]]
    later, degraded = _later_files(lookups, ordered, repo.deadline.share(_SHARE_FOR_READING))
    removals = Removals([*first, *later], repo.deadline)
    degraded += _unindexed_files(lookups.graph, removals, ordered)
    inside: list[Use] = []
    unsure: list[Use] = []
    if removals.lost and not lookups.graph.unfinished:
        try:
            deadline = repo.deadline.share(_SHARE_FOR_CHANGED_FILES)
            inside, unsure = _in_changed_files(repo, lookups, removals, graph_files, deadline)
        except DeadlinePassed as error:
            degraded.append(Degraded("capped", f"the changed files were not searched for leftovers: {error}"))
    return removals.broken_references(inside, unsure, repo.deadline.at_least(_TIME_TO_ANSWER)), degraded


def _usage(lookups: Lookups, change: FileChange) -> FileUsage:
    lookups.deadline.check(_READING)
    if resolved_uses.may_lose_something(diff := FileDiff(change, lookups)):
        return lookups.usage(lookups.diff(change))
    return FileUsage(diff, lookups.graph.dependents(change.old_path))


def _later_files(
    lookups: Lookups, ordered: Sequence[FileChange], deadline: Deadline
) -> tuple[list[FileUsage], list[Degraded]]:
    """The usage of each changed file after the first `MOST_FILES`, as far as time allows."""
    if not (changes := ordered[MOST_FILES:]):
        return [], []
    looked_up: dict[str, FileUsage] = {}
    with suppress(DeadlinePassed):
        for usage in _look_up_removals(lookups, changes, ordered, deadline):
            looked_up[usage.diff.path] = usage
    late = sum(change.status != "A" and change.path not in looked_up for change in changes)
    gap = Degraded("capped", f"out of time: what {late} changed files remove was not looked up")
    usages = [looked_up.get(change.path) or FileUsage(FileDiff(change, lookups)) for change in changes]
    return usages, [gap] if late else []


def _look_up_removals(
    lookups: Lookups, changes: Sequence[FileChange], all_changes: Sequence[FileChange], deadline: Deadline
) -> Iterator[FileUsage]:
    """Yields the usage of each change. Those that files outside the change use come first, in case time runs out."""
    in_change = {change.old_path for change in all_changes}
    deleted = {change.path for change in all_changes if change.status == "D"}
    urgent: list[FileUsage] = []
    others: list[FileUsage] = []
    for change in changes:
        deadline.check(_READING)
        dependents = lookups.graph.dependents(change.old_path) if change.status != "A" else []
        users = {link.path for link in dependents}
        if change.status == "A" or (change.status == "D" and users <= deleted):
            yield FileUsage(FileDiff(change, lookups))
        else:
            (others if users <= in_change else urgent).append(FileUsage(FileDiff(change, lookups), dependents))
    for group in (urgent, others):
        for start in range(0, len(group), _FILES_AT_ONCE):
            deadline.check(_READING)
            batch = group[start : start + _FILES_AT_ONCE]
            losing = {usage.diff for usage in batch if _may_lose_a_used_name(lookups, usage.diff)}
            lookups.preload(diff.change.new_blob for diff in losing if diff.hunks)
            for usage in batch:
                if usage.diff in losing:
                    deadline.check(_READING)
                    usage = lookups.usage(lookups.diff(usage.diff.change))
                yield usage


def _may_lose_a_used_name(lookups: Lookups, diff: FileDiff) -> bool:
    if not (used := lookups.used_names(diff.old_path)):
        return False
    removed = "\n".join(diff.removed_lines.values())
    names = {simple_name(name) for name in used if name}
    return diff.status in "DR" or "export" in removed or any(name in removed for name in names)


def _unindexed_files(graph: CodeGraph, removals: Removals, changes: Sequence[FileChange]) -> list[Degraded]:
    """A note on the source files that the graph lacks, if one is changed or could use what the change removes."""
    unread = {path: problem for path, problem in graph.problems().items() if problem in _MAY_HIDE_CALLERS}
    if not unread:
        return []
    languages, changed = set(map(language_of, removals.lost)), {change.old_path for change in changes}
    named = [f"{path} ({why})" for path, why in unread.items() if path in changed or language_of(path) in languages]
    shown = ", ".join(named[:3]) + (", ..." if len(named) > 3 else "")
    return [Degraded("unread", f"{len(named)} not read, so a leftover may go unseen: {shown}")] if named else []


def _in_changed_files(
    repo: Repo, lookups: Lookups, removals: Removals, graph_files: Callable[[], Mapping[str, str]], deadline: Deadline
) -> tuple[list[Use], list[Use]]:
    """The uses of lost names in the new text of changed files, and those of them that may mean a built-in."""
    sources = {diff.path: diff for diff in removals.diffs if diff.status != "D" and diff.language}
    uses, unsure = [], []
    for path, cause in removals.causes.items():
        if cause.diff.path in sources and cause.diff.definitions.dropped:
            deadline.check(_SEARCHING)
            for use in _in_same_file(lookups.graph, cause.diff, removals.lost[path]):
                uses.append(use)
                if resolved_uses.may_be_built_in(cause.diff, use.name):
                    unsure.append(use)
    suspects = _suspects(lookups, removals, list(sources.values()), deadline)
    if not uses and not suspects:
        return [], []
    from foreknow.graph.files.change_tree import ChangeTree
    from foreknow.usecases.commit.dangling import DanglingSearch, batches

    search, committed = DanglingSearch(lookups.graph, removals.lost, deadline), graph_files()
    for batch in batches(suspects):
        # The old path of a moved file stays, since others in the batch may still import it.
        callers = [sources[path].change._replace(old_path=path) for path in batch]
        with search.at(ChangeTree(repo, committed, callers)):
            uses += [use for use in search.uses_in(batch) if use.target != sources[use.source].old_path]
    if not uses:
        return [], []
    uses = search.unresolved(uses, ChangeTree(repo, committed, [diff.change for diff in removals.diffs]))
    lookups.preload(sources[use.source].change.new_blob for use in uses)
    return [use for use in uses if not resolved_uses.expects_failure(sources[use.source], use.line)], unsure


def _in_same_file(graph: CodeGraph, diff: FileDiff, lost: set[str]) -> list[Use]:
    """Where a file still uses what it has lost itself. It is parsed only if an old use or a new line has the word."""
    path, words = diff.old_path, set(line_changes.identifiers(diff.new_text or ""))
    mentioned = (name for name in lost if name and resolved_uses.search_word(path, name) in words)
    names = {
        name
        for name in mentioned
        if simple_name(name) in diff.new_identifiers or any(use.source == path for use in graph.users(path, name))
    }
    if not names or diff.parsed.breaks_syntax:
        return []
    return list(resolved_uses.uses_in_same_file(diff, names.intersection(diff.parsed.removed)))


def _suspects(
    lookups: Lookups, removals: Removals, sources: Sequence[FileDiff], deadline: Deadline
) -> dict[str, set[str]]:
    """For each changed source file that may still use something lost, the other files that have lost it."""
    by_old_path = {diff.old_path: diff for diff in sources}
    suspects = defaultdict(set)
    old_uses = [
        (by_old_path[use.source], use)
        for path, cause in removals.causes.items()
        for use in cause.users
        if use.source in by_old_path and use.name in removals.lost[path]
    ]
    lookups.preload(diff.change.new_blob for diff, _ in old_uses if diff.hunks)
    for diff, use in old_uses:
        deadline.check(_SEARCHING)
        word = resolved_uses.search_word(use.target, use.name)
        if use.line not in diff.removed_lines or line_changes.first_line_with(word, diff.new_text or "", diff.path):
            suspects[diff.path].add(use.target)
    # New lines may use a lost name or file too. Both maps go from a search word to the files that lose it.
    names: dict[str, set[str]] = defaultdict(set)
    modules: dict[str, set[str]] = defaultdict(set)
    for path, lost in removals.lost.items():
        for name in lost:
            (names if name else modules)[resolved_uses.search_word(path, name)].add(path)
    for diff in sources:
        deadline.check(_SEARCHING)
        losers = [names[word] for word in diff.new_identifiers & names.keys()]
        if not modules.keys().isdisjoint(diff.new_identifiers):
            imports = "\n".join(line for line in diff.new_code if line_changes.is_import(line) or line.endswith('"'))
            losers += [modules[word] for word in modules.keys() & line_changes.identifiers(imports)]
        if others := set().union(*losers) - {diff.old_path}:
            suspects[diff.path] |= others
    return suspects
