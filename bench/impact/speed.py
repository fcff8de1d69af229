"""Times `forge impact` on typical and hub targets, whole process, against a bare start of Python.

    python -m bench.impact_speed CLONE

The targets come from the clone's own graph: a seeded sample, and the definitions and files with the most users.
"""

import json
import random
from pathlib import Path
from statistics import median

from bench.shared import arguments, programs
from bench.shared.programs import BARE_START, FORGE, MAX_BARE_STARTS
from bench.shared.timing import measure
from foreknow.base import roles
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.project import open_project


def sample_targets(graph: CodeGraph, count: int) -> dict[str, list[str]]:
    """`count` targets of each kind: typical ones drawn with a fixed seed, and the hubs with the most users."""
    files = [path for path in graph.files() if not roles.in_test_folder(path) and graph.symbols_in(path)]
    users = {f"{path}:{symbol.qualname}": 0 for path in files for symbol in graph.symbols_in(path)}
    for path in files:
        for use in graph.users(path):
            if (target := f"{path}:{use.name}") in users:
                users[target] += 1
    sample = random.Random(0).sample
    return {
        "typical definition": sample(sorted(users), min(count, len(users))),
        "typical file": sample(files, min(count, len(files))),
        "hub definition": sorted(users, key=lambda target: -users[target])[:count],
        "hub file": sorted(files, key=lambda path: -len(graph.dependents(path)))[:count],
    }


def time_query(clone: Path, target: str, runs: int) -> tuple[float, bool]:
    """The query's CPU time in bare starts, and whether its walk of the graph was cut short."""
    ours, bare = [], []
    for _ in range(runs):
        ours.append(measure((FORGE, "impact", target, "--json"), clone))
        bare.append(measure(BARE_START, clone))
    answer = json.loads(ours[0].out)
    if not answer.get("found"):
        raise SystemExit(f"forge impact {target} failed: {ours[0].out}")
    return median(run.cpu for run in ours) / median(run.cpu for run in bare), answer["capped"]


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--targets", type=int, default=8, help="of each kind (default: 8)")
    parser.add_argument("--runs", type=int, default=15, help="of each input; with few, noise decides the worst")
    args = parser.parse_args()
    programs.byte_compile()
    worst = 0.0
    with open_project(str(args.clone)).open_graph() as graph:
        picked = sample_targets(graph, args.targets)
    for kind, targets in picked.items():
        ratios, capped = zip(*(time_query(args.clone, target, args.runs) for target in targets), strict=True)
        slowest = targets[ratios.index(max(ratios))]
        print(f"{kind:<19} median {median(ratios):.1f}x  worst {max(ratios):.1f}x  {sum(capped)} capped  ({slowest})")
        worst = max(worst, *ratios)
    print(f"target: at most {MAX_BARE_STARTS}x the CPU time of `python -c {BARE_START[2]!r}`")
    return 0 if worst <= MAX_BARE_STARTS else 1
