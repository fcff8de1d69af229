"""Trains the model of likely files on the `train` repositories, and writes src/foreknow/task/weights.tsv.

python -m bench.train_likely [--clones DIR] [--keep DIR]
"""

import argparse
import pickle
import tempfile
from itertools import count
from pathlib import Path
from statistics import mean

from bench import corpus, likely_fit, likely_tasks
from bench.likely_fit import Example
from foreknow.domain.task import model, names, query
from foreknow.history import cache
from foreknow.history.timeline import Limits
from foreknow.usecases.evaluate.likely_backtest import Case, replay
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task import likely_files, task_targets

COMMITS = 800  # of each repository
STRIDE = 80


def record(clone: Path) -> list[Example]:
    project = open_project(str(clone))
    commits = cache.read_log(project.repo, Limits().max_commits).commits
    turns = count()

    def study(case: Case) -> list[Example]:
        found = []
        with_brief = next(turns) % 2 == 0  # there are plenty of those
        for head, text in likely_tasks.tasks(clone, case.commit, case.wanted, case.sources.catalog):
            if with_brief or head != "brief":
                grounded = task_targets.ground(case.lookup, names.read(text))
                if described := likely_files.pool(case.sources, query.of(text), grounded).features:
                    found.append(likely_fit.example(head, case.wanted, described))
        return found

    chosen = eligible(commits, Limits())[-COMMITS:]
    return [one for some in replay(project, project.repo, commits, chosen, STRIDE, study) for one in some]


def recorded(repository: corpus.Repository, clones: Path | None, keep: Path | None) -> list[Example]:
    kept = keep and keep / f"{repository.short_name}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        examples = record(corpus.scratch_copy(repository, clones, Path(folder)))
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(examples))
    return examples


def held_out(sets: list[list[Example]], head: str) -> list[int]:
    """For each task, how far down its last file is, by weights from the other half of the repositories."""
    depths = []
    for half in (0, 1):
        weights = likely_fit.fit([one for examples in sets[1 - half :: 2] for one in examples], head)
        for one in (one for examples in sets[half::2] for one in examples if one.head == head):
            odds = one.rows @ [weights.get(name, 0) for name in one.names]
            ranks = {one.candidates[at]: rank for rank, at in enumerate((-odds).argsort(kind="stable"), 1)}
            depths.append(max(ranks.get(path, 1000) for path in one.wanted))
    return depths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpus.add_clones_option(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the examples here, and reuse those that are")
    args = parser.parse_args()
    sets = [recorded(repository, args.clones, args.keep) for repository in corpus.with_role("train")]
    examples = [one for some in sets for one in some]
    Path(model.FILE).write_text(likely_fit.table([likely_fit.fit(examples, head) for head in model.HEADS]))
    for head in model.HEADS:
        depths = held_out(sets, head)
        shares = "  ".join(f"acc@{k} {mean(depth <= k for depth in depths):.1%}" for k in (1, 3, 5, 10))
        print(f"{head:<7} n={len(depths)}  held out: {shares}")


if __name__ == "__main__":
    main()
