"""How time and memory grow from one generated repository to another of ten times its files and commits.

python -m bench.scale [--files 70000] [--commits 100000] [--keep DIR]
"""

import argparse
import compileall
import json
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import foreknow
from bench import generated
from bench.corpus import git
from bench.graph_speed import checked, with_workers
from bench.timing import Run, medians

COLD_GROWTH = 12
WARM_GROWTH = 1.5  # times the growth of git's own status
STATUS = "git status"
ROUNDS = 7
_SCRIPTS = Path(sys.executable).parent


def _answer(repo: Path, key: str, program: str, *args: str) -> Run:
    def is_whole(out: str) -> bool:
        answer = json.loads(out)
        return key in answer and not {"deadline", "error"} & {entry["code"] for entry in answer["degraded"]}

    return checked(["env", "FORGE_DEADLINE_MS=0", str(_SCRIPTS / program), *args, "--json"], repo, is_whole)


def _check(repo: Path, module: int) -> Run:
    path = generated.source_of(module)
    with open(repo / path, "a") as file:
        file.write("\nLIMIT = 3\n")
    git(repo, "add", path)
    try:
        return _answer(repo, "missing", "forgot", "--warn-only")
    finally:
        git(repo, "checkout", "--quiet", "HEAD", "--", path)


def _substrate(repo: Path, module: int) -> Run:
    return _answer(repo, "likelyFiles", "forge", "substrate", f"Make {generated.function_of(module)} reject zero")


def cold(repo: Path) -> dict[str, Run]:
    for cache in ("forge", "forgot"):
        shutil.rmtree(repo / ".git" / cache, ignore_errors=True)
    return {
        "`forge atlas build`": with_workers(lambda: _answer(repo, "edges", "forge", "atlas", "build")),
        "First `forge substrate`": with_workers(lambda: _substrate(repo, 110)),
        "First `forgot`": with_workers(lambda: _check(repo, 110)),
    }


def warm(repos: list[Path]) -> dict[str, list[list[Run]]]:
    """The repositories take turns, and each round asks about another module."""
    runs: dict[str, list[list[Run]]] = defaultdict(lambda: [[] for _ in repos])
    modules = [100 * number + 10 for number in range(2, 2 + ROUNDS)]
    time.sleep(2)  # files that were written just now are read again by the next query
    for repo in repos:
        git(repo, "status")
        _substrate(repo, 110)
    for module in modules:
        for at, repo in enumerate(repos):
            runs[STATUS][at].append(checked(["git", "status", "--porcelain"], repo))
            target = generated.source_of(module)
            runs["`forge impact`"][at].append(_answer(repo, "impactedFiles", "forge", "impact", target))
            runs["`forge substrate`"][at].append(_substrate(repo, module))
    for module in modules:
        for at, repo in enumerate(repos):
            runs["`forgot`"][at].append(_check(repo, module))
    return runs


def report(firsts: list[dict[str, Run]], later: dict[str, list[list[Run]]]) -> bool:
    print("| Case | Small, CPU s | Large, CPU s | Growth (limit) | Small, MB | Large, MB | Growth |")
    print("|---" * 7 + "|")
    holds = True
    for case, small in firsts[0].items():
        large = firsts[1][case]
        growth, memory = large.cpu / small.cpu, large.peak_mb / small.peak_mb
        holds &= max(growth, memory) <= COLD_GROWTH
        times = f"{small.cpu:.1f} | {large.cpu:.1f} | {growth:.1f} ({COLD_GROWTH})"
        print(f"| {case} | {times} | {small.peak_mb:.0f} | {large.peak_mb:.0f} | {memory:.1f} |")
    cpus = {case: [medians(runs)[1] for runs in both] for case, both in later.items()}
    limit = WARM_GROWTH * cpus[STATUS][1] / cpus[STATUS][0]
    for case, (small_cpu, large_cpu) in cpus.items():
        holds &= large_cpu / small_cpu <= limit
        bound = "" if case == STATUS else f" ({limit:.1f})"
        print(f"| Warm {case} | {small_cpu:.2f} | {large_cpu:.2f} | {large_cpu / small_cpu:.1f}{bound} | | | |")
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=70_000, help="of the larger repository; at least 20000")
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the repositories here, for a next run")
    args = parser.parse_args()

    compileall.compile_dir(Path(foreknow.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        repos = []
        for part in (10, 1):
            files, commits = args.files // part, args.commits // part
            repos.append((args.keep or Path(scratch)).absolute() / f"{files}-{commits}")
            if not repos[-1].exists():
                generated.generate(repos[-1], files, commits)
        time.sleep(2)
        return 0 if report([cold(repo) for repo in repos], warm(repos)) else 1


if __name__ == "__main__":
    raise SystemExit(main())
