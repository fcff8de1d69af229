"""Replays past commits as they looked before they were made, for the backtest and the trainer."""

import gc
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from foreknow.base.git import ancestry, diff, files
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import FileChange
from foreknow.domain.findings.finding import Finding
from foreknow.domain.ranking.change_context import ChangeContext
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import open_graph
from foreknow.history.replay import timelines_before
from foreknow.history.timeline import HistoryLimits, Timeline
from foreknow.usecases.commit.blob_texts import BlobTexts
from foreknow.usecases.commit.change_contexts import look_up_contexts
from foreknow.usecases.commit.lookups import Lookups
from foreknow.usecases.commit.rule_runner import run_in_the_past

Result = TypeVar("Result")

_HELD_BACK = 3
_BOTS = ("[bot]", "github-actions", "renovate", "dependabot")


class ReplayedCommit(NamedTuple):
    """A past commit, with all that the commit check could have known just before it."""

    commit: Commit
    timeline: Timeline  # its ancestors
    tree: set[str]  # its parent's files
    changed: list[ChangeContext]
    named: list[ChangeContext]  # the modified files again, as paths without a diff
    findings: Mapping[str, Sequence[Finding]]  # by the file that is held back; under "" for the whole commit


def eligible(commits: Sequence[Commit], limits: HistoryLimits) -> list[int]:
    """The indexes of the commits that a person made and that are not bulk changes."""
    return [
        index
        for index, commit in enumerate(commits)
        if commit.parents
        and 0 < len(commit.changes) <= limits.max_files_per_commit
        and not any(mark in commit.author.lower() for mark in _BOTS)
    ]


def replay(
    repo: Repo,
    commits: Sequence[Commit],
    chosen: Sequence[int],
    limits: HistoryLimits,
    study: Callable[[ReplayedCommit], Result],
) -> list[Result]:
    """Calls `study` on each chosen commit in order, and returns the results. Its argument is valid only in the call."""
    if not chosen:
        return []
    parents = ancestry.parents(repo)
    first = commits[chosen[0]].parents[0]
    results = []
    previous, tree = first, set(files.tree(repo, first))
    # In memory: the graph on disk stays where the next commit check needs it.
    with open_graph([], CommitTree(repo, first)) as graph:
        for commit, timeline in timelines_before(commits, parents, chosen, limits):
            parent = commit.parents[0]
            for path, blob in files.tree_changes(repo, previous, parent).items():
                (tree.add if blob else tree.discard)(path)
            previous = parent
            with graph.at(CommitTree(repo, parent)):
                texts = BlobTexts()
                lookups = Lookups(repo, graph, texts)
                changes = diff.between(repo, parent, commit.sha)
                modified = [change._replace(hunks=[], new_blob="") for change in changes if change.status == "M"]
                named = look_up_contexts(lookups, modified) if len(modified) > 1 else []
                changed = look_up_contexts(lookups, changes)
                findings = {}
                for held in ("", *_held_back(commit, changes)):
                    rest = [change for change in changes if change.path != held]
                    findings[held] = run_in_the_past(repo.at(parent), graph, rest, timeline, texts)
                gc.collect(0)  # resolvers leave cycles, and `forgot` runs with the collector off
                results.append(study(ReplayedCommit(commit, timeline, tree, changed, named, findings)))
    return results


def _held_back(commit: Commit, changes: Sequence[FileChange]) -> list[str]:
    """A few modified files, each to be left out in turn. The choice is seeded by the commit's hash."""
    modified = [change.path for change in changes if change.status == "M"] if len(changes) > 1 else []
    return random.Random(commit.sha).sample(modified, min(_HELD_BACK, len(modified)))
