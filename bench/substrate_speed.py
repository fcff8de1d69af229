"""Times a warm `forge substrate` against a bare Python start, on tasks made from a repository's own names.

python -m bench.substrate_speed CLONE [--tasks N] [--runs N]
"""

import argparse
import base64
import compileall
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

import foreknow
from bench.impact_speed import BARE, FORGE, MOST, chosen
from bench.timing import Run, measure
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


def tasks(clone: Path, count: int) -> dict[str, list[str]]:
    with open_project(str(clone)).open_graph() as graph:
        picked = chosen(graph, count)
    typical, hubs = ([one.split(":") for one in picked[kind]] for kind in ("typical definition", "hub definition"))
    words = [" ".join(terms.pieces(name)) for _, name in typical]
    samples = [(clone / path).read_text(errors="replace")[-1200:] for path, _ in typical]
    log = "".join(f"2024-01-01 10:00:00 ERROR job_{n} failed in lib/job_{n}.py:7\n" for n in range(17_000))
    blob = base64.encodebytes(random.Random(0).randbytes(800_000)).decode()
    return {
        "reply": ["yes", "run the tests"],
        "named definition": [f"Change {name} in {path} to return None for an empty value" for path, name in typical],
        "plain words": [f"The {said} step drops a trailing newline from its value" for said in words],
        "bug report": [
            _REPORT.format(words=said, name=name, code=code)
            for said, (_, name), code in zip(words, typical, samples, strict=True)
        ],
        "hub definition": [f"Change {name} in {path} to accept an empty value" for path, name in hubs],
        "1 MB": [
            f"Make {typical[0][1]}() return None when this happens\n{paste}" for paste in (log, blob, samples[0] * 900)
        ],
    }


def timed(clone: Path, task: str, runs: int) -> tuple[float, int]:
    """The ratio of CPU times, and the size of the answer."""
    ours: list[Run] = []
    bare: list[Run] = []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(task, file=file, flush=True)
        for _ in range(runs):
            ours.append(measure(("sh", "-c", 'exec "$0" substrate - --json < "$1"', FORGE, file.name), clone))
            bare.append(measure(BARE, clone))
    if ours[0].status or "likelyFiles" not in json.loads(ours[0].out):
        raise SystemExit(f"forge substrate failed: {ours[0].out}")
    return median(run.cpu for run in ours) / median(run.cpu for run in bare), len(ours[0].out.encode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tasks", type=int, default=6, help="of each kind (default: 6)")
    parser.add_argument("--runs", type=int, default=15, help="of each input; with few, noise decides the worst")
    args = parser.parse_args()
    compileall.compile_dir(Path(foreknow.__file__).parent, quiet=1)  # as an installed package is
    measure((FORGE, "substrate", "warm the index of words"), args.clone)
    is_met = True
    for kind, texts in tasks(args.clone, args.tasks).items():
        ratios, sizes = zip(*(timed(args.clone, text, args.runs) for text in texts), strict=True)
        print(f"{kind:<17} median {median(ratios):.1f}x  worst {max(ratios):.1f}x  at most {max(sizes)} bytes")
        is_met &= max(ratios) <= MOST * (10 if kind == "1 MB" else 1) and max(sizes) < LARGEST_ANSWER
    print(f"target: at most {MOST}x the CPU time of `python -c {BARE[2]!r}`, and ten times that for 1 MB")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
