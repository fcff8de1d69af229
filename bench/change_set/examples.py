"""Replays past commits as tasks, and keeps the change set model's candidates with what each commit modified."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench import corpus
from bench.shared import store
from bench.task import commit_tasks
from bench.train import matrix, record
from bench.train.record import CHANGE_SET, RowSummary
from foreknow.domain.change_set.entries import ChangeEntry
from foreknow.graph.index import CodeGraph
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.evaluate.likely_backtest import CommitTask, replay_as_tasks
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task import likely_files
from foreknow.usecases.task.change_set import candidates

NEWEST, OLDEST = 500, 30  # commits of each repository
STRIDE = 8  # commits between two readings of the files
MOST_MODIFIED = 12
_SHARE_WITHOUT_A_PATH = 3  # one commit in so many also gives a task that names no file


class Example(NamedTuple):
    text: str
    stated: list[str]  # the files that the task states, which are no candidates
    modified: list[str]
    candidates: list[str]
    rows: np.ndarray
    implied: Sequence[ChangeEntry]  # by the rules
    implied_rightly: set[str]

    @property
    def is_right(self) -> np.ndarray:
        return np.array([path in self.modified for path in self.candidates], bool)


class _CommittedTexts(FileTexts):
    """Reads files from git's objects, since a replay checks nothing out."""

    def __init__(self, graph: CodeGraph, reader: subprocess.Popen[bytes]) -> None:
        super().__init__("", graph)
        self._reader = reader

    def content(self, path: str) -> bytes | None:
        if not self._graph.size(path):
            return None
        self._reader.stdin.write(f"{self._graph.blob(path)}\n".encode())
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().split()
        return self._reader.stdout.read(int(header[2]) + 1)[:-1] if header[1] == b"blob" else None


def load(clones: Path | None, folder: Path | None, repository: corpus.Repository) -> list[Example]:
    """A repository's examples, oldest first, from the store `folder` if it has them."""
    if (examples := store.load(folder, CHANGE_SET.name, repository)) is None:
        with tempfile.TemporaryDirectory() as scratch:
            examples = list(_replay(corpus.scratch_copy(repository, clones, Path(scratch))))
        store.save(folder, CHANGE_SET.name, repository, examples)
        print(f"replayed {repository.name}", file=sys.stderr, flush=True)
    return examples


def summarize(examples: Sequence[Example]) -> RowSummary:
    parts = (part for example in examples for part in (ascii(example[:4]).encode(), example.rows.tobytes()))
    return RowSummary(len(examples), sum(len(example.rows) for example in examples), record.checksum(parts))


def _replay(clone: Path) -> Iterator[Example]:
    project = open_project(str(clone))
    commits = cache.read_log(project.repo, HistoryLimits().max_commits).commits
    usable = eligible(commits, HistoryLimits())
    # The oldest stand for a young project, if the history goes back that far. Its files change too fast for a stride.
    oldest = usable[:OLDEST] if not commits[0].parents else []
    command = ["git", "-C", clone, "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader, closing(reader.stdin):
        for chosen, stride in ((oldest, 2), (usable[len(oldest) :][-NEWEST:], STRIDE)):
            for number, task in enumerate(
                replay_as_tasks(project, project.repo, commits, chosen, stride, MOST_MODIFIED)
            ):
                texts, subject = _CommittedTexts(task.sources.graph, reader), commit_tasks.subject_of(task.commit)
                if task.edits_source:
                    yield _example(
                        task, texts, f"{subject} in {commit_tasks.most_changed(clone, task.commit, task.wanted)}"
                    )
                if number % _SHARE_WITHOUT_A_PATH == 0 and subject:
                    yield _example(task, texts, subject)


def _example(task: CommitTask, texts: FileTexts, text: str) -> Example:
    found = task.search(text)
    likely = likely_files.with_symbols(likely_files.rank_files(found), found, texts)
    gathered = candidates.gather(task.sources.graph, texts, found, likely)
    modified = [path for status, path, _ in task.commit.changes if status == "M"]
    # A rule may also name a file that goes, or the folder of one that comes.
    touched = {name for _, *names in task.commit.changes for name in names}
    added = [path for status, path, _ in task.commit.changes if status == "A"]
    implied = gathered.implied.entries
    touched.update(
        entry.path for entry in implied if entry.is_folder and any(path.startswith(entry.path) for path in added)
    )
    rows = matrix.from_features(CHANGE_SET.features, gathered.features.values())
    return Example(
        text,
        found.stated,
        modified,
        list(gathered.features),
        rows,
        implied,
        {entry.path for entry in implied} & touched,
    )
