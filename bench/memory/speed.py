"""Times the prompt hook with a large ledger against the same repository with none, in two temporary clones.

The claims are the repository's own commit subjects, each tied to one of its definitions, so tasks do find some.

python -m bench.memory_speed CLONE [--claims N] [--segments N] [--tasks N] [--runs N]
"""

import os
import random
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.briefing.speed import sample_tasks
from bench.corpus import IDENTITY, git
from bench.hooks.speed import Session
from bench.shared import arguments, programs
from bench.shared.programs import FORGE
from bench.shared.timing import Run, measure
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory.ledger_folder import TEAM
from foreknow.domain.memory.pins import Pin
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.name_lookup import is_product_code

MAX_SLOWDOWN = 1.2


def commit(clone: Path, *args: str) -> None:
    git(clone, *IDENTITY, "commit", "--no-verify", *args)


@reruns_on_cache_fault
def every_pin(ledgers: Ledgers) -> list[Pin]:
    with ledgers.open_code() as code:
        sources = [code.source(path) for path in code.graph.files() if is_product_code(path)]
        return [source.pin(name) for source in sources for name in source.symbols]


def fill_ledger(clone: Path, claims: int, segments: int) -> None:
    """Commits a team ledger with this many claims, spread over this many files."""
    ledgers, rng = Ledgers(open_project(str(clone))), random.Random(0)
    pins, subjects = every_pin(ledgers), git(clone, "log", "-5000", "--format=%s").splitlines()
    records = [
        ledgers.new_statement("fact", {"text": f"{rng.choice(subjects)} (note {number})"}, [rng.choice(pins)])
        for number in range(claims)
    ]
    for number in range(segments):
        ledgers.folder(TEAM)._replace(writer=str(number)).append(records[number::segments])
    git(clone, "add", "--force", ".forge")
    commit(clone, "-m", "Add claims")


def time_prompt(clone: Path, text: str) -> Run:
    """Times the prompt hook in a new session, so that no note is left out as a repeat."""
    return Session(clone, clone.parent).fire("UserPromptSubmit", prompt=text)


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--claims", type=int, default=10_000)
    parser.add_argument("--segments", type=int, default=2000, help="one for each commit with claims (default: 2000)")
    parser.add_argument("--tasks", type=int, default=3, help="of each kind (default: 3)")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    programs.byte_compile()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FORGE_HOME"] = f"{scratch}/home"
        empty, full = Path(scratch, "empty"), Path(scratch, "full")
        for clone in (empty, full):
            git(Path(scratch), "clone", "--shared", str(args.clone.resolve()), str(clone))
            # A revert in the history would be a lesson, and the comparison is with no claim at all.
            commit(clone, "--allow-empty", "-m", "Start")
            ledgers = Ledgers(open_project(str(clone)))
            ledgers.state.write("memory/scanned.json", {"head": git(clone, "rev-parse", "HEAD").strip()})
        fill_ledger(full, args.claims, args.segments)
        time.sleep(2)  # files that are younger are always read again
        print(f"first reading of the ledger: {measure((FORGE, 'ledger', 'query', 'zebra'), full).cpu:.1f} s")
        prompts, worst = sample_tasks(empty, args.tasks), 0.0
        for clone in (empty, full):
            time_prompt(clone, "Change the index of words")
        for kind in ("reply", "named definition", "plain words", "bug report", "hub definition"):
            pairs = [
                (time_prompt(full, text), time_prompt(empty, text)) for text in prompts[kind] for _ in range(args.runs)
            ]
            ratio, cpu = (
                median(run.cpu / baseline.cpu for run, baseline in pairs),
                median(baseline.cpu for _, baseline in pairs),
            )
            with_claims = sum("(note " in run.out for run, _ in pairs)
            print(
                f"{kind:<17} {ratio:.2f}x of {1000 * cpu:.0f} ms  told claims in {with_claims} of {len(pairs)}",
                flush=True,
            )
            worst = max(worst, ratio)
    print(f"target: at most {MAX_SLOWDOWN}x the CPU time with no claims")
    return int(worst > MAX_SLOWDOWN)
