"""Follows a clone's real commits, and checks that the refreshed code graph equals a fresh one.

python -m bench.graph_refresh CLONE... [--commits N] [--every N]
"""

from pathlib import Path

from bench.corpus import git
from bench.shared import arguments
from foreknow.base.git.repo import open_repo
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import CodeGraph, open_graph


def contents(graph: CodeGraph) -> dict[str, object]:
    problems = graph.problems()
    return {
        path: (graph.symbols_in(path), graph.uses_from(path), graph.dependencies(path), problems.get(path))
        for path in graph.files()
    }


def count_differences(clone: Path, count: int, every: int) -> int:
    """Moves the graph through the last `count` commits, and returns how many comparisons with a fresh one fail."""
    repo = open_repo(str(clone))
    commits = git(clone, "rev-list", "--first-parent", "--reverse", f"--max-count={count + 1}", "HEAD").split()
    with open_graph([], CommitTree(repo, commits[0])) as graph:
        compared = wrong = 0
        for number, commit in enumerate(commits[1:], 1):
            is_compared = number % every == 0 or commit == commits[-1]
            with graph.at(CommitTree(repo, commit)):
                refreshed = contents(graph) if is_compared else {}
            if is_compared:
                with open_graph([], CommitTree(repo, commit)) as built:
                    fresh = contents(built)
                stale = sorted(
                    path for path in refreshed.keys() | fresh.keys() if refreshed.get(path) != fresh.get(path)
                )
                compared, wrong = compared + 1, wrong + bool(stale)
                if stale:
                    print(f"{commit[:12]}: {len(stale)} files differ: {', '.join(stale[:5])}")
        print(f"{clone.name}: {len(commits) - 1} refreshes, {compared} comparisons, {wrong} differ", flush=True)
        return wrong


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clones", type=Path, nargs="+", metavar="CLONE")
    parser.add_argument("--commits", type=int, default=100, metavar="N", help="how far back to start (100)")
    parser.add_argument("--every", type=int, default=25, metavar="N", help="commits between comparisons (25)")
    args = parser.parse_args()
    return 1 if sum(count_differences(clone, args.commits, args.every) for clone in args.clones) else 0
