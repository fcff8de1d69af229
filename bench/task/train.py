"""Trains the likely-files model on the `train` repositories, and writes weights.tsv and its record.

python -m bench.train_likely [--clones DIR] [--store DIR] [--sweep] [--check | --check-rows NAME]
"""

import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from bench import corpus
from bench.shared import store
from bench.task import commit_tasks, fitting
from bench.task.commit_tasks import BRIEF, HEADS
from bench.task.fitting import TaskExample
from bench.train import options, record
from bench.train.record import LIKELY_FILES, Inputs, RowSummary
from foreknow.base import process
from foreknow.domain.task import model
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.evaluate.likely_backtest import replay_as_tasks
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import open_project

COMMITS = 800  # the newest of each repository
STRIDE = 100  # commits between two readings of the files
_UNRANKED = 1000  # the rank of a wanted file that is no candidate


def replay_examples(clone: Path) -> list[TaskExample]:
    project = open_project(str(clone))
    commits = cache.read_log(project.repo, HistoryLimits().max_commits).commits
    chosen = eligible(commits, HistoryLimits())[-COMMITS:]
    examples = []
    for number, task in enumerate(replay_as_tasks(project, project.repo, commits, chosen, STRIDE)):
        for head, text in commit_tasks.task_texts(clone, task.commit, task.wanted, task.sources.catalog):
            if head == BRIEF and number % 3:  # every commit gives a brief task, and a third of them are enough
                continue
            if candidates := task.search(text).features:
                weight = (
                    commit_tasks.weight_as_report(clone, task.commit, task.sources.timeline) if head != BRIEF else 1
                )
                examples.append(fitting.to_example(head, task.wanted, candidates, weight))
    return examples


def load_examples(clones: Path | None, folder: Path | None, repository: corpus.Repository) -> list[TaskExample]:
    """A repository's examples, from the store `folder` if it has them."""
    if (examples := store.load(folder, LIKELY_FILES.name, repository)) is None:
        with tempfile.TemporaryDirectory() as scratch:
            examples = replay_examples(corpus.scratch_copy(repository, clones, Path(scratch)))
        store.save(folder, LIKELY_FILES.name, repository, examples)
        print(f"replayed {repository.name}", file=sys.stderr, flush=True)
    return examples


def summarize(examples: Sequence[TaskExample]) -> RowSummary:
    parts = (
        part
        for example in examples
        for part in (
            ascii((example.head, example.wanted, example.candidates, example.weight)).encode(),
            example.rows.tobytes(),
        )
    )
    return RowSummary(len(examples), sum(len(example.rows) for example in examples), record.checksum(parts))


def score_gap(examples: Sequence[TaskExample], table: str) -> float:
    """The largest difference in any candidate's confidence between the weights in `table` and the shipped ones."""
    tables = (table, LIKELY_FILES.file.read_text("utf-8"))
    weights = [dict(zip(HEADS, model.parse_weights(text), strict=True)) for text in tables]
    gap = 0.0
    for example in examples:
        candidates = fitting.as_features(example)
        refitted, shipped = (model.confidences(by_head[example.head], candidates, {}) for by_head in weights)
        gap = max(gap, *(abs(refitted[path] - shipped[path]) for path in candidates))
    return gap


def held_out_ranks(by_repository: Sequence[Sequence[TaskExample]], head: str) -> list[int]:
    """For each task, the rank of its last wanted file, with weights fitted on the other half of the repositories."""
    last_ranks = []
    for half in (0, 1):
        weights = fitting.fit([example for examples in by_repository[1 - half :: 2] for example in examples], head)
        vector = np.array([weights[name] for name in LIKELY_FILES.features])
        for example in (example for examples in by_repository[half::2] for example in examples if example.head == head):
            order = np.argsort(-(example.rows @ vector), kind="stable")
            ranks = {example.candidates[index]: rank for rank, index in enumerate(order, 1)}
            last_ranks.append(max(ranks.get(path, _UNRANKED) for path in example.wanted))
    return last_ranks


def main() -> int:
    args = options.parse(
        __doc__, "also print the accuracy on repositories that were left out of the fit", LIKELY_FILES.roles
    )
    if args.check_rows:
        rows = summarize(load_examples(args.clones, None, args.check_rows))
        return 0 if record.check_rows(LIKELY_FILES, args.check_rows, rows) else 1

    repositories = corpus.with_role(*LIKELY_FILES.roles)
    with ProcessPoolExecutor(process.cores()) as pool:
        by_repository = list(pool.map(partial(load_examples, args.clones, args.store), repositories))
    examples = [example for examples in by_repository for example in examples]
    table = fitting.weights_table([fitting.fit(examples, head) for head in HEADS])
    inputs = Inputs(
        rows=dict(zip(repositories, map(summarize, by_repository), strict=True)),
        parameters={"commits": COMMITS, "stride": STRIDE, "l2": fitting.L2, **fitting.SOLVER},
        libraries=("numpy", "scipy"),
    )
    is_ok = True
    if args.check:
        is_ok = record.check_refit(LIKELY_FILES, table.encode(), inputs, score_gap(examples, table))
    else:
        record.ship(LIKELY_FILES, table.encode(), inputs)
    for head in HEADS if args.sweep else ():
        ranks = held_out_ranks(by_repository, head)
        shares = "  ".join(f"acc@{depth} {mean(rank <= depth for rank in ranks):.1%}" for depth in (1, 3, 5, 10))
        print(f"{head:<7} n={len(ranks)}  held out: {shares}")
    return 0 if is_ok else 1
