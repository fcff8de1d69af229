"""Times `forgot check` beside PyPI's forgot 0.1.1: cold, warm, and after one new commit.

The staged edit is a blank line, which the rules have nothing to say about. The case "a line of code" runs them too.

python -m bench.forgot_speed [--clones DIR] [--peer PROGRAM] [--model classic]
"""

import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from bench import corpus
from bench.corpus import IDENTITY, git
from bench.shared import arguments, programs
from bench.shared.timing import Run, measure, medians

PEER = "forgot==0.1.1"
TARGETS: dict[str, dict[str, float | None]] = {  # of the peer's wall time
    "ranked": {"warm": 1.0, "a line of code": None, "one new commit": 0.4},
    "classic": {"cold": 1.0, "warm": 0.8, "one new commit": 0.3},
}


def busy_files(repo: Path) -> list[str]:
    """Files with a long history, which give a check the most to do."""
    tracked = set(git(repo, "ls-files", "-z").split("\0")) - {""}
    changed = git(repo, "log", "-z", "-n500", "--no-renames", "--format=", "--name-only").split("\0")
    return [path for path, _ in Counter(path for path in changed if path in tracked).most_common(20)]


def stage_edit(repo: Path, path: str, line: str = "") -> None:
    with open(repo / path, "a") as file:
        file.write(f"{line}\n")
    git(repo, "add", "--", path)


def timed_check(command: list[str], repo: Path, staged: str) -> Run:
    """Times one check. One that gave up or missed the edit ends the benchmark: it must not count as a fast run."""
    run = measure(command, repo, {"FORGE_DEADLINE_MS": "0"})
    answer = json.loads(run.out or "{}")
    if answer.get("staged") != [staged] or answer["commits_analyzed"] < 1000 or answer.get("degraded"):
        raise SystemExit(f"{command[0]} gave no full answer: {run.out or run.err}")
    return run


def time_case(case: str, repo: Path, commands: list[list[str]], rounds: int) -> list[list[Run]]:
    """The runs of each command. Each round stages an edit to another file, and the commands take turns to go first."""
    runs: list[list[Run]] = [[] for _ in commands]
    files = busy_files(repo)
    for number in range(rounds):
        if case == "cold":
            shutil.rmtree(repo / ".git/forgot", ignore_errors=True)
        elif case == "one new commit":
            stage_edit(repo, files[-1])
            git(repo, *IDENTITY, "commit", "--quiet", "--no-verify", "-m", f"edit {number}")
        stage_edit(repo, path := files[number % len(files)], "extra_value = 1" * (case == "a line of code"))
        for command, times in list(zip(commands, runs, strict=True))[:: -1 if number % 2 else 1]:
            times.append(timed_check(command, repo, path))
        git(repo, "reset", "--quiet", "--hard")
    return runs


def main() -> int:
    parser = arguments.parser(__doc__)
    corpus.add_clones_option(parser)
    parser.add_argument("repositories", nargs="*", default=["flask", "prettier"])
    parser.add_argument("--peer", type=Path, help=f"the peer's program (default: install {PEER} in a scratch folder)")
    parser.add_argument("--program", type=Path, default=programs.FORGOT, help="our program")
    parser.add_argument("--model", default="ranked", choices=TARGETS)
    parser.add_argument("--rounds", type=int, default=7, help="for each case; warm runs take three times as many")
    args = parser.parse_args()

    programs.byte_compile()
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        peer = args.peer or programs.install_peer(PEER, Path(scratch, "peer"))
        ours = [str(args.program.absolute()), "check", "--json", "--model", args.model]
        commands = [ours, [str(peer.absolute()), "check", "--json"]]
        print("| repository | case | foreknow ms | peer ms | wall ratio | target | CPU ratio |\n" + "|---" * 7 + "|")
        for name in args.repositories:
            repo = corpus.scratch_copy(corpus.named(name), args.clones, Path(scratch))
            for command in commands:  # fills the caches
                measure([*command, busy_files(repo)[0]], repo, {"FORGE_DEADLINE_MS": "0"})
            for case, target in TARGETS[args.model].items():
                runs = time_case(case, repo, commands, args.rounds * (1 if case in ("cold", "one new commit") else 3))
                (wall, cpu), (peer_wall, peer_cpu) = map(medians, runs)
                missed += target is not None and wall / peer_wall > target
                cells = f"{wall * 1000:.0f} | {peer_wall * 1000:.0f} | {wall / peer_wall:.2f} | {target or ''}"
                print(f"| {name} | {case} | {cells} | {cpu / peer_cpu:.2f} |", flush=True)
    return 1 if missed else 0
