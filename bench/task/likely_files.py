"""Measures the likely files of `forge substrate` on real issues whose fix is known, beside BM25.

python -m bench.likely_files TASKS [--clones DIR] [--only OWNER/NAME ...] [--each FILE]

TASKS has JSON lines, gzipped if its name ends in .gz, with SWE-bench's fields `instance_id`, `repo`, `base_commit`,
`problem_statement` and `patch`. A line may have `id`, `text` and `modified` (a list of paths) in place of the first and
the last two. Each task is asked on its base commit, in a copy that has no ref to a later one. acc@k is the share of
tasks in which every file that the fix modified is among the first k. `asks` is the share told to ask first.

The published figures are for the 356 tasks of pallets/flask, psf/requests, pytest-dev/pytest, sphinx-doc/sphinx and
sympy/sympy, in the test split of SWE-bench (Jimenez et al., ICLR 2024), that are in at least one of SWE-bench Lite,
SWE-bench Verified and the 570 tasks named under output_diffs/ in github.com/CognitionAI/devin-swebench-results.
"""

import json
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import foreknow
from bench import corpus
from bench.corpus import git
from bench.shared import arguments, environment
from bench.task import task_file
from bench.task.bm25 import Bm25
from bench.task.task_file import KnownTask
from foreknow.base import process

DEPTHS = (1, 3, 5)


class TaskResult(NamedTuple):
    id: str
    # The rank of the last file that the fix modified, or None if one of them is not ranked.
    foreknow: int | None
    bm25: int | None
    asks: bool


def last_rank(modified: Sequence[str], ranking: Sequence[str]) -> int | None:
    return max(map(ranking.index, modified)) + 1 if set(modified) <= set(ranking) else None


def ask(clone: Path, baseline: Bm25, task: KnownTask) -> TaskResult:
    git(clone, "checkout", "--quiet", "--force", "--detach", task.base_commit)
    answer = foreknow.substrate_check(task.text, repo=clone)
    if faults := [entry for entry in answer["degraded"] if entry["code"] in ("error", "deadline", "no-history")]:
        raise SystemExit(f"{task.id} got only part of an answer: {faults}")
    likely = [file["path"] for file in answer["likelyFiles"]]
    ranks = (last_rank(task.modified, ranking) for ranking in (likely, baseline.rank(task.text)))
    return TaskResult(task.id, *ranks, not answer["okToProceed"])


def ask_all(clones: Path | None, tasks: Sequence[KnownTask]) -> list[TaskResult]:
    """Takes the tasks of one repository. The oldest is asked first, so that no cache has seen a task's fix."""
    with tempfile.TemporaryDirectory() as folder:
        clone = corpus.copy_without_refs(corpus.find_clone(tasks[0].repo, clones), Path(folder))
        baseline = Bm25(clone)
        ordered = sorted(tasks, key=lambda task: int(git(clone, "rev-list", "--count", task.base_commit)))
        return [ask(clone, baseline, task) for task in ordered]


def summary(label: str, results: Sequence[TaskResult]) -> str:
    def accuracy(ranks: Sequence[int | None]) -> str:
        shares = (mean(rank is not None and rank <= depth for rank in ranks) for depth in DEPTHS)
        return " / ".join(f"{share:.1%}" for share in shares)

    ours, baseline = accuracy([result.foreknow for result in results]), accuracy([result.bm25 for result in results])
    asks = mean(result.asks for result in results)
    return f"{label:<20} n={len(results):<4} acc@1/3/5 {ours}   BM25 {baseline}   asks {asks:.1%}"


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("tasks", type=Path, metavar="TASKS")
    corpus.add_clones_option(parser)
    parser.add_argument("--only", nargs="+", metavar="OWNER/NAME", help="take only the tasks of these repositories")
    parser.add_argument("--each", type=Path, metavar="FILE", help="also write each task's ranks, as JSON lines")
    args = parser.parse_args()

    by_repository: dict[str, list[KnownTask]] = {}
    for task in task_file.read(args.tasks):
        if task.modified and (not args.only or task.repo in args.only):
            by_repository.setdefault(task.repo, []).append(task)
    if not by_repository:
        parser.error(f"{args.tasks} has no task to ask whose fix modifies a file")
    if not environment.is_pinned():
        for name in by_repository:
            corpus.find_clone(name, args.clones)  # a download may need the user's git settings, such as a proxy
        return environment.rerun_pinned()

    largest_first = sorted(by_repository.values(), key=len, reverse=True)
    results = []
    with ProcessPoolExecutor(process.cores()) as pool:
        for tasks, answered in zip(largest_first, pool.map(partial(ask_all, args.clones), largest_first), strict=True):
            print(summary(tasks[0].repo, answered), flush=True)
            results += answered
    print(summary("all", results))
    if args.each:
        args.each.write_text("".join(json.dumps(result._asdict()) + "\n" for result in results))
    return 0
