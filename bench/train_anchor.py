"""Trains the model of `forge anchor` on the `train` repositories, and writes src/foreknow/drift/anchor.bin.

Each commit's files belong with its message, and a file of a far commit does not. `--sweep` also prints, for
some thresholds, what the model scores on repositories that it was not fitted on.

python -m bench.train_anchor [--clones DIR] [--keep DIR] [--sweep]
"""

import argparse
import gc
import pickle
import random
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import lightgbm
import numpy as np

from bench import boosting, corpus, mixing
from foreknow.base import roles, textfile
from foreknow.base.git import ancestry, diff, files
from foreknow.base.git.repo import open_repo
from foreknow.base.trees import Forest
from foreknow.domain.diff import line_changes
from foreknow.domain.drift import drift_features, verdict
from foreknow.domain.drift import parsed_goal as aims
from foreknow.domain.drift.edited import Edited
from foreknow.graph.files.snapshots import MAX_BYTES, CommitTree
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.history import cache
from foreknow.history.replay import pasts
from foreknow.history.timeline import Limits
from foreknow.search import terms
from foreknow.usecases.drift.own_work import is_judged
from foreknow.usecases.evaluate.replay import eligible

COMMITS = 130  # of each repository
PARAMETERS = {"objective": "binary", "num_leaves": 16, "learning_rate": 0.08, "min_data_in_leaf": 20}
PARAMETERS |= {"feature_fraction": 0.5, "lambda_l2": 10, "deterministic": True, "num_threads": 1, "verbose": -1}
TREES = 200
_FOLDS = 3


class Case(NamedTuple):
    aim: aims.ParsedGoal
    files: list[Edited]
    strangers: list[Edited]  # the last is cut to one line
    around: drift_features.RepoStats


def record(clone: Path) -> list[dict]:
    """All that is asked of the repository about each commit, so that fitting can be repeated without it."""
    repo = open_repo(str(clone))
    commits = cache.read_log(repo, 1500).commits
    chosen = eligible(commits, Limits())[-COMMITS:]
    changes = {commits[at].sha: diff.between(repo, commits[at].parents[0], commits[at].sha) for at in chosen}
    touched = {path for some in changes.values() for change in some for path in (change.path, change.old_path)}

    def walk(graph: CodeGraph) -> Iterator[dict]:
        for commit, timeline in pasts(commits, ancestry.parents(repo), chosen, Limits()):
            with graph.at(CommitTree(repo, commit.sha)):
                message = repo.run("log", "-1", "--format=%B", commit.sha).decode(errors="replace")
                own = [change for change in changes[commit.sha] if is_judged(change.path)]
                words = [*terms.tokens(message)[:300], *aims.read(message).keywords.values()]
                words += [
                    word
                    for edit in map(line_changes.read, own)
                    for word in edit.added_words[:200] + edit.removed_words[:200]
                ]
                blobs = files.read_blobs(repo, [change.new_blob or change.old_blob for change in own], MAX_BYTES)
                texts = [
                    (change.new_blob and textfile.decode(data or b"")) or ""
                    for change, data in zip(own, blobs, strict=True)
                ]
                yield {
                    "goals": list(dict.fromkeys([commit.subject.strip(), message.strip()])),
                    "files": [
                        (change, graph.symbols_in(change.path), graph.used_by(change.path), text.split("\n"))
                        for change, text in zip(own, texts, strict=True)
                    ],
                    "count": graph.count("files"),
                    "holders": {
                        word: graph.holders(word, drift_features.MOST_HOLDERS) for word in set(map(str.lower, words))
                    },
                    "touches": {path: timeline.touches_of(path)[-100:] for path in touched},
                    "present": set(filter(graph.has_file, touched)),
                }

    with open_graph([], CommitTree(repo, commits[chosen[0]].sha)) as graph:
        return list(walk(graph))


def recorded(repository: corpus.Repository, clones: Path | None, keep: Path | None) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        kept = (keep or Path(folder)) / f"{repository.short_name}.pickle"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps(record(corpus.scratch_copy(repository, clones, Path(folder)))))
        return pickle.loads(kept.read_bytes())


