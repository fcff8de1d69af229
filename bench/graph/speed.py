"""Times the code graph beside PyPI's code-review-graph: a cold index, an impact query, and a query after an edit.

python -m bench.graph_speed REPOSITORY [--peer PROGRAM | --no-peer]

REPOSITORY is Django's source distribution, committed to a new repository. It is cloned, and never written to.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench.corpus import git
from bench.shared import arguments, programs
from bench.shared.timing import Run, measure_checked, measure_with_workers, medians

PEER = "code-review-graph==2.3.9"
# From a leaf to the hubs that nearly every file reaches.
TARGETS = (
    "django/utils/text.py",
    "django/db/models/query.py",
    "django/contrib/auth/hashers.py",
    "django/http/response.py",
    "django/forms/widgets.py",
    "django/core/paginator.py",
    "django/utils/functional.py",
)
PARSE_ALL = """
import ast, pathlib
for path in pathlib.Path().rglob("*.py"):
    try:
        ast.parse(path.read_bytes())
    except SyntaxError:
        pass
"""
COLD, QUERY, EDIT = "cold index", "impact query", "query after an edit"
TIMES_FASTER = {COLD: 10, QUERY: 5, EDIT: 15}  # than the peer, at least
TIMES_FLOOR = {COLD: 3, QUERY: 4.5, EDIT: 6}  # the CPU time of `ast.parse`, or of a bare start, at most
MOST_MEMORY_MB, MOST_DISK_MB = 250, 80


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def time_cases(forge: str, peer: str | None, ours: Path, theirs: Path, rounds: int) -> dict[str, list[list[Run]]]:
    """For each case, the runs of foreknow, of the floor (`ast.parse`, or a bare start) and of the peer."""
    runs: dict[str, list[list[Run]]] = {case: [[], [], []] for case in TIMES_FASTER}
    build = [forge, "atlas", "build", "--json"]
    for _ in range(rounds):
        shutil.rmtree(ours / ".git/forge", ignore_errors=True)
        runs[COLD][0].append(measure_with_workers(build, ours, lambda out: json.loads(out)["edges"]))
        runs[COLD][1].append(measure_checked([sys.executable, "-c", PARSE_ALL], ours))
        if peer:  # in turns, since a shared machine's speed drifts over minutes
            shutil.rmtree(theirs / ".code-review-graph", ignore_errors=True)
            runs[COLD][2].append(measure_with_workers([peer, "build"], theirs))
    for case in (QUERY, EDIT):
        for number, path in enumerate(TARGETS * rounds):
            for repo in (ours, theirs) if case == EDIT else ():
                with open(repo / path, "a") as file:
                    file.write(f"\n\ndef added_by_bench_{number}():\n    return {number}\n")
            runs[case][0].append(measure_checked([forge, "impact", path, "--json"], ours, reaches_files))
            runs[case][1].append(measure_checked(programs.BARE_START, ours))
            if case == EDIT:
                measure_checked([forge, "atlas", "has", f"added_by_bench_{number}"], ours)
            if peer and (case == QUERY or number < len(TARGETS)):
                runs[case][2].append(
                    measure_checked([peer, "update"] if case == EDIT else [peer, "impact", "--files", path], theirs)
                )
    return runs


def reaches_files(out: str) -> bool:
    return bool(json.loads(out)["impactedFiles"])


def report(runs: dict[str, list[list[Run]]], disk: float, peer_disk: float) -> bool:
    """Prints the table, and returns whether every target is met."""
    print(
        "| case | wall s | CPU s | floor CPU s | times the floor | peer wall s | peer CPU s | times faster: wall, CPU |"
    )
    print("|---" * 8 + "|")
    is_met = True
    for case, (ours, floors, peers) in runs.items():
        (wall, cpu), floor = medians(ours), medians(floors)[1]
        is_met &= cpu / floor <= TIMES_FLOOR[case]
        cells = f"| {case} | {wall:.3f} | {cpu:.3f} | {floor:.3f} | {cpu / floor:.2f} (at most {TIMES_FLOOR[case]}) |"
        if peers:
            peer_wall, peer_cpu = medians(peers)
            is_met &= min(peer_wall / wall, peer_cpu / cpu) >= TIMES_FASTER[case]
            cells += f" {peer_wall:.2f} | {peer_cpu:.2f} | {peer_wall / wall:.1f}, {peer_cpu / cpu:.1f}"
            cells += f" (at least {TIMES_FASTER[case]}) |"
        print(cells)
    memory = max(run.peak_mb for run in runs[COLD][0])
    print(f"foreknow: memory {memory:.0f} MB (at most {MOST_MEMORY_MB}), disk {disk:.0f} MB (at most {MOST_DISK_MB})")
    if runs[COLD][2]:
        print(f"peer: memory {max(run.peak_mb for run in runs[COLD][2]):.0f} MB, disk {peer_disk:.0f} MB")
    return is_met and memory <= MOST_MEMORY_MB and disk <= MOST_DISK_MB


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--peer", type=Path, help=f"the peer's program (default: install {PEER} in a scratch folder)")
    parser.add_argument("--no-peer", action="store_true", help="compare with the floors alone, which saves minutes")
    parser.add_argument("--program", type=Path, default=programs.FORGE, help="our program")
    parser.add_argument("--rounds", type=int, default=3, help="of each case")
    args = parser.parse_args()
    if not (args.repository / TARGETS[0]).is_file():
        parser.error(f"{args.repository} is not a checkout of Django")

    programs.byte_compile()
    with tempfile.TemporaryDirectory() as scratch:
        peer = (
            None if args.no_peer else str((args.peer or programs.install_peer(PEER, Path(scratch, "peer"))).absolute())
        )
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        for copy in (ours, theirs):
            git(Path(scratch), "clone", "--quiet", "--shared", str(args.repository.absolute()), copy.name)
        time.sleep(2)  # files that were written just now are read again by the next query
        runs = time_cases(str(args.program.absolute()), peer, ours, theirs, args.rounds)
        return 0 if report(runs, megabytes_in(ours / ".git/forge"), megabytes_in(theirs / ".code-review-graph")) else 1
