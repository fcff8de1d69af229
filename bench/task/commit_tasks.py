"""Turns past commits into tasks whose answer is known, for training the likely-files model.

A commit's subject reads like a short prompt. Nothing in a history reads like a bug report, so one is put together:
the message as its prose, and the lines that the commit added to its tests as the code that shows the fault.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from bench.corpus import git
from foreknow.base.git.log import Commit
from foreknow.domain.task import search
from foreknow.domain.task.search import FileCatalog
from foreknow.history.timeline import Timeline

BRIEF, REPORT = "brief", "report"
HEADS = (BRIEF, REPORT)  # the kinds of task, each with a column of weights.tsv

_TRAILER = re.compile(r"(?im)^\s*(?:[\w-]+-by:|(?:closes|fixes|refs?|resolves)\W+\d).*$|\(#\d+\)")
_SCOPE = re.compile(r"^[\w()/,. -]{1,30}!?: ")
_CODE_NAME = re.compile(r"`[^`]*`|\S*(?:\w[._/]\w|[a-z][A-Z])\S*")
_CLOSES = re.compile(r"(?i)\b(?:fix\w*|close\w*|resolve\w*|issue)\W{1,3}(?:#|http\S+/issues/|GH-)\d")
_LATELY, _MOST_OF_AN_OUTSIDER = 30, 2  # commits
_OF_A_REGULAR = 0.2
_SHORTEST_BODY = 25  # words
_MOST_SHOWN = 30  # lines


def subject_of(commit: Commit) -> str:
    """The subject without the number of its pull request."""
    return _TRAILER.sub("", commit.subject).strip()


def task_texts(clone: Path, commit: Commit, wanted: list[str], catalog: FileCatalog) -> Iterator[tuple[str, str]]:
    """The kind and text of each task: a brief one, and a report if the commit has enough text or test code."""
    subject = subject_of(commit)
    yield BRIEF, subject
    if catalog.kind(wanted[0]) != search.SOURCE:
        return
    rng = random.Random(commit.sha)
    body = _TRAILER.sub("", git(clone, "log", "-1", "--format=%b", commit.sha)).strip()[:2000]
    code = _added_lines(clone, commit, catalog, search.TEST)[: rng.randint(6, _MOST_SHOWN)]
    if len(code) < 3 and len(body.split()) < _SHORTEST_BODY:
        return
    # Whoever reports a fault mostly knows its symptom and not its place.
    title = subject if rng.random() < 0.5 else _CODE_NAME.sub("", _SCOPE.sub("", subject))
    notes = _added_lines(clone, commit, catalog, search.CHANGELOG)[:4]
    yield REPORT, "\n".join([title.strip() or "Fault", body, *map(str.strip, notes), "```", *code, "```"])


def weight_as_report(clone: Path, commit: Commit, timeline: Timeline) -> float:
    """A commit that closes an issue, or comes from an outsider, is most like the fix of a report.

    A regular's commits mostly go on with recent work, which would teach that the fault is where the project is busy.
    """
    author = timeline.author_ids.get(commit.email.lower())
    is_outsider = timeline.authors[-_LATELY:].count(author) <= _MOST_OF_AN_OUTSIDER if author is not None else True
    return 1.0 if is_outsider or _CLOSES.search(git(clone, "log", "-1", "--format=%B", commit.sha)) else _OF_A_REGULAR


def most_changed(clone: Path, commit: Commit, files: list[str]) -> str:
    """Of some files of a commit, the one with the most changed lines."""
    if len(files) == 1:
        return files[0]
    listing = git(
        clone, "--literal-pathspecs", "diff-tree", "-r", "-z", "--numstat", commit.parents[0], commit.sha, "--", *files
    )
    rows = [row.replace("-\t-", "0\t0").split("\t", 2) for row in listing.split("\0")[:-1]]
    lines = {path: int(added) + int(removed) for added, removed, path in rows}
    return max(files, key=lambda path: lines.get(path, 0))


def _added_lines(clone: Path, commit: Commit, catalog: FileCatalog, kind: int) -> list[str]:
    """The lines that the commit added to files of one kind."""
    files = [path for _, path, _ in commit.changes if path in catalog.items and catalog.kind(path) == kind]
    if not files:
        return []
    patch = git(clone, "diff-tree", "-p", "-U0", "--no-ext-diff", commit.parents[0], commit.sha, "--", *files)
    return [line[1:] for line in patch.split("\n") if line[:1] == "+" and line[:3] != "+++" and line[1:].strip()]
