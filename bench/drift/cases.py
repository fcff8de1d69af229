"""Turns past commits into cases for `forge anchor`: a goal, the files that belong with it, and some that do not."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench import corpus
from bench.drift import mixing
from bench.shared import store
from foreknow.base import textfile
from foreknow.base.git import ancestry, diff, files
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.drift import drift_features, parsed_goal
from foreknow.domain.drift.drift_features import RepoStats
from foreknow.domain.drift.drift_file import DriftFile
from foreknow.domain.drift.parsed_goal import ParsedGoal
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.graph.index import CodeGraph, Use, open_graph
from foreknow.graph.parse.facts import Symbol
from foreknow.history import cache
from foreknow.history.replay import timelines_before
from foreknow.history.timeline import HistoryLimits
from foreknow.search import terms
from foreknow.usecases.drift.own_work import is_checked
from foreknow.usecases.evaluate.replay import eligible

COMMITS = 130  # the newest of each repository
HISTORY = 1500  # commits
_UNRELATED = 4  # files in each case
_PURPOSE = "anchor"

FileFacts = tuple[FileChange, Sequence[Symbol], Sequence[Use], Sequence[str]]  # the arguments of `DriftFile`


class DriftCase(NamedTuple):
    goal: ParsedGoal
    files: list[DriftFile]
    unrelated: list[DriftFile]  # from other commits; the last is cut to one line
    stats: RepoStats


class CommitFacts(NamedTuple):
    """All that the features ask a repository about one commit, so that a fit can be repeated without it."""

    goals: list[str]  # the subject, and the whole message if it has more
    files: list[FileFacts]
    file_count: int
    files_by_word: dict[str, Sequence[str] | None]
    # These two cover the paths of every replayed commit, since any of them may be mixed in.
    commits_by_path: dict[str, Sequence[int]]
    existing_paths: set[str]


def load(repository: corpus.Repository, clones: Path | None, folder: Path | None) -> list[DriftCase]:
    """A repository's cases, made from the replay in the store `folder` if it has one."""
    if (facts := store.load(folder, _PURPOSE, repository)) is None:
        with tempfile.TemporaryDirectory() as scratch:
            facts = list(_replay(corpus.scratch_copy(repository, clones, Path(scratch))))
        store.save(folder, _PURPOSE, repository, facts)
    return list(_cases(facts))


def _replay(clone: Path) -> Iterator[CommitFacts]:
    repo = open_repo(str(clone))
    commits = cache.read_log(repo, HISTORY).commits
    chosen = eligible(commits, HistoryLimits())[-COMMITS:]
    replayed = [commits[index] for index in chosen]
    changes = {commit.sha: diff.between(repo, commit.parents[0], commit.sha) for commit in replayed}
    paths = {path for changed in changes.values() for change in changed for path in (change.path, change.old_path)}
    with open_graph([], CommitTree(repo, replayed[0].sha)) as graph:
        for commit, timeline in timelines_before(commits, ancestry.parents(repo), chosen, HistoryLimits()):
            message = repo.run("log", "-1", "--format=%B", commit.sha).decode(errors="replace")
            judged = [change for change in changes[commit.sha] if is_checked(change.path)]
            words = _words(message, judged)
            with graph.at(CommitTree(repo, commit.sha)):
                yield CommitFacts(
                    goals=list(dict.fromkeys([commit.subject.strip(), message.strip()])),
                    files=list(_file_facts(repo, graph, judged)),
                    file_count=graph.count("files"),
                    files_by_word={
                        word: graph.files_containing_or_none(word, drift_features.MOST_FILES_WITH_A_WORD)
                        for word in words
                    },
                    commits_by_path={path: timeline.touches_of(path)[-100:] for path in paths},
                    existing_paths=set(filter(graph.has_file, paths)),
                )


def _words(message: str, changes: Sequence[FileChange]) -> set[str]:
    """The words, in lower case, whose rarity the features may ask for."""
    words = [*terms.tokens(message)[:300], *parsed_goal.parse_goal(message).keywords.values()]
    for lines in map(line_changes.summarize, changes):
        words += lines.added_words[:200] + lines.removed_words[:200]
    return set(map(str.lower, words))


def _file_facts(repo: Repo, graph: CodeGraph, changes: Sequence[FileChange]) -> Iterator[FileFacts]:
    blobs = files.read_blobs(repo, [change.new_blob or change.old_blob for change in changes], MAX_BYTES)
    for change, data in zip(changes, blobs, strict=True):
        text = (change.new_blob and textfile.decode(data or b"")) or ""
        yield change, graph.symbols_in(change.path), graph.uses_from(change.path), text.split("\n")


def _cases(commits: Sequence[CommitFacts]) -> Iterator[DriftCase]:
    rng = random.Random(0)
    edited = [[DriftFile(*file) for file in commit.files] for commit in commits]
    # A mixed-in file has words that were looked up only at its own commit.
    at_any_commit = {word: paths for commit in commits for word, paths in commit.files_by_word.items()}
    for index, commit in enumerate(commits):
        own_paths = {file.path for file in edited[index]}
        stats = RepoStats(
            lambda word, known=commit.files_by_word: known.get(word, at_any_commit.get(word)),
            commit.commits_by_path.__getitem__,
            commit.file_count,
        )
        for goal in commit.goals if own_paths else ():
            applicable = (
                file
                for _, file in mixing.unrelated_files(edited, index, rng)
                if file.path not in own_paths
                and file.change.status == ("M" if file.path in commit.existing_paths else "A")
            )
            if len(unrelated := list(islice(applicable, _UNRELATED))) == _UNRELATED:
                unrelated[-1] = _cut_to_one_line(unrelated[-1])
                yield DriftCase(parsed_goal.parse_goal(goal), edited[index], unrelated, stats)


def _cut_to_one_line(file: DriftFile) -> DriftFile:
    """The file with only its first changed line, since a stray edit is often smaller than any commit."""
    hunks = [hunk._replace(added=hunk.added[:1], removed=hunk.removed[:1]) for hunk in file.change.hunks[:1]]
    return DriftFile(file.change._replace(hunks=hunks), file.new_symbols, file.uses, file.file_lines)