def cases(records: Sequence[dict]) -> Iterator[Case]:
    chance, edited = random.Random(0), [[Edited(*file) for file in one["files"]] for one in records]
    anywhere = {word: holders for one in records for word, holders in one["holders"].items()}
    for at, one in enumerate(records):
        own, holders = {file.path for file in edited[at]}, one["holders"]
        around = drift_features.RepoStats(
            lambda word, holders=holders: holders.get(word, anywhere.get(word)),
            one["touches"].__getitem__,
            one["count"],
        )
        for goal in one["goals"] if own else ():
            drawn = (file for _, file in mixing.strangers(edited, at, chance) if file.path not in own)
            fitting = (file for file in drawn if file.change.status == ("M" if file.path in one["present"] else "A"))
            if len(strangers := list(islice(fitting, 4))) == 4:
                yield Case(aims.read(goal), edited[at], [*strangers[:-1], _one_line(strangers[-1])], around)


def _one_line(file: Edited) -> Edited:
    """A stray edit is often smaller than any commit."""
    hunks = [hunk._replace(added=hunk.added[:1], removed=hunk.removed[:1]) for hunk in file.change.hunks[:1]]
    return Edited(file.change._replace(hunks=hunks), file.symbols, file.uses, file.lines)


def rows(case: Case) -> Iterator[tuple[drift_features.DriftFeatures, bool, float]]:
    """Signs, whether the file belongs, and a weight. Files that a rule settles are left out."""
    own = case.files
    mixed = [
        (file, drift_features.of_goal(case.aim, [*own, file], case.around)[-1], False, 0.3) for file in case.strangers
    ]
    real = zip(own[:12], drift_features.of_goal(case.aim, own, case.around), strict=False) if own[1:] else ()
    for file, found, belongs, weight in [*mixed, *((file, found, True, 2 / len(own) ** 0.5) for file, found in real)]:
        others = [other for other in own[:20] if other is not file]
        is_settled = file.role == roles.CHANGELOG or verdict.named(case.aim, file)
        if not is_settled and not any(verdict.bound(case.aim, file, other) for other in others):
            yield (
                verdict.strongest([found, *(drift_features.of_pair(file, one, case.around) for one in others)]),
                belongs,
                weight,
            )


def fit(examples: Sequence[tuple[drift_features.DriftFeatures, bool, float]]) -> Forest:
    described, belongs, weights = zip(*examples, strict=True)
    names = sorted({name for found in described for name in found})
    table = np.array([[found.get(name, 0) for name in names] for found in described])
    # More in common never counts against a file.
    rising = {"monotone_constraints": [int(not name.startswith("own.")) for name in names]}
    data = lightgbm.Dataset(table, np.array(belongs, float), weight=np.array(weights))
    return boosting.export(lightgbm.train(PARAMETERS | rising, data, TREES), names)


def trial(case: Case, forest: Forest, likely: float) -> tuple[bool, bool]:
    """Whether the commit is called drift, and whether a stranger is. The ranked model is not asked here."""

    def off_goal(changed: list[Edited]) -> list[bool]:
        found = verdict.judge(
            case.aim, changed, case.around, lambda signs: forest.probability(signs) - likely, lambda *_: {}
        )
        return [not one.is_on_goal for one in found]

    return any(off_goal(case.files)), off_goal([*case.files, case.strangers[0]])[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpus.add_clones_option(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the replays here, and reuse those that are")
    parser.add_argument("--sweep", action="store_true")
    args = parser.parse_args()
    sets = [list(cases(recorded(one, args.clones, args.keep))) for one in corpus.with_role("train")]
    gc.freeze()
    examples = [[row for case in some for row in rows(case)] for some in sets]
    Path(verdict.FILE).write_bytes(fit([row for some in examples for row in some]).to_bytes())
    if not args.sweep:
        return
    forests = [
        fit([row for at, some in enumerate(examples) if at % _FOLDS != fold for row in some]) for fold in range(_FOLDS)
    ]
    for likely in (verdict.LIKELY, verdict.LIKELY + 0.07):
        trials = [trial(case, forests[at % _FOLDS], likely) for at, some in enumerate(sets) for case in some]
        drift, flagged = map(mean, zip(*trials, strict=True))
        print(f"at {likely:.2f}, n={len(trials)}: drift on {drift:.1%} of commits, {flagged:.1%} of strangers flagged")


if __name__ == "__main__":
    main()
