"""Replays real commits as uncommitted work, with each one's message as the goal, through `anchor` and `lean`.

python -m bench.drift [NAME ...] [--clones DIR] [--commits N] [--show]
"""

import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import corpus
from bench.drift import mixing
from bench.shared import arguments
from foreknow.base.git.repo import open_repo
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.drift.anchor import anchor
from foreknow.usecases.drift.lean import lean
from foreknow.usecases.drift.own_work import is_checked
from foreknow.usecases.evaluate.replay import eligible
from foreknow.usecases.shared.project import open_project

GRADED = ("flask", "gin", "hono", "ripgrep")
MOST_DRIFT, LEAST_FLAGGED, MOST_WARNED = 0.10, 0.70, 0.10
GOALS = ("message", "subject")


def outcomes(clone: Path, count: int, show: bool) -> Iterator[tuple[str, str, bool]]:
    """Yields the goal's form, the measure, and whether it was raised. Skips commits with no file to check."""
    log = cache.read_log(open_repo(str(clone)), HistoryLimits().max_commits).commits
    commits = [
        log[index]
        for index in eligible(log, HistoryLimits())
        if any(is_checked(path) for _, path, _ in log[index].changes)
    ]
    commits = commits[-count - 2 * mixing.APART :]
    files = [[path for status, path, _ in commit.changes if status in "AM" and is_checked(path)] for commit in commits]
    rng = random.Random(0)
    for index, commit in enumerate(commits[:count]):
        corpus.git(clone, "checkout", "--quiet", "--force", "--detach", commit.sha)
        corpus.git(clone, "clean", "--quiet", "-fd")
        corpus.git(clone, "reset", "--quiet", commit.parents[0])
        project = open_project(str(clone))
        goals = dict(
            zip(GOALS, (corpus.git(clone, "log", "-1", "--format=%B", commit.sha), commit.subject), strict=True)
        )
        for form, goal in goals.items():
            off_goal, warnings = anchor(project, goal, "").off_goal, lean(project, goal, "").warnings
            yield from ((form, "drift", bool(off_goal)), (form, "warned", bool(warnings)))
            if show and form == "subject" and (off_goal or warnings):
                print(
                    commit.sha[:10],
                    commit.subject,
                    *off_goal[:3],
                    *(warning.detail for warning in warnings),
                    sep="\n  ",
                )
        own_paths = {path for _, *names in commit.changes for path in names}
        for other, path in mixing.unrelated_files(files, index, rng):
            if path not in own_paths and _mix_in(clone, commits[other].sha, path):
                yield from (
                    (form, "flagged", path in anchor(project, goal, "").off_goal) for form, goal in goals.items()
                )
                break


def _mix_in(clone: Path, commit: str, path: str) -> bool:
    """Applies a later commit's edit of one file, and returns whether it applied. An earlier commit's never does."""
    patch = corpus.git(clone, "diff-tree", "--patch", "--no-commit-id", commit, "--", path).encode(
        "utf-8", "surrogateescape"
    )
    is_later = subprocess.run(["git", "-C", clone, "merge-base", "--is-ancestor", commit, "HEAD"]).returncode
    return (
        bool(is_later)
        and not subprocess.run(["git", "-C", clone, "apply"], input=patch, capture_output=True).returncode
    )


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("names", nargs="*", default=GRADED, metavar="NAME", help=f"(default: {', '.join(GRADED)})")
    corpus.add_clones_option(parser)
    parser.add_argument("--commits", type=int, default=100, help="of each repository (default: 100)")
    parser.add_argument("--show", action="store_true", help="print each real commit that is flagged")
    args = parser.parse_args()
    totals: Counter[tuple[str, str, bool]] = Counter()
    for name in args.names:
        with tempfile.TemporaryDirectory() as folder:
            clone = corpus.scratch_copy(corpus.named(name), args.clones, Path(folder))
            counted = Counter(outcomes(clone, args.commits, args.show))
        _report(name, counted)
        totals += counted
    drift, flagged, warned = _report("all", totals)["message"]
    print(f"targets: drift <= {MOST_DRIFT:.0%}, flagged >= {LEAST_FLAGGED:.0%}, warned <= {MOST_WARNED:.0%}")
    return 0 if drift <= MOST_DRIFT and flagged >= LEAST_FLAGGED and warned <= MOST_WARNED else 1


def _report(name: str, counted: Counter[tuple[str, str, bool]]) -> dict[str, list[float]]:
    """Prints a line for each form of goal, and returns its shares of drift, flagged and warned."""
    shares: dict[str, list[float]] = {}
    for form in GOALS:
        counts = {
            measure: (counted[form, measure, True], counted[form, measure, True] + counted[form, measure, False])
            for measure in ("drift", "flagged", "warned")
        }
        shares[form] = [raised / max(total, 1) for raised, total in counts.values()]
        cells = (
            f"{measure} {raised}/{total} ({raised / max(total, 1):.1%})" for measure, (raised, total) in counts.items()
        )
        print(f"{name:<10} {form:<8}", *cells, sep="  ", flush=True)
    return shares
