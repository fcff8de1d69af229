"""Times a warm `forge substrate` against a bare Python start, on tasks made from a repository's own names.

It edits files of the clone, and puts them back.

python -m bench.substrate_speed CLONE [--tasks N] [--runs N]
"""

import base64
import json
import random
import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from bench.impact.speed import sample_targets
from bench.shared import arguments, programs
from bench.shared.edits import edited
from bench.shared.programs import BARE_START, FORGE, MAX_BARE_STARTS_FOR_A_TASK
from bench.shared.timing import Run, measure
from foreknow.search import terms
from foreknow.usecases.shared.project import open_project

LARGEST_ANSWER = 8000
_REPORT = """{words} gives a wrong result after an upgrade

When I call `{name}` with an empty value, it raises instead of returning the default as it did before. The documentation
says that an empty value is allowed, and the same call works when the option is given explicitly. This breaks our
deployment, since the value comes from a user's request and cannot be checked earlier. It also happens with a fresh
project and the default settings.

```
{code}
```
"""


def sample_tasks(clone: Path, count: int) -> dict[str, list[str]]:
    """Task texts of each kind, made from the clone's own definitions."""
    with open_project(str(clone)).open_graph() as graph:
        picked = sample_targets(graph, count)
    typical, hubs = (
        [target.split(":") for target in picked[kind]] for kind in ("typical definition", "hub definition")
    )
    words = [" ".join(terms.pieces(name)) for _, name in typical]
    samples = [(clone / path).read_text(errors="replace")[-1200:] for path, _ in typical]
    log = "".join(f"2024-01-01 10:00:00 ERROR job_{n} failed in lib/job_{n}.py:7\n" for n in range(17_000))
    blob = base64.encodebytes(random.Random(0).randbytes(800_000)).decode()
    return {
        "reply": ["yes", "run the tests"],
        "named definition": [f"Change {name} in {path} to return None for an empty value" for path, name in typical],
        "plain words": [f"The {phrase} step drops a trailing newline from its value" for phrase in words],
        "bug report": [
            _REPORT.format(words=phrase, name=name, code=code)
            for phrase, (_, name), code in zip(words, typical, samples, strict=True)
        ],
        "hub definition": [f"Change {name} in {path} to accept an empty value" for path, name in hubs],
        "1 MB": [
            f"Make {typical[0][1]}() return None when this happens\n{paste}" for paste in (log, blob, samples[0] * 900)
        ],
    }


def time_substrate(clone: Path, task: str, runs: int, edit: str) -> tuple[float, int]:
    """The command's CPU time in bare starts, and the size of its answer in bytes. `edit` is a path, or empty."""
    ours: list[Run] = []
    bare: list[Run] = []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(task, file=file, flush=True)
        for _ in range(runs):
            with edited(clone / edit) if edit else nullcontext():
                ours.append(measure(("sh", "-c", 'exec "$0" substrate - --json < "$1"', FORGE, file.name), clone))
            bare.append(measure(BARE_START, clone))
    if ours[0].status or "likelyFiles" not in json.loads(ours[0].out):
        raise SystemExit(f"forge substrate failed: {ours[0].out}")
    return median(run.cpu for run in ours) / median(run.cpu for run in bare), len(ours[0].out.encode())


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tasks", type=int, default=6, help="of each kind (default: 6)")
    parser.add_argument("--runs", type=int, default=15, help="of each input; with few, noise decides the worst")
    args = parser.parse_args()
    programs.byte_compile()
    measure((FORGE, "substrate", "warm the index of words"), args.clone)
    is_met = True
    with open_project(str(args.clone)).open_graph() as graph:
        files = [target.partition(":")[0] for target in sample_targets(graph, args.tasks)["typical definition"]]
    tasks = sample_tasks(args.clone, args.tasks)
    trials = {kind: [(text, "") for text in texts] for kind, texts in tasks.items()}
    for kind in tasks.keys() - {"reply", "1 MB"}:
        trials[f"{kind}, after an edit"] = list(zip(tasks[kind], files, strict=False))
    for kind, inputs in sorted(trials.items(), key=lambda trial: ("," in trial[0], trial[0])):
        ratios, sizes = zip(*(time_substrate(args.clone, text, args.runs, edit) for text, edit in inputs), strict=True)
        print(f"{kind:<32} median {median(ratios):.1f}x  worst {max(ratios):.1f}x  at most {max(sizes)} bytes")
        is_met &= max(ratios) <= MAX_BARE_STARTS_FOR_A_TASK * (10 if kind == "1 MB" else 1)
        is_met &= max(sizes) < LARGEST_ANSWER
    floor = f"the CPU time of `python -c {BARE_START[2]!r}`"
    print(f"target: at most {MAX_BARE_STARTS_FOR_A_TASK}x {floor}, and ten times that for 1 MB")
    return 0 if is_met else 1
