"""Replays `uicheck design` on merged commits, each against a fingerprint minted from its parent.

    python -m bench.design_replay CLONE... [--commits N] [--show]

A merged commit may well bring a new colour, so the share that is flagged is an upper bound on false alarms.
"""

import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import median

from bench import corpus
from bench.shared import arguments
from foreknow.base.errors import UsageError
from foreknow.render.ui.uicheck import violation_lines
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.ui.design import design, take_fingerprint

STYLE_FILES = ("*.css", "*.scss", "*.less", "*.vue", "*.svelte")
READ_FILES = (*STYLE_FILES, "*.html", "*.js", "*.jsx", "*.ts", "*.tsx", ".gitattributes", "package.json")


def replay(clone: Path, commits: int, show: bool) -> str:
    """One line of counts over the newest commits that change a style file."""
    counts: Counter[str] = Counter()
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        git = partial(corpus.git, Path(folder))
        git("clone", "--shared", "--no-checkout", str(clone.resolve()), ".")
        git("sparse-checkout", "set", "--no-cone", *READ_FILES)
        for commit in git(
            "rev-list", "--min-parents=1", "--no-merges", f"-{commits}", "HEAD", "--", *STYLE_FILES
        ).split():
            git("checkout", "--force", f"{commit}^")
            try:
                take_fingerprint(open_project(folder), [], mint=True)
            except UsageError:  # the first style sheet of all
                continue
            parent = git("rev-parse", "HEAD").strip()
            git("checkout", "--force", commit)
            start = time.process_time()
            result = design(open_project(folder), base=parent)
            if not result.files:
                continue
            seconds.append(time.process_time() - start)
            counts.update(["commits", *{violation.check for violation in result.violations}])
            counts.update(["flagged"] * (not result.passed) + ["unreadable"] * bool(result.problems))
            for line in [*violation_lines(result.violations, 4), *map(str, result.problems[:2])] if show else ():
                print(f"  {commit[:8]} {line}")
    shares = ", ".join(f"{name} {count}" for name, count in counts.most_common())
    return f"{clone.name}: {shares}; median {median(seconds or [0]):.2f} CPU seconds"


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=40)
    parser.add_argument("--show", action="store_true", help="print the violations")
    args = parser.parse_args()
    for clone in args.clones:
        print(replay(clone, args.commits, args.show), flush=True)
