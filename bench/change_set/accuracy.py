"""Measures the change set of `forge substrate` on real commits, beside the history alone.

python -m bench.change_set [NAME ...] [--clones DIR] [--commits N]

It takes the newest commits that modified 2 to 12 files. On the parent of each, the task is the commit's subject with
the source file that it changed most, and the other modified files are the right answer. `history@5` is the recall of
the first five files of `forgot check` for that path, which never sees the task.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

import foreknow
from bench import corpus
from bench.change_set.grades import Answer, grade, recall
from bench.corpus import Repository, git
from bench.shared import arguments, environment
from bench.shared.programs import FORGOT
from bench.task import commit_tasks
from foreknow.base import process, roles
from foreknow.base.git.log import Commit
from foreknow.graph.files.file_types import language_of
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import open_project

ROLES = ("graded", "graded-app")
_LEAST_MODIFIED, _MOST_MODIFIED = 2, 12


def cases(clone: Path) -> Iterator[tuple[Commit, str, set[str]]]:
    """Each usable commit, newest first, with the file that its task names and the others that it modified."""
    commits = cache.read_log(open_project(str(clone)).repo, HistoryLimits().max_commits, use_cache=False).commits
    for commit in (commits[index] for index in reversed(eligible(commits, HistoryLimits()))):
        modified = [path for status, path, _ in commit.changes if status == "M"]
        sources = [
            path for path in modified if language_of(path) and roles.role_of(path) in (roles.SOURCE, roles.HEADER)
        ]
        if sources and _LEAST_MODIFIED <= len(modified) <= _MOST_MODIFIED:
            named = commit_tasks.most_changed(clone, commit, sources)
            yield commit, named, set(modified) - {named}


def measure(clones: Path | None, count: int, repository: Repository) -> dict[str, float]:
    ours, by_history = [], []
    with tempfile.TemporaryDirectory() as folder:
        chosen = list(islice(cases(corpus.scratch_copy(repository, clones, Path(folder))), count))
        clone = corpus.copy_without_refs(corpus.find_clone(repository.name, clones), Path(folder))
        for commit, named, wanted in reversed(chosen):
            git(clone, "checkout", "--quiet", "--force", "--detach", commit.parents[0])
            entries = foreknow.substrate_check(f"{commit.subject} (in {named})", repo=clone, limit=0)["changeSet"]
            ours.append(Answer([entry["path"] for entry in entries if entry["path"] != named], wanted))
            command = [FORGOT, "check", "--json", "--min-confidence", "0.001", "--top-k", "5", named]
            missing = json.loads(subprocess.run(command, cwd=clone, capture_output=True).stdout)["missing"]
            by_history.append(Answer([entry["path"] for entry in missing], wanted))
    return grade(ours) | {"history@5": recall(by_history)}


def row(label: str, scores: dict[str, float]) -> str:
    cells = (f"{name} {value:.1f}" if name == "size" else f"{name} {value:.1%}" for name, value in scores.items())
    return f"{label:<30}{'  '.join(cells)}"


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("names", nargs="*", type=corpus.named, metavar="NAME", help="default: all that are graded")
    corpus.add_clones_option(parser)
    parser.add_argument("--commits", type=int, default=40, help="of each repository (default: 40)")
    args = parser.parse_args()
    repositories = args.names or corpus.with_role(*ROLES)
    if not environment.is_pinned():
        for repository in repositories:
            corpus.find_clone(repository.name, args.clones)  # a download may need the user's git settings
        return environment.rerun_pinned()

    by_role: dict[str, list[dict[str, float]]] = {}
    with ProcessPoolExecutor(process.cores()) as pool:
        for repository, scores in zip(
            repositories, pool.map(partial(measure, args.clones, args.commits), repositories), strict=True
        ):
            print(row(repository.short_name, scores), flush=True)
            by_role.setdefault(repository.role, []).append(scores)
    for role, some in by_role.items():
        print(row(f"mean of {role}", {name: mean(scores[name] for scores in some) for name in some[0]}))
    return 0
