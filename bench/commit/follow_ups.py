"""Mines omissions from a history: commits whose author came back soon after, to mend one or two other files.

The labels come from words in commit subjects, so many are wrong. They are for training only.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from foreknow.base.git import diff
from foreknow.base.git.log import Commit
from foreknow.base.git.repo import Repo

MOST = 30  # the newest of each repository
_LATEST = 12 * 3600  # seconds after the commit
_MOST_FILES, _MOST_LINES = 2, 30
_ADMITS = re.compile(
    r"(?i)forgot|forgotten|missed|oops|left ?over|unbreak|follow.?up|(?:last|previous|prior) (?:commit|change)"
    r"|\badd(?:ed|s)? missing|(?:fix|updat|adjust|correct)\w*:? (?:\w+ ){0,2}"
    r"(?:tests?|specs?|build|imports?|snapshots?|lock ?file|references?|links?|compil\w+|types?)\b"
)
# These are measured on, so no model may learn from them.
_MEASURED = tuple(Path(__file__).with_name("measured_commits.txt").read_text().partition("\n\n")[2].split())


def is_measured(commit: Commit) -> bool:
    return commit.sha.startswith(_MEASURED)


def mine(repo: Repo, log: Sequence[Commit], usable: Collection[int]) -> Mapping[int, set[str]]:
    """For each usable commit that was followed up, by its index in the log, the files that it left out."""
    by_sha = {log[index].sha: index for index in usable}
    left_out = {}
    for fix in log:
        index = by_sha.get(fix.parents[0]) if fix.parents else None
        if index is None or not _ADMITS.search(fix.subject) or not 0 < len(fix.changes) <= _MOST_FILES:
            continue
        commit, files = log[index], {path for status, path, _ in fix.changes if status == "M"}
        is_soon = commit.email == fix.email and fix.time - commit.time <= _LATEST
        is_elsewhere = len(files) == len(fix.changes) and files.isdisjoint(path for _, path, _ in commit.changes)
        if is_soon and is_elsewhere and _is_about(repo, fix, commit):
            left_out[index] = files
    return dict(sorted(left_out.items())[-MOST:])


def _is_about(repo: Repo, fix: Commit, commit: Commit) -> bool:
    """Whether the fix is small, and adds or removes a word that the commit's changed lines have."""

    def sides(one: Commit) -> list[list[str]]:
        hunks = [hunk for change in diff.between(repo, one.parents[0], one.sha) for hunk in change.hunks]
        return [[line for hunk in hunks for line in hunk[side]] for side in (2, 3)]

    def words(lines: list[str]) -> set[str]:
        return set(re.findall(r"[^\W\d]\w{4,}", "\n".join(lines)))

    removed, added = sides(fix)
    is_small = len(removed) + len(added) <= _MOST_LINES
    return is_small and any((words(removed) ^ words(added)) & words(side) for side in sides(commit))
