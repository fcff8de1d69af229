"""Replays merged commits as uncommitted work, and counts how often each check of `forge verify --deep` reports.

    python -m bench.verify_alarms CLONE... [--commits 100] [--show]

No tests run. The commits were finished work, so a name that "resolves nowhere" in one is nearly always a false alarm.
For the other direction, one call that the commit added is then misspelt, and should be listed.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.corpus import git
from bench.shared import arguments
from foreknow.base.git.state import code_state
from foreknow.domain.findings.rules import unknown_names
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify import deep_checks, uncommitted_work

_CALL = re.compile(r"^\s*(?:return |await |(?:const |let )?\w+ :?= )?([a-z]\w{4,})\(.*\);?$")


def work_in(copy: Path) -> uncommitted_work.UncommittedWork:
    project = open_project(str(copy))
    state = code_state(project.root, project.repo)
    return uncommitted_work.with_graph_facts(project, uncommitted_work.read_changes(project, state, state.head))


def added_calls(work: uncommitted_work.UncommittedWork) -> Iterator[tuple[str, int, str]]:
    """The path, line and name of each added line that is a plain call."""
    for change in work.changes:
        for hunk in change.hunks if unknown_names.is_checked(change.path) else ():
            lines = enumerate(map(_CALL.match, hunk.added), hunk.new_start)
            yield from ((change.path, number, match[1]) for number, match in lines if match)


def replay(copy: Path, commit: str, counts: Counter[str], show: bool) -> None:
    """Adds one commit's findings to `counts`, and whether a call that is then misspelt is listed."""
    git(copy, "checkout", "--quiet", "--force", "--detach", commit)
    git(copy, "reset", "--quiet", "--soft", "HEAD~")
    work = work_in(copy)
    results, _ = deep_checks.run_deep_checks(open_project(str(copy)), work)
    counts.update(["commits", *(check.name for check in results if check.findings)])
    counts["blocked"] += deep_checks.combined_weight(results) >= deep_checks.BLOCK_LEVEL
    for check in results if show else ():
        for finding in check.findings[:2] if check.name != "impact" else ():
            print(
                f"  {commit[:9]} {check.name} {finding.weight} {finding.file}:{finding.line} {finding.detail[:100]}",
                flush=True,
            )
    if added := list(added_calls(work)):
        path, number, name = random.Random(commit).choice(added)
        lines = (copy / path).read_bytes().split(b"\n")
        lines[number - 1] = lines[number - 1].replace(f"{name}(".encode(), f"{name}zq(".encode(), 1)
        (copy / path).write_bytes(b"\n".join(lines))
        is_listed = any(unknown.name == f"{name}zq" for unknown in work_in(copy).unknown)
        counts.update(["misspelt", *["listed"] * is_listed])
        if show and not is_listed:
            print(f"  {commit[:9]} missed {path}:{number} {name}", flush=True)


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="print the findings")
    args = parser.parse_args()
    totals: Counter[str] = Counter()
    for clone in args.clones:
        counts: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as scratch:
            git(Path(scratch), "clone", "--quiet", "--shared", str(clone.resolve()), "copy")
            copy = Path(scratch, "copy")
            sources = ("*.py", "*.go", "*.js", "*.ts")
            for commit in git(
                copy, "rev-list", "--no-merges", "--reverse", f"-{args.commits}", "HEAD", "--", *sources
            ).split():
                replay(copy, commit, counts, args.show)
        print(clone.name, dict(sorted(counts.items())), flush=True)
        totals += counts
    print("all", dict(sorted(totals.items())))
