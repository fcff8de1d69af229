"""Training examples: past commits of a repository, described by the feature code that ships."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from bench.scenes import Selection, scenes
from foreknow.base import process
from foreknow.domain.findings.rules import broken_references
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.features import describe
from foreknow.domain.ranking.grading import COMPLETE, SHORT
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.usecases.evaluate.eval_cases import EvalCase, quizzes
from foreknow.usecases.evaluate.replay import ReplayedCommit

View = Callable[[ReplayedCommit], ReplayedCommit]  # what the model is allowed to see


class Example(NamedTuple):
    case: str
    weight: float
    wanted: int
    age: int  # in replayed commits; 0 is the newest
    right: np.ndarray  # here and below, by candidate
    broken: np.ndarray
    amending: np.ndarray
    floors: np.ndarray


class Examples:
    """Of one question. `rows` has a row for each candidate of each example, in order."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.examples: list[Example] = []
        self.columns: dict[str, int] = {}
        self._blocks: list[np.ndarray] = []

    def add(self, quiz: EvalCase, past: HistoryStats, tree: set[str], age: int) -> None:
        broken = {one.use.source for one in broken_references.find(quiz.changed)}
        table = describe(past, quiz.changed, tree.__contains__, sorted(broken))
        described = [table.shared | candidate.features for candidate in table.candidates]
        for name in set().union(*described).difference(self.columns):
            self.columns[name] = len(self.columns)
        block = np.zeros((len(described), len(self.columns)), np.float32)
        for row, features in zip(block, described, strict=True):
            row[list(map(self.columns.__getitem__, features))] = list(features.values())
        self._blocks.append(block)
        paths = [candidate.path for candidate in table.candidates]
        amending = {path for path in paths if ranked.may_be_amending(past, quiz.changed, path)}
        marks = (np.array([path in marked for path in paths], bool) for marked in (quiz.wanted, broken, amending))
        floors = np.array([ranked.floor(self.kind, features) for features in described])
        self.examples.append(Example(quiz.case, quiz.weight, len(quiz.wanted), age, *marks, floors))

    def rows(self, names: Sequence[str]) -> np.ndarray:
        width = len(self.columns) + 1  # the last column stays 0, for features that this repository never had
        whole = np.concatenate([np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in self._blocks])
        return whole[:, [self.columns.get(name, -1) for name in names]]


def collect_all(selections: Sequence[Selection], view: View, kinds: Sequence[str]) -> dict[str, dict[str, Examples]]:
    """By repository, then by kind of question."""
    with ProcessPoolExecutor(process.cores()) as pool:
        collected = pool.map(partial(_collect, view, kinds), selections)
        return dict(zip((one.repository.short_name for one in selections), collected, strict=True))


def _collect(view: View, kinds: Sequence[str], selection: Selection) -> dict[str, Examples]:
    collected = {kind: Examples(kind) for kind in kinds}
    for age, whole in scenes(selection):
        scene = view(whole)
        past = HistoryStats(scene.timeline, scene.commit.email)
        for quiz in quizzes(scene, varied=True):
            kind = policy.COMMIT if quiz.case in (COMPLETE, SHORT) else policy.PATHS
            if kind in kinds:
                collected[kind].add(quiz, past, scene.tree, age)
    print(f"described {selection.repository.name}", file=sys.stderr, flush=True)
    return collected


def everything(scene: ReplayedCommit) -> ReplayedCommit:
    return scene
