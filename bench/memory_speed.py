"""Times the prompt hook with a large ledger against the same repository with none, in two temporary clones.

The claims are the repository's own commit subjects, each tied to one of its definitions, so tasks do find some.

python -m bench.memory_speed CLONE [--claims N] [--segments N] [--tasks N] [--runs N]
"""

import argparse
import compileall
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import foreknow
from bench.hook_speed import Session
from bench.impact_speed import FORGE
from bench.substrate_speed import tasks
from bench.timing import Run, measure
from foreknow.domain.memory.ledger_folder import TEAM
from foreknow.domain.memory.pins import Pin
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.task_names import is_product_code

MOST = 1.2


def git(folder: Path, *args: str | Path) -> str:
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    done = subprocess.run(["git", "-C", folder, *identity, *args], check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def fill(clone: Path, claims: int, segments: int) -> None:
    def every_pin(code: CurrentCode) -> list[Pin]:
        sources = [code.source(path) for path in code.graph.files() if is_product_code(path)]
        return [source.pin(name) for source in sources for name in source.symbols]

    stores, chance = Ledgers(open_project(str(clone))), random.Random(0)
    pins, subjects = stores.with_code(every_pin), git(clone, "log", "-5000", "--format=%s").splitlines()
    records = [
        stores.statement("fact", {"text": f"{chance.choice(subjects)} (note {number})"}, [chance.choice(pins)])
        for number in range(claims)
    ]
    for number in range(segments):
        stores.shelf(TEAM)._replace(writer=str(number)).append(records[number::segments])
    git(clone, "add", "--force", ".forge")
    git(clone, "commit", "--no-verify", "-m", "Add claims")


def prompted(clone: Path, text: str) -> Run:
    """In a new session, so that nothing has been said yet."""
    return Session(clone, clone.parent).fire("UserPromptSubmit", prompt=text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--claims", type=int, default=10_000)
    parser.add_argument("--segments", type=int, default=2000, help="one for each commit with claims (default: 2000)")
    parser.add_argument("--tasks", type=int, default=3, help="of each kind (default: 3)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    compileall.compile_dir(Path(foreknow.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FORGE_HOME"] = f"{scratch}/home"
        empty, full = Path(scratch, "empty"), Path(scratch, "full")
        for clone in (empty, full):
            git(Path(scratch), "clone", "--shared", args.clone.resolve(), clone)
            # A revert in the history would be a lesson, and the comparison is with no claim at all.
            git(clone, "commit", "--no-verify", "--allow-empty", "-m", "Start")
            stores = Ledgers(open_project(str(clone)))
            stores.state.write("memory/scanned.json", {"head": git(clone, "rev-parse", "HEAD").strip()})
        fill(full, args.claims, args.segments)
        time.sleep(2)  # files that are younger are always read again
        print(f"first reading of the ledger: {measure((FORGE, 'ledger', 'query', 'zebra'), full).cpu:.1f} s")
        prompts, worst = tasks(empty, args.tasks), 0.0
        for clone in (empty, full):
            prompted(clone, "Change the index of words")
        for kind in ("reply", "named definition", "plain words", "bug report", "hub definition"):
            pairs = [(prompted(full, text), prompted(empty, text)) for text in prompts[kind] for _ in range(args.runs)]
            ratio, cpu = median(one.cpu / none.cpu for one, none in pairs), median(none.cpu for _, none in pairs)
            told = sum("(note " in one.out for one, _ in pairs)
            print(f"{kind:<17} {ratio:.2f}x of {1000 * cpu:.0f} ms  told claims in {told} of {len(pairs)}", flush=True)
            worst = max(worst, ratio)
    print(f"target: at most {MOST}x the CPU time with no claims")
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())
