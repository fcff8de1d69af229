"""Counts how often `forge preflight` says to ask first: on prompts that led to a commit, and on vague tasks.

    python -m bench.asks [--prompts PROMPTS.jsonl.gz] [--clones DIR]

A prompt has `repo`, `base_commit` and `text`. The tasks of vague_tasks.txt are model-labelled.
"""

import gzip
import json
import tempfile
from pathlib import Path

from bench import corpus
from bench.shared import arguments
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.preflight import preflight

VAGUE = (Path(__file__).parent / "vague_tasks.txt").read_text("utf-8").splitlines()
LEAST_OF_VAGUE, MOST_OF_REAL = 0.9, 0.2


def asks(clone: Path, task: str) -> bool:
    return preflight(open_project(str(clone)), task).verdict.should_ask


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("--prompts", type=Path, metavar="FILE")
    corpus.add_clones_option(parser)
    args = parser.parse_args()
    prompts = []
    if args.prompts:
        with gzip.open(args.prompts, "rt") as lines:
            prompts = [json.loads(line) for line in lines]
    is_met = True
    with tempfile.TemporaryDirectory() as folder:
        for name in ("flask", "gin"):
            clone = corpus.scratch_copy(corpus.named(name), args.clones, Path(folder))
            passed = [task for task in VAGUE if not asks(clone, task)]
            print(f"{name}: {len(VAGUE) - len(passed)} of {len(VAGUE)} vague tasks ask; not {passed}", flush=True)
            is_met &= len(passed) <= round((1 - LEAST_OF_VAGUE) * len(VAGUE))
    for name in sorted({prompt["repo"] for prompt in prompts}):
        with tempfile.TemporaryDirectory() as folder:
            clone = corpus.scratch_copy(corpus.named(name), args.clones, Path(folder))
            verdicts = []
            for prompt in (prompt for prompt in prompts if prompt["repo"] == name):
                corpus.git(clone, "checkout", "--quiet", "--force", "--detach", prompt["base_commit"])
                verdicts.append(asks(clone, prompt["text"]))
            print(f"{name}: {sum(verdicts)} of {len(verdicts)} prompts ask")
            is_met &= sum(verdicts) <= MOST_OF_REAL * len(verdicts)
    return 0 if is_met else 1
