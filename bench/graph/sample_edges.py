"""Prints a seeded sample of the edges that conventions make, each with its line, for a reader to judge.

    python -m bench.sample_edges CLONE...

Each clone gets an equal share, drawn from all its edges of those kinds. Guesses are left out.
"""

import random
from pathlib import Path

from bench.shared import arguments
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.files.work_tree_text import read_text
from foreknow.graph.index import Use
from foreknow.graph.schema import CODE_KINDS
from foreknow.usecases.shared.project import open_project


@reruns_on_cache_fault
def edges_of_conventions(clone: Path) -> list[Use]:
    with open_project(str(clone)).open_graph() as graph:
        uses = (use for path in graph.files() for use in graph.uses_from(path))
        return [use for use in uses if use.target and use.kind not in CODE_KINDS]


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--edges", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    edges = {clone: edges_of_conventions(clone) for clone in args.clones}
    chooser, left = random.Random(args.seed), args.edges
    for done, clone in enumerate(sorted(edges, key=lambda clone: len(edges[clone]))):  # a small one passes on its share
        sample = chooser.sample(edges[clone], min(len(edges[clone]), left // (len(edges) - done)))
        left -= len(sample)
        print(f"{clone.name}: {len(sample)} of {len(edges[clone])}")
        for use in sorted(sample):
            lines = ["", *(read_text(str(clone), use.source) or "").split("\n")]
            print(f"{use.kind} {use.source}:{use.line} -> {use.target}:{use.name} | {lines[use.line].strip()[:120]}")
    return 0
