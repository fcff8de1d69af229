"""How time and memory grow from one generated repository to another of ten times its files and commits.

python -m bench.scale [--files 70000] [--commits 100000] [--keep DIR]
"""

import json
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from bench.corpus import git
from bench.graph import generated_repo
from bench.shared import arguments, programs
from bench.shared.programs import FORGE, FORGOT
from bench.shared.timing import Run, measure_checked, measure_with_workers, medians

COLD_GROWTH = 12
WARM_GROWTH = 1.5  # times the growth of git's own status
STATUS = "git status"
ROUNDS = 7
_FIRST_MODULE = 110


def _timed_answer(repo: Path, key: str, program: Path, *args: str, is_cold: bool = False) -> Run:
    """Runs a command whose JSON must have `key`. Only a cold run starts workers, whose memory then counts too."""

    def is_complete(out: str) -> bool:
        answer = json.loads(out)
        return key in answer and not {"deadline", "error"} & {entry["code"] for entry in answer["degraded"]}

    command = ["env", "FORGE_DEADLINE_MS=0", str(program), *args, "--json"]
    return (measure_with_workers if is_cold else measure_checked)(command, repo, is_complete)


def _check(repo: Path, module: int, is_cold: bool = False) -> Run:
    path = generated_repo.source_of(module)
    with open(repo / path, "a") as file:
        file.write("\nLIMIT = 3\n")
    git(repo, "add", path)
    try:
        return _timed_answer(repo, "missing", FORGOT, "--warn-only", is_cold=is_cold)
    finally:
        git(repo, "checkout", "--quiet", "HEAD", "--", path)


def _substrate(repo: Path, module: int, is_cold: bool = False) -> Run:
    task = f"Make {generated_repo.function_of(module)} reject zero"
    return _timed_answer(repo, "likelyFiles", FORGE, "substrate", task, is_cold=is_cold)


def cold_runs(repo: Path) -> dict[str, Run]:
    for cache in ("forge", "forgot"):
        shutil.rmtree(repo / ".git" / cache, ignore_errors=True)
    return {
        "`forge atlas build`": _timed_answer(repo, "edges", FORGE, "atlas", "build", is_cold=True),
        "First `forge substrate`": _substrate(repo, _FIRST_MODULE, is_cold=True),
        "First `forgot`": _check(repo, _FIRST_MODULE, is_cold=True),
    }


def warm_runs(repos: list[Path]) -> dict[str, list[list[Run]]]:
    """For each case, the runs in each repository. The repositories take turns, and each round has another module."""
    runs: dict[str, list[list[Run]]] = defaultdict(lambda: [[] for _ in repos])
    modules = [100 * number + 10 for number in range(2, 2 + ROUNDS)]
    time.sleep(2)  # files that were written just now are read again by the next query
    for repo in repos:
        git(repo, "status")
        _substrate(repo, _FIRST_MODULE)
    for module in modules:
        for index, repo in enumerate(repos):
            runs[STATUS][index].append(measure_checked(["git", "status", "--porcelain"], repo))
            target = generated_repo.source_of(module)
            runs["`forge impact`"][index].append(_timed_answer(repo, "impactedFiles", FORGE, "impact", target))
            runs["`forge substrate`"][index].append(_substrate(repo, module))
    for module in modules:
        for index, repo in enumerate(repos):
            runs["`forgot`"][index].append(_check(repo, module))
    return runs


def report(cold: list[dict[str, Run]], warm: dict[str, list[list[Run]]]) -> bool:
    """Prints the table, and returns whether all growth is within its limit."""
    print("| Case | Small, CPU s | Large, CPU s | Growth (limit) | Small, MB | Large, MB | Growth |")
    print("|---" * 7 + "|")
    is_met = True
    for case, small in cold[0].items():
        large = cold[1][case]
        growth, memory = large.cpu / small.cpu, large.peak_mb / small.peak_mb
        is_met &= max(growth, memory) <= COLD_GROWTH
        times = f"{small.cpu:.1f} | {large.cpu:.1f} | {growth:.1f} ({COLD_GROWTH})"
        print(f"| {case} | {times} | {small.peak_mb:.0f} | {large.peak_mb:.0f} | {memory:.1f} |")
    cpus = {case: [medians(runs)[1] for runs in both] for case, both in warm.items()}
    limit = WARM_GROWTH * cpus[STATUS][1] / cpus[STATUS][0]
    for case, (small_cpu, large_cpu) in cpus.items():
        is_met &= large_cpu / small_cpu <= limit
        bound = "" if case == STATUS else f" ({limit:.1f})"
        print(f"| Warm {case} | {small_cpu:.2f} | {large_cpu:.2f} | {large_cpu / small_cpu:.1f}{bound} | | | |")
    return is_met


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("--files", type=int, default=70_000, help="of the larger repository; at least 20000")
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the repositories here, for a next run")
    args = parser.parse_args()

    programs.byte_compile()
    with tempfile.TemporaryDirectory() as scratch:
        repos = []
        for part in (10, 1):
            files, commits = args.files // part, args.commits // part
            repos.append((args.keep or Path(scratch)).absolute() / f"{files}-{commits}")
            if not repos[-1].exists():
                generated_repo.generate(repos[-1], files, commits)
        time.sleep(2)
        return 0 if report([cold_runs(repo) for repo in repos], warm_runs(repos)) else 1
